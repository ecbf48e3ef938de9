"""The pairs just before and after a pair in its conversation.

An answer often lacks the words of its question ("How long have you had them?" "Three years"), so
a pair takes some credit for how well its neighbours match.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from recallscope.recall.arrays import Mask, Rows, Scores
from recallscope.store.level import Level

# By distance. What was said before a pair tells more about it than what came after.
NEARNESS = {-2: 0.8, -1: 0.9, 1: 0.8, 2: 0.6}
_GAP = max(map(abs, NEARNESS))
_SPARSE = 25  # if fewer than 1 in 25 rows match, indexing beats whole-array arithmetic


@dataclass(frozen=True)
class Line:
    """All conversations end to end, with gaps between, so that a neighbour is a fixed step away."""

    places: Rows  # of each row; the versions of an edited pair share one
    length: int

    @classmethod
    def of(cls, level: Level[Any]) -> "Line":
        """The line of a level. It depends on the number of rows alone, so the last one is kept."""
        kept: dict[str, Line] = level.index("line", dict)
        line = kept.get("last")
        if line is None or len(line.places) != level.size:
            line = kept["last"] = cls._build(level)
        return line

    @classmethod
    def _build(cls, level: Level[Any]) -> "Line":
        rows = np.flatnonzero(level.is_first)
        rows = rows[np.argsort(level.conversation[rows], kind="stable")]
        opens = np.diff(level.conversation[rows], prepend=-1) != 0
        places = np.zeros(level.size, np.intp)
        places[rows] = np.arange(len(rows)) + _GAP * np.cumsum(opens)
        return cls(places[level.first], int(places.max(initial=_GAP)) + 1 + _GAP)

    def lay(self, values: Scores, live: Mask) -> Scores:
        """The values of the live rows at their places, and 0 elsewhere."""
        laid = np.zeros(self.length, np.float32)
        rows = slice(None) if live.all() else live
        laid[self.places[rows]] = values[rows]
        return laid


def best_beside(line: Line, values: Scores, live: Mask) -> Scores:
    """For each row, the best of its live neighbours' values times their nearness; at least 0."""
    laid = line.lay(values, live)
    best = np.zeros_like(laid)
    inner = best[_GAP:-_GAP]
    for step, nearness in NEARNESS.items():
        np.maximum(inner, nearness * _shifted(laid, step), out=inner)
    return best[line.places]


def spread_counts(
    line: Line, rows: Rows, counts: Scores, weight: float
) -> tuple[Rows | slice, Scores]:
    """The places at or next to `rows`, each with its own count plus its neighbours' share."""
    places = line.places[rows]
    laid = np.zeros(line.length, np.float32)
    laid[places] = counts
    if len(rows) * _SPARSE > line.length:
        total = laid.copy()
        for step, nearness in NEARNESS.items():
            total[_GAP:-_GAP] += weight * nearness * _shifted(laid, step)
        return slice(None), total
    for step, nearness in NEARNESS.items():
        laid[places - step] += weight * nearness * counts
    reached = np.concatenate([places - step for step in (0, *NEARNESS)])
    return reached, laid[reached]


def _shifted(laid: Scores, step: int) -> Scores:
    return laid[_GAP + step : len(laid) - _GAP + step]
