"""BM25 over a level, by the statistics of its own position."""

from collections.abc import Iterable
from math import log, sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recallscope.recall.arrays import Rows, Scores
from recallscope.recall.neighbours import Line, with_beside
from recallscope.recall.postings import Postings
from recallscope.store.level import Level

_SATURATION = 0.6
_LENGTH_NORM = 0.4
_TERMS = 24  # of a long query, only the rarest count


def bm25(level: Level[Any], terms: Iterable[str]) -> Scores:
    """Each live row's score for the terms."""
    return bm25_beside(level, terms, 0.0)[0]


def bm25_beside(level: Level[Any], terms: Iterable[str], weight: float) -> tuple[Scores, Scores]:
    """Each row's score for its own words, and what its neighbours' words at `weight` add to that.

    Scores are divided by the length of the query's vector of rarities. Unlike a z-score, that
    keeps a rare word from outweighing meaning more and more as the store grows.
    """
    index = Postings.of(level)
    own = np.zeros(level.size, np.float32)
    if not (found := _rarest(level, index, terms)):
        return own, np.zeros_like(own)
    lengths = index.lengths(level.size)
    usual = max(float(lengths.sum(where=level.live)) / level.count, 1.0)
    damping = _SATURATION * (1 - _LENGTH_NORM) + _SATURATION * _LENGTH_NORM / usual * lengths
    rarities = [log(1 + (level.count - len(rows) + 0.5) / (len(rows) + 0.5)) for rows, _ in found]
    scale = 1 / sqrt(1 + sum(rarity**2 for rarity in rarities))
    for (rows, counts), rarity in zip(found, rarities, strict=True):
        own[rows] += scale * rarity * counts / (counts + damping[rows])
    if not weight:
        return own, np.zeros_like(own)
    line = Line.of(level)
    laid_damping = line.lay(level.live, damping[level.live]).clip(min=_SATURATION / 2)
    together = np.zeros(line.length, np.float32)
    for (rows, counts), rarity in zip(found, rarities, strict=True):
        near = with_beside(line.lay(rows, counts), weight)
        together += scale * rarity * near / (near + laid_damping)
    return own, np.maximum(together[line.places] - own, 0)


def share_holding(level: Level[Any], term: str) -> float:
    """The share of the live rows that hold a term."""
    rows, _ = Postings.of(level).find(term, level.size)
    return np.count_nonzero(level.live[rows]) / max(level.count, 1)


def _rarest(
    level: Level[Any], index: Postings, terms: Iterable[str]
) -> list[tuple[Rows, NDArray[np.float32]]]:
    """For each term that live rows hold: those rows, and how often each holds it."""
    found = []
    for term in dict.fromkeys(terms):
        rows, counts = index.find(term, level.size)
        if (live := level.live[rows]).any():
            found.append((rows[live].astype(np.intp), counts[live].astype(np.float32)))
    return sorted(found, key=lambda entry: len(entry[0]))[:_TERMS]
