"""The waits that a user of the workbench meets, each as a ratio within one run.

python -m benchmarks.waits [PART...] [--keep FOLDER]
"""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter

from benchmarks.speed import Figure, questions, run_parts, seconds
from benchmarks.stores import kept_store, scripted_model
from recallscope import Memory
from recallscope.api.base import runtime_of, snapshot_of
from recallscope.reading.read import reader_of
from recallscope.recall.queries import make_queries
from recallscope.recall.score import score
from recallscope.recall.searching import Searching

_OPENS = "from recallscope import Memory; import sys; memory = Memory.open(sys.argv[1]); "
_USABLE = _OPENS + "from recallscope_workbench.sample import load_history; load_history(memory)"
_MAP = _OPENS + (
    "from recallscope.view import snapshot_of; from recallscope_workbench.layout import atlas; "
    "from recallscope_workbench.figures.map import map_figure; now = snapshot_of(memory); "
    "assert map_figure(now, atlas.atlas_of(now).map(now)).layout.annotations"
)


def ratio(what: str, top: float, bottom: float) -> Figure:
    return what, top / bottom, f"{top:.3g} s / {bottom:.3g} s"


@contextmanager
def opened(folder: Path, pairs: int) -> Iterator[Memory]:
    """A copy of a large store, with the models loaded."""
    with tempfile.TemporaryDirectory() as scratch:
        with Memory.open(Path(scratch, "warm"), model=scripted_model(), background=False) as other:
            for text in questions(3):
                other.chat(text)
        copy = shutil.copytree(kept_store(folder, pairs), Path(scratch, "copy"))
        with Memory.open(copy, model=scripted_model(), background=False) as memory:
            yield memory


def sample(folder: Path) -> Iterator[Figure]:
    """Each in a process of its own."""

    def cold(*words: object) -> float:
        command = [sys.executable, *map(str, words)]
        return seconds(partial(subprocess.run, command, check=True, capture_output=True))

    with tempfile.TemporaryDirectory() as scratch:
        usable = cold("-c", _USABLE, store := Path(scratch, "sample"))
        rest = cold("-m", "recallscope_workbench", "sample", "--store", store)
        recall = cold(
            "-m", "recallscope_workbench", "recall", "where is my plot?", "--store", store
        )
        mapped = cold("-c", _MAP, store)
    yield ratio("The sample, until it can be explored / a cold recall", usable, recall)
    yield ratio("Its traces, which fill in behind / the same", rest, recall)
    yield ratio("Its first labelled map / the same", mapped, recall)


def diagnosing(folder: Path) -> Iterator[Figure]:
    with opened(folder, 1000) as memory:
        first, second = seconds(memory.diagnose), seconds(memory.diagnose)
    yield ratio("A second diagnosis / the first", second, first)


def first_turns(folder: Path) -> Iterator[Figure]:
    asked = iter(questions(20)[3:])
    with opened(folder, 10_000) as memory:
        first, *later = (seconds(partial(memory.chat, next(asked))) for _ in range(8))
        memory.forget(ids=memory.pairs()[5000].id)
        after = seconds(partial(memory.chat, next(asked)))
    yield ratio("At 10,000 pairs, the first turn / a later one", first, median(later))
    yield ratio("The first turn after a forget / the same", after, median(later))


def pruning(folder: Path) -> Iterator[Figure]:
    took = {}
    for pairs in (1000, 10_000):
        with opened(folder, pairs) as memory:
            took[pairs] = seconds(partial(memory.prune_plan, pairs * 3 // 10))
    yield ratio("A 30% prune preview at 10,000 pairs / at 1,000", took[10_000], took[1000])


def scoring(folder: Path) -> Iterator[Figure]:
    """From the text to every pair's score. The reading of the input is not part of it."""
    with Memory.open(kept_store(folder, 100_000), background=False) as memory:
        now, embedder = snapshot_of(memory), runtime_of(memory).embedder
        reading = reader_of(now, embedder).read("What did I say about the garden?")

        def scored(text: str) -> None:
            queries = make_queries(now, embedder, now.settings, text, reading)
            score(Searching(now, embedder, reading, queries, now.pairs[0].time), now.settings)

        def floor(text: str) -> None:
            now.pairs.vectors @ embedder.queries([text])[0]

        scored("warm")
        times = [
            (seconds(partial(scored, one)), seconds(partial(floor, one))) for one in questions(40)
        ]
    what = "Scoring 100,000 pairs / one embedding and one matrix product"
    yield ratio(what, *map(median, zip(*times, strict=True)))


def sweeping(folder: Path) -> Iterator[Figure]:
    with opened(folder, 1000) as memory:
        checks = [memory.add_check(p.input[:120], expected=p.id) for p in memory.pairs()[:900:30]]
        times = [perf_counter()]
        memory.evaluate(checks=checks, sweep=True, so_far=lambda _: times.append(perf_counter()))
        whole = perf_counter() - times[0]
    yield ratio("A sweep's first results / its end, for 30 checks", times[1] - times[0], whole)


if __name__ == "__main__":
    parts = (sample, diagnosing, first_turns, pruning, scoring, sweeping)
    run_parts(__doc__, {part.__name__: part for part in parts})
