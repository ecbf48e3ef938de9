"""Speed, memory and disk, each as a ratio within one run. Run it on idle cores."""

import argparse
import gc
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from statistics import fmean, mean, median

import numpy as np

from benchmarks import mem0_peer
from benchmarks.stores import CONVERSATION_PAIRS, build, exchanges, kept_store, scripted_model
from recallscope import Memory
from recallscope.api.base import runtime_of, snapshot_of
from recallscope.models.embedder import DEFAULT_EMBEDDER, SentenceEmbedder, shared_embedder
from recallscope.models.encoders import TorchEncoder

Figure = tuple[str, float, str]  # what, ratio, the measurements behind it
_PEAK = """
import sys, psutil
from recallscope import Memory
memory = Memory.open(sys.argv[1], background=False)
for text in ("the garden in March", "what is my cat called?", "bread"):
    memory.recall(text)
print(psutil.Process().memory_info().rss)
"""


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def questions(count: int) -> list[str]:
    return [said for said, _ in exchanges(count, seed=2)]


def large(folder: Path) -> Iterator[Figure]:
    """Memory at 100,000 pairs."""
    store = kept_store(folder, 100_000)
    with Memory.open(store, background=False) as memory:
        raw = snapshot_of(memory).pairs.vectors.nbytes
        raw += sum(len(pair.text.encode()) for pair in memory.pairs())
    full, empty = (
        int(subprocess.check_output([sys.executable, "-c", _PEAK, path]))
        for path in (store, build(Path(tempfile.mkdtemp(dir=folder)), 1, turns=0))
    )
    extra = full - empty
    sizes = f"{extra / 1e6:.0f} MB / {raw / 1e6:.0f} MB"
    yield "Memory at 100,000 pairs / raw text and vectors", extra / raw, sizes


def explaining(folder: Path) -> Iterator[Figure]:
    """Why-not and a first prune plan at 10,000 pairs, beside a warm turn."""
    store = shutil.copytree(kept_store(folder, 10_000), Path(tempfile.mkdtemp(dir=folder), "copy"))
    asked = questions(23)
    with Memory.open(store, model=scripted_model(), background=False) as memory:
        warm = [seconds(lambda text=text: memory.chat(text)) for text in asked][3:]
        planning = [seconds(memory.prune_plan)]
        missed = []
        for turn in memory.turns()[-10:]:
            trace = memory.trace(turn.id)
            unsent = [c.id for c in trace.search.candidates if c.id not in trace.prompt.sent]
            fact = memory.get(unsent[len(unsent) // 2]).input
            missed.append(seconds(partial(memory.why_not, turn=turn.id, fact=fact)))
    yield (
        "Why not, for a missed fact / a warm turn",
        median(missed) / median(warm),
        _ms(missed, warm),
    )
    yield (
        "The slowest of those ten / a warm turn",
        max(missed) / median(warm),
        _ms([max(missed)], warm),
    )
    yield "The first prune plan / a warm turn", planning[0] / median(warm), _ms(planning, warm)


def forgetting(folder: Path) -> Iterator[Figure]:
    """Previews of a forget at 10,000 pairs, each the first thing done on a newly opened store."""
    with Memory.open(kept_store(folder, 10_000), background=False) as memory:
        pair = memory.pairs()[5000]
        uses = Counter(one.input.rstrip(".").split()[-1] for one in memory.pairs())
    made_up = sorted(uses, key=uses.__getitem__)
    targets: dict[str, dict[str, str]] = {
        "a rare word": {"text": made_up[0]},
        "a common word": {"text": made_up[-10]},
        "a name that is mostly inside other words": {"text": "Ann"},
        "a pair": {"ids": pair.id},
        "a conversation": {"conversation": pair.conversation},
    }
    for what, target in targets.items():
        opening, previews = [], []
        for _ in range(3):
            start = time.perf_counter()
            with Memory.open(kept_store(folder, 10_000), background=False) as memory:
                opening.append(time.perf_counter() - start)
                previews.append(seconds(partial(memory.forget_plan, **target)))
        yield (
            f"The preview for {what} / opening",
            median(previews) / median(opening),
            _ms(previews, opening),
        )


def auditing(folder: Path) -> Iterator[Figure]:
    """The drift audit at 10,000 pairs on a newly opened store, once their tone has been read."""
    opening, audits = [], []
    for _ in range(3):
        start = time.perf_counter()
        with Memory.open(kept_store(folder, 10_000), background=False) as memory:
            opening.append(time.perf_counter() - start)
            audits.append(seconds(memory.drift))
    yield "The drift audit / opening", fmean(audits[1:]) / median(opening), _ms(audits[1:], opening)


def against_mem0(folder: Path) -> Iterator[Figure]:
    """Recall at 10,000 pairs beside mem0's search, each with the time to embed the query."""
    python = os.environ["MEM0_PYTHON"]  # an interpreter that has mem0
    asked, others = questions(60)[:30], questions(60)[30:]  # vectors of a known text are reused
    with Memory.open(kept_store(folder, 10_000), background=False) as memory:
        pairs, embedder = snapshot_of(memory).pairs, runtime_of(memory).embedder
        memory.recall("warm")
        ours = [seconds(lambda text=text: memory.recall(text, n=5)) for text in asked]
        bare = [seconds(partial(memory.recall, text, n=5, judge="none")) for text in others]
        embedding = [seconds(lambda text=text: embedder.queries([text])) for text in asked]
    texts, queries = [pair.text for pair in pairs.items()], embedder.queries(asked)
    vectors = pairs.vectors_of(pairs.rows())
    answers = mem0_peer.search(python, texts, vectors, asked, queries, k=5, bulk=True)
    theirs = [one + other for one, other in zip(answers.seconds, embedding, strict=True)]
    yield "Recall at 10,000 pairs / mem0", median(ours) / median(theirs), _ms(ours, theirs)
    yield "The same with no judge / mem0", median(bare) / median(theirs), _ms(bare, theirs)


def turns(folder: Path) -> Iterator[Figure]:
    """2,000 turns back to back, with summaries and upkeep in the background as in the app.

    A second, young store takes its turns 25 to 75 between the old one's last, so that both
    meet the same machine.
    """
    talk = questions(2050)
    with Memory.open(tempfile.mkdtemp(dir=folder), model=scripted_model()) as old:
        times = [seconds(lambda text=text: old.chat(text)) for text in talk[:1950]]
        late, early = [], []
        for _ in range(2):
            with Memory.open(tempfile.mkdtemp(dir=folder), model=scripted_model()) as young:
                early += [seconds(lambda text=text: young.chat(text)) for text in talk[:75]][25:]
            done = 1950 + len(late)
            late += [seconds(lambda text=text: old.chat(text)) for text in talk[done : done + 50]]
        yield "Turn 2,000 / turn 50", mean(late) / mean(early), _ms(late, early, mean)
        times = times[1:] + late
        worst = float(np.percentile(times, 99))
        yield "99th percentile turn / median", worst / median(times), _ms([worst], times)
        old.summarise()
        time.sleep(1)  # an upkeep that has begun would hold its old files
        before = old.check().bytes or 0
        old.compact()
        after = old.check().bytes or 1
    yield (
        "Disk after 2,000 turns / compacted",
        before / after,
        f"{before / 1e6:.0f} MB / {after / 1e6:.0f} MB",
    )


def importing(folder: Path) -> Iterator[Figure]:
    """Import with extractive summaries, of 60 pairs and of ten times that."""
    took = {}
    for count in (60, 600):
        rows = (
            {"conversation": str(index // CONVERSATION_PAIRS), "input": said, "reply": reply}
            for index, (said, reply) in enumerate(exchanges(count))
        )
        path = folder / f"{count}.jsonl"
        path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
        took[count] = _import(path, folder)[1]
    yield "Import of 600 pairs / of 60", took[600] / took[60], _s(took[600], took[60])
    yield from against_embedding(folder / "60.jsonl", folder)


def against_embedding(history: Path, folder: Path) -> Iterator[Figure]:
    """An import beside embedding all its text, in chunks, with sentence-transformers."""
    searchable, whole, texts = _import(history, folder)
    embedder = SentenceEmbedder()
    embedder._encoder = TorchEncoder(DEFAULT_EMBEDDER)
    floor = seconds(lambda: embedder.passages(texts))
    yield (
        f"{history.name}: searchable / embedding it all",
        searchable / floor,
        _s(searchable, floor),
    )
    yield f"{history.name}: the whole import / the same", whole / floor, _s(whole, floor)


def _import(history: Path, folder: Path) -> tuple[float, float, list[str]]:
    """Seconds until it is searchable, seconds for a whole import, and the pairs' texts."""
    shared_embedder(DEFAULT_EMBEDDER).passages(["warm"])
    with Memory.open(tempfile.mkdtemp(dir=folder), background=False) as memory:
        searchable = seconds(lambda: (memory.import_file(history, wait=False), memory.recall("a")))
    with Memory.open(tempfile.mkdtemp(dir=folder), background=False) as memory:
        whole = seconds(lambda: memory.import_file(history))
        return searchable, whole, [pair.text for pair in memory.pairs()]


def _s(top: float, bottom: float) -> str:
    return f"{top:.2f} s / {bottom:.1f} s"


def _ms(top: Iterable[float], bottom: Iterable[float], average: Callable = median) -> str:
    return f"{1000 * average(top):.1f} ms / {1000 * average(bottom):.1f} ms"


def run_parts(description: str | None, parts: dict[str, Callable]) -> None:
    """Print the figures of the parts that the command line names, or of all."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)}; all by default")
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the large stores")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        for name in options.parts or parts:
            gc.collect()
            for what, ratio, behind in parts[name](folder):
                print(f"| {what} | {ratio:.3g} | {behind} |", flush=True)


if __name__ == "__main__":
    chosen = (large, explaining, forgetting, auditing, turns, importing, against_mem0)
    run_parts(__doc__, {part.__name__: part for part in chosen})
