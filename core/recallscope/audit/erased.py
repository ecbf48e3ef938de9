"""Replaying a turn whose store has since lost the text of some memories.

The trace's statistics stand in for those of the store. What an erased pair scored, and what it
lent to others, can only be taken from the trace's candidates.
"""

from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np

from recallscope.recall.arrays import Mask
from recallscope.recall.score import Scored
from recallscope.records.memory import KINDS
from recallscope.records.recall import Search
from recallscope.store.level import Level
from recallscope.store.snapshot import Snapshot

_REACH = 2  # pairs to each side that a pair lends to


def erased_rows(level: Level[Any]) -> Mask:
    """A mask of the rows that were live then, and are tombstones now."""
    mask = level.live & ~level.embedded
    mask[mask] = [not item.text for item in level.take(np.flatnonzero(mask))]
    return mask


def erased_ids(snapshot: Snapshot) -> set[str]:
    """Their ids, on all levels."""
    levels = map(snapshot.level, KINDS)
    return {item.id for level in levels for item in level.take(np.flatnonzero(erased_rows(level)))}


def without_erased(scored: Scored) -> Scored:
    """The scores, with the erased pairs out of the draw."""
    return replace(scored, allowed=scored.allowed & ~erased_rows(scored.snapshot.pairs))


def as_recorded(scored: Scored, search: Search, erased: set[str]) -> Scored:
    """The scores, with the recorded values wherever an erased pair had a part in them."""
    pairs = scored.snapshot.pairs
    gone = erased_rows(pairs)
    allowed, beside = scored.allowed & ~gone, _beside(pairs, gone)
    parts = {name: values.copy() for name, values in scored.parts.items()}
    by_query = [values.copy() for values in scored.by_query]
    for candidate in search.candidates:
        row = scored.snapshot.locate(candidate.id)[1]
        if candidate.duplicate_of:
            allowed[row] &= candidate.duplicate_of not in erased
        else:
            allowed[row] |= gone[row]
        names = ["theme"] * bool(candidate.parts.get("theme")) + ["neighbours"] * int(beside[row])
        for name in parts.keys() & (candidate.parts if gone[row] else names):
            parts[name][row] = candidate.parts[name]
            for values, recorded in zip(by_query, candidate.by_query, strict=False):
                values[row] = recorded
    summary = search.summary if {search.summary, scored.summary} & erased else scored.summary
    total = reduce(np.add, parts.values())
    return replace(
        scored, parts=parts, total=total, by_query=by_query, allowed=allowed, summary=summary
    )


def _beside(pairs: Level[Any], gone: Mask) -> Mask:
    rows = pairs.rows()
    rows = rows[np.argsort(pairs.conversation[rows], kind="stable")]
    near = np.convolve(gone[rows], np.ones(2 * _REACH + 1))[_REACH : _REACH + len(rows)]
    mask = np.zeros(pairs.size, np.bool_)
    mask[rows] = near > 0
    return mask
