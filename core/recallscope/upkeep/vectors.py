"""Giving pairs the vectors that they lack: after an import, an upgrade or a failure.

Nothing is queued. What is missing is worked out from the store, so the work resumes by itself.
"""

import time
from collections.abc import Callable, Iterator

import numpy as np

from recallscope.errors import CancelledError
from recallscope.profile.first_reading import read_unread
from recallscope.profile.vectors import embed_entries
from recallscope.records.memory import Pair
from recallscope.records.progress import OnProgress, Progress, ignore_progress
from recallscope.records.sides import SHORT_CHARACTERS, Side, text_of
from recallscope.runtime import Runtime, embed_sides
from recallscope.settings.strategies import scorer_of
from recallscope.store.entries import Embedding
from recallscope.store.level import Rows
from recallscope.store.snapshot import Snapshot

STAGE = "Embedding pairs"
_STEP_CHARACTERS = 8000  # a second or two of work, which is the longest that a turn waits
_COMMIT_SECONDS = 5.0
_REPLAN_AFTER_PAIRS = 100


def missing(snapshot: Snapshot) -> list[tuple[Side, Rows]]:
    """The rows that lack each side, in the order of work: the user's words first, newest first."""

    def find() -> list[tuple[Side, Rows]]:
        pairs = snapshot.pairs
        bare = pairs.live & ~pairs.has(Side.WHOLE)
        masks = [(Side.WHOLE, bare)]
        if not scorer_of(snapshot.settings).reads_whole_pairs:
            masks = [
                (Side.WHOLE, bare & ~pairs.long),
                (Side.SAID, pairs.live & pairs.long & ~pairs.has(Side.SAID)),
                (Side.OPENING, bare & pairs.long & ~pairs.has(Side.OPENING)),
            ]
        found = [(side, np.flatnonzero(mask)[::-1]) for side, mask in masks]
        return [(side, rows[np.argsort(-pairs.day[rows], kind="stable")]) for side, rows in found]

    return snapshot.cached("missing vectors", find)


def unembedded(snapshot: Snapshot) -> int:
    """How many live pairs lack a vector."""
    return len(np.unique(np.concatenate([rows for _, rows in missing(snapshot)])))


def fill_vectors(
    runtime: Runtime,
    progress: OnProgress = ignore_progress,
    wait: Callable[[], None] = lambda: None,
) -> None:
    """Embed and read all that lacks it. `wait` is called between steps, and may raise to stop."""
    if unembedded(runtime.store.snapshot()):
        _fill_pairs(runtime, progress, wait)
    done = 0
    while count := read_unread(runtime):
        progress(Progress("Reading pairs", done := done + count))
        wait()
    while embed_entries(runtime):
        wait()


def _fill_pairs(runtime: Runtime, progress: OnProgress, wait: Callable[[], None]) -> None:
    while (lock := runtime.store.locks.take("embed", 0.5)) is None:  # another process has it
        wait()
        progress(Progress(STAGE, 0))
    try:
        while unembedded(snapshot := runtime.store.snapshot()):
            _fill(runtime, snapshot, progress, wait)
    finally:
        lock.release()


def _fill(
    runtime: Runtime, known: Snapshot, progress: OnProgress, wait: Callable[[], None]
) -> None:
    wanted = [(pair, side) for side, rows in missing(known) for pair in known.pairs.take(rows)]
    sizes = np.cumsum([0, *(_size(*one) for one in wanted)]).tolist()
    pairs, done, spent, saved = unembedded(known), 0, 0.0, 0.0
    ready: list[Embedding] = []
    try:
        for end in _steps(sizes):
            left = spent / sizes[done] * (sizes[-1] - sizes[done]) if sizes[done] else None
            progress(Progress(STAGE, pairs * sizes[done] // max(sizes[-1], 1), pairs, left))
            wait()
            start = time.monotonic()
            ready += embed_sides(runtime.embedder, wanted[done:end])
            spent, done = spent + time.monotonic() - start, end
            if spent - saved > _COMMIT_SECONDS:
                _commit(runtime, known, ready)
                ready, saved = [], spent
                if runtime.store.snapshot().pairs.size > known.pairs.size + _REPLAN_AFTER_PAIRS:
                    return  # to plan again, since another import has come
    except CancelledError:
        _commit(runtime, known, ready)
        raise
    _commit(runtime, known, ready)
    progress(Progress(STAGE, pairs, pairs, 0))


def _commit(runtime: Runtime, known: Snapshot, ready: list[Embedding]) -> None:
    """Save the vectors of the pairs that have not been edited or forgotten meanwhile."""
    with runtime.store.transaction() as transaction:
        now = transaction.snapshot
        if all(one.embedder == now.header.embedder for one in ready):
            transaction.add(*(one for one in ready if now.get(one.id) == known.get(one.id)))


def _steps(sizes: list[int]) -> Iterator[int]:
    start = 0
    for end, size in enumerate(sizes):
        if size - sizes[start] >= _STEP_CHARACTERS or end == len(sizes) - 1:
            yield end
            start = end


def _size(pair: Pair, side: Side) -> int:
    return SHORT_CHARACTERS if side == Side.OPENING else len(text_of(pair, side))
