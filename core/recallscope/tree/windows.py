"""Which summaries the store lacks. Nothing is queued, so a crash loses no work."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from recallscope.records.memory import Conversation, Item, State, Summary, SummaryFailure, instant
from recallscope.settings import Settings
from recallscope.store.level import Level
from recallscope.store.snapshot import KEPT, Snapshot
from recallscope.tree.lineage import count_parents

Tier = Literal["summary", "megasummary"]
TIERS: tuple[Tier, ...] = ("summary", "megasummary")
INTERIM = "It was rebuilt by extraction after a forget, and the model has yet to rewrite it."
# An expired pair stays among its summary's sources, though its text may be gone.
_SOURCES = (*KEPT, State.EXPIRED)


@dataclass(frozen=True, kw_only=True)
class Window:
    """The sources of one summary that is, or will be, due."""

    kind: Tier
    sources: tuple[Item, ...]
    overlap: int = 0  # this many of the first sources are shared with the window before
    closed: bool = True  # an open window is a buffer that is still filling
    rebuilds: Summary | None = None
    position: int  # of the store, when it was planned
    failure: SummaryFailure | None = None

    @property
    def new_sources(self) -> tuple[Item, ...]:
        return self.sources[self.overlap :]


def cut(
    count: int, done: int, settings: Settings, *, ended: bool
) -> Iterator[tuple[int, int, int, bool]]:
    """(start, first new, end, closed) of each window over `count` items, `done` being covered."""
    shareable = 0
    while done < count:
        start = max(done - settings.window_overlap, shareable)
        end = min(count, start + settings.window_size)
        yield start, done, end, end - start == settings.window_size or ended
        shareable, done = done, end


def due(snapshot: Snapshot, kind: Tier) -> list[Window]:
    """Rebuilds, then failed windows, then newly closed ones; less those that wait for a source."""
    return [
        window
        for window in windows(snapshot, kind)
        if window.closed
        and (
            kind == "summary" or all(snapshot.state(s.id) != State.WITHHELD for s in window.sources)
        )
    ]


def windows(snapshot: Snapshot, kind: Tier) -> list[Window]:
    """Every window of a level that lacks an up-to-date summary."""
    return snapshot.cached(("windows", kind), lambda: list(_windows(snapshot, kind)))


def window_of(snapshot: Snapshot, summary: Summary) -> Window:
    """The window that writes `summary` again, from its sources as they are now."""
    sources = _present(snapshot, summary.sources)
    return Window(kind=summary.kind, sources=sources, rebuilds=summary, position=snapshot.position)


def parents(snapshot: Snapshot, kind: Tier) -> NDArray[np.intp]:
    """For each row of the level below `kind`, how many summaries stand above it."""
    below, above = _below(snapshot, kind), snapshot.level(kind)
    return snapshot.cached(("parents", kind), lambda: count_parents(below, above, *KEPT))


def _below(snapshot: Snapshot, kind: Tier) -> Level[Any]:
    return snapshot.pairs if kind == "summary" else snapshot.summaries


def _present(snapshot: Snapshot, ids: Sequence[str]) -> tuple[Item, ...]:
    return tuple(snapshot.get(i) for i in ids if i in snapshot and snapshot.state(i) in _SOURCES)


def _windows(snapshot: Snapshot, kind: Tier) -> Iterator[Window]:
    below = _below(snapshot, kind)
    for summary in snapshot.level(kind).items(State.WITHHELD):
        yield window_of(snapshot, summary)
    level = snapshot.level(kind)
    interim = level.column("interim", lambda items: [item.fallback == INTERIM for item in items])
    for summary in level.take(np.flatnonzero(level.live & (interim > 0))):
        yield window_of(snapshot, summary)
    usable = below.in_state(State.LIVE, State.WITHHELD)
    parent_counts = parents(snapshot, kind).copy()
    for failure in snapshot.notes(SummaryFailure).values():
        if below.row(failure.id) is not None and (sources := _present(snapshot, failure.sources)):
            parent_counts[[snapshot.locate(item.id)[1] for item in sources]] += 1
            yield Window(kind=kind, sources=sources, failure=failure, position=snapshot.position)
    waiting = usable & (parent_counts == 0)
    if not waiting.any():
        return
    # Pairs are gathered by conversation, and summaries across conversations.
    threads = below.conversation if kind == "summary" else np.zeros_like(below.conversation)
    rows = np.flatnonzero(usable & np.isin(threads, threads[waiting]))
    threads = threads[rows]
    order = np.lexsort((below.first[rows], threads))
    for thread in np.split(rows[order], np.flatnonzero(np.diff(threads[order])) + 1):
        skip = max(int(waiting[thread].argmax()) - snapshot.settings.window_overlap, 0)
        yield from _thread_windows(
            snapshot, kind, below.take(thread[skip:]), parent_counts[thread[skip:]]
        )


def _thread_windows(
    snapshot: Snapshot, kind: Tier, items: list[Item], parent_counts: NDArray[np.intp]
) -> Iterator[Window]:
    settings = snapshot.settings
    left = kind == "summary" and _is_left(snapshot, items[-1])
    at = 0
    for waits, run in groupby((parent_counts == 0).tolist()):
        first, at = at, at + len(list(run))
        if not waits:
            continue
        before = 0  # items shared with the previous window; none may have more than two parents
        while (
            before < min(first, settings.window_overlap) and parent_counts[first - before - 1] == 1
        ):
            before += 1
        stretch = items[first - before : at]
        for start, new, end, closed in cut(
            len(stretch), before, settings, ended=left or at < len(items)
        ):
            sources = tuple(stretch[start:end])
            yield Window(
                kind=kind,
                sources=sources,
                overlap=new - start,
                closed=closed,
                position=snapshot.position,
            )


def _is_left(snapshot: Snapshot, last: Item) -> bool:
    """Whether the user left the conversation, or went on elsewhere for long enough."""
    note = snapshot.note(Conversation, last.conversation)
    if note and note.left:
        return True
    turn = snapshot.last_turn
    if turn is None or last.time is None or turn.conversation == last.conversation:
        return False
    # The clock may have been set back since, so the earliest time that it has shown counts.
    pairs, row = snapshot.locate(last.id)
    later = pairs.said_here & (pairs.first > pairs.first[row])
    since = float(pairs.time[later].min(initial=pairs.time[row]))
    return instant(turn.time) - since > snapshot.settings.idle_minutes * 60
