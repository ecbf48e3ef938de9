"""Speed, memory and disk, each as a ratio within one run. Run it on idle cores."""

import argparse
import gc
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from statistics import mean, median

import numpy as np

from benchmarks import mem0_peer
from benchmarks.stores import CONVERSATION_PAIRS, build, exchanges, scripted_model
from recallscope import Memory
from recallscope.api.base import runtime_of, snapshot_of
from recallscope.models.embedder import DEFAULT_EMBEDDER, shared_embedder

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
    """Recall and memory at 100,000 pairs."""
    store = folder / "large"
    if not store.exists():
        build(store, 100_000)
    with Memory.open(store, background=False) as memory:
        vectors, embedder = snapshot_of(memory).pairs.vectors, runtime_of(memory).embedder
        memory.recall("warm")
        ours, floor = [], []
        for text in questions(100):
            floor.append(seconds(lambda text=text: vectors @ embedder.queries([text])[0]))
            ours.append(seconds(lambda text=text: memory.recall(text)))
    yield "Recall at 100,000 pairs / floor", median(ours) / median(floor), _ms(ours, floor)
    full, empty = (
        int(subprocess.check_output([sys.executable, "-c", _PEAK, path]))
        for path in (store, build(Path(tempfile.mkdtemp(dir=folder)), 1, turns=0))
    )
    extra = full - empty
    sizes = f"{extra / 1e6:.0f} MB / {vectors.nbytes / 1e6:.0f} MB"
    yield "Memory at 100,000 pairs / raw vectors", extra / vectors.nbytes, sizes


def against_mem0(folder: Path, python: str) -> Iterator[Figure]:
    """Recall at 10,000 pairs beside mem0's search, each with the time to embed the query."""
    asked = questions(30)
    with Memory.open(build(Path(tempfile.mkdtemp(dir=folder)), 10_000, turns=0)) as memory:
        pairs, embedder = snapshot_of(memory).pairs, runtime_of(memory).embedder
        memory.recall("warm")
        ours = [seconds(lambda text=text: memory.recall(text, n=5)) for text in asked]
        embedding = [seconds(lambda text=text: embedder.queries([text])) for text in asked]
    texts, queries = [pair.text for pair in pairs.items()], embedder.queries(asked)
    answers = mem0_peer.search(python, texts, pairs.vectors, asked, queries, k=5, bulk=True)
    theirs = [one + other for one, other in zip(answers.seconds, embedding, strict=True)]
    yield "mem0 / recall, at 10,000 pairs", median(theirs) / median(ours), _ms(theirs, ours)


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
    """Import with extractive summaries, of 500 pairs and of ten times that."""
    embedder = shared_embedder(DEFAULT_EMBEDDER)
    embedder.passages(["warm"])
    took = {}
    for count in (500, 5000):
        talk = exchanges(count)
        rows = (
            {"conversation": str(index // CONVERSATION_PAIRS), "input": said, "reply": reply}
            for index, (said, reply) in enumerate(talk)
        )
        path = folder / f"{count}.jsonl"
        path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
        with Memory.open(tempfile.mkdtemp(dir=folder), background=False) as memory:
            took[count] = seconds(lambda path=path: memory.import_file(path))
        if count == 500:
            floor = seconds(lambda talk=talk: embedder.passages(["\n".join(pair) for pair in talk]))
            yield (
                "Import / batch embedding",
                took[count] / floor,
                f"{took[count]:.1f} s / {floor:.1f} s",
            )
    yield (
        "Import of 5,000 pairs / of 500",
        took[5000] / took[500],
        f"{took[5000]:.0f} s / {took[500]:.1f} s",
    )


def _ms(top: Iterable[float], bottom: Iterable[float], average: Callable = median) -> str:
    return f"{1000 * average(top):.1f} ms / {1000 * average(bottom):.1f} ms"


PARTS = {"large": large, "turns": turns, "import": importing}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; all by default"
    )
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the large store")
    parser.add_argument("--mem0", metavar="PYTHON", help="also time mem0, installed under this")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        parts = [PARTS[part](folder) for part in options.parts or PARTS]
        for part in [*parts, against_mem0(folder, options.mem0) if options.mem0 else ()]:
            gc.collect()
            for what, ratio, behind in part:
                print(f"| {what} | {ratio:.2f} | {behind} |", flush=True)


if __name__ == "__main__":
    main()
