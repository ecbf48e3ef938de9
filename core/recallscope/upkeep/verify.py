"""Checking that a store is whole: every row on disk, and the tree's invariants."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from recallscope.errors import StoreError
from recallscope.records.memory import KINDS, State
from recallscope.records.trace import Trace
from recallscope.store.snapshot import KEPT, Snapshot
from recallscope.store.store import Store
from recallscope.tree.windows import TIERS


@dataclass(frozen=True, kw_only=True)
class Health:
    """What a check found. Work that is merely pending is no problem."""

    problems: tuple[str, ...]
    pairs: int
    summaries: int
    megasummaries: int
    turns: int
    traces: int
    format: int
    embedder: str
    bytes: int | None  # on disk; None for a remote store

    @property
    def ok(self) -> bool:
        """Whether the store is whole."""
        return not self.problems


def verify(store: Store) -> Health:
    """Read the whole log against its checksums, then check the tree."""
    problems: list[str] = []
    traces, last = 0, -1
    try:
        problems += filter(None, [store.lost_commits()])
        with store.still():
            for position, entry in store.entries():
                if position <= last:
                    problems.append(f"Position {position} occurs twice in the log.")
                if isinstance(entry, Trace):
                    traces += 1
                last = position
    except StoreError as error:
        problems.append(str(error))
    snapshot = store.snapshot()
    for rule in (_vectors, _links, _turns):
        problems += rule(snapshot)
    if snapshot.erasures:
        problems.append("A forget has begun and not finished; open the store where it is writable.")
    return Health(
        problems=tuple(problems),
        pairs=snapshot.pairs.count,
        summaries=snapshot.summaries.count,
        megasummaries=snapshot.megasummaries.count,
        turns=len(snapshot.turns),
        traces=traces,
        format=snapshot.header.format,
        embedder=snapshot.header.embedder,
        bytes=store.location.size(),
    )


def _vectors(snapshot: Snapshot) -> Iterator[str]:
    for kind in KINDS:
        level = snapshot.level(kind)
        lengths = np.einsum("ij,ij->i", level.vectors, level.vectors)
        for row in np.unique(level.vector_rows[~(np.abs(lengths - 1) < 0.01)]):
            yield f"The vector of {kind} {level[row].id} is not of unit length."
        for item in level.items():
            if not item.text:
                yield f"The live {kind} {item.id} has no text."


def _links(snapshot: Snapshot) -> Iterator[str]:
    for below, kind in zip(KINDS, TIERS, strict=False):
        level = snapshot.level(kind)
        summaries = level.items(*KEPT)
        # Compare first versions, since after a forget two neighbours may share all their sources.
        originals = level.take(level.first[level.rows(*KEPT)])
        for sources, count in Counter(summary.sources for summary in originals).items():
            if sources and count > 1:
                yield f"The window that ends at {below} {sources[-1]} has {count} summaries."
        for summary in summaries:
            must_be_current = (
                snapshot.state(summary.id) != State.WITHHELD and summary.method != "manual"
            )
            for source in summary.sources:
                if snapshot.level(below).row(source) is None:
                    yield f"The {kind} {summary.id} names a source {source} that does not exist."
                elif must_be_current and snapshot.state(source) in (
                    State.FORGOTTEN,
                    State.REPLACED,
                ):
                    yield f"The {kind} {summary.id} was not rebuilt after {source} was taken out."


def _turns(snapshot: Snapshot) -> Iterator[str]:
    for turn_id, count in Counter(turn.id for turn in snapshot.every_turn).items():
        if count > 1:
            yield f"The turn {turn_id} is stored {count} times."
        if snapshot.pairs.row(turn_id) is None:
            yield f"The turn {turn_id} has no pair."
