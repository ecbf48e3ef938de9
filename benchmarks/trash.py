"""What a pruned pair costs in RAM, as a share of what it cost while it was live."""

import argparse
import gc
import tempfile
import time
import tracemalloc
from pathlib import Path

from benchmarks.stores import build, scripted_model
from recallscope import Memory

_QUESTION = "What did I say about the garden?"


def held(folder: Path) -> tuple[int, int]:
    """Bytes of Python objects and arrays once the store is open, and after its first recall."""
    gc.collect()
    tracemalloc.start()
    with Memory.open(folder, model=scripted_model(), background=False) as memory:
        gc.collect()
        opened = tracemalloc.get_traced_memory()[0]
        memory.recall(_QUESTION)
        gc.collect()
        recalled = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    return opened, recalled


def first_recall(folder: Path) -> float:
    """The seconds to open the store and recall once."""
    start = time.perf_counter()
    with Memory.open(folder, model=scripted_model(), background=False) as memory:
        memory.recall(_QUESTION)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=3000)
    count = parser.parse_args().pairs
    with tempfile.TemporaryDirectory() as parent:
        folder = build(Path(parent, "store"), count, turns=0)
        first_recall(folder)  # so that neither measurement pays for imports or the embedder
        live, live_seconds = held(folder), first_recall(folder)
        with Memory.open(folder, model=scripted_model(), background=False) as memory:
            memory.configure(keep_recent=0)
            memory.prune([pair.id for pair in memory.pairs()[:-10]])
        pruned, pruned_seconds = held(folder), first_recall(folder)
    for stage, before, after in zip(("Opened", "After a recall"), live, pruned, strict=True):
        print(
            f"{stage}: {before / count:,.0f} bytes a pair live, and {after / count:,.0f} pruned; "
            f"a ratio of {after / before:.2f}."
        )
    print(f"Opening and a first recall take {pruned_seconds / live_seconds:.1f} times as long.")


if __name__ == "__main__":
    main()
