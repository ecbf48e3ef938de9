"""BM25 over a level, with term statistics as they were at the level's position."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from math import log, sqrt
from typing import Any

import numpy as np

from recallscope.recall.arrays import Rows, Scores
from recallscope.recall.neighbours import Line, spread_counts
from recallscope.recall.postings import WHOLE, Field, Postings
from recallscope.store.level import Level

_SATURATION = 0.6  # BM25's k1
_LENGTH_NORM = 0.4  # BM25's b
_TERMS = 24  # of a long query, only the rarest count
_EXACT = 0.25  # the weight of the bonus for holding the whole query


@dataclass(frozen=True)
class _Term:
    text: str
    rows: Rows  # the live ones that hold it
    counts: Scores
    rarity: float  # inverse document frequency


class Keywords:
    """The terms of one query, looked up in one level. Rows that are not live hold nothing."""

    def __init__(self, level: Level[Any], terms: Iterable[str], field: Field = WHOLE) -> None:
        self._level = level
        self._index = Postings.of(level, field)
        found = {term: self._look_up(term) for term in dict.fromkeys(terms)}
        lengths = self._index.lengths(level.size)
        self._mean_length = max(float((lengths * level.live).sum()) / max(level.count, 1), 1.0)
        holders = [len(rows) for rows, _ in found.values()]
        asked = [
            _Term(term, *found[term], log(1 + (level.count - n + 0.5) / (n + 0.5)))
            for term, n in zip(found, holders, strict=True)
        ]
        held = [term for term, n in zip(asked, holders, strict=True) if n]
        self._terms = sorted(held, key=lambda term: -term.rarity)[:_TERMS]
        self._squared_query_norm = sum(term.rarity**2 for term in asked)
        self._absent_rarity = sum(
            term.rarity for term, n in zip(asked, holders, strict=True) if not n
        )
        # Normalise by the query. A z-score would grow with the store for a rare word.
        self._scale = 1 / sqrt(1 + sum(term.rarity**2 for term in self._terms))

    def own(self) -> Scores:
        """Each row's score for its own words."""
        scores = np.zeros(self._level.size, np.float32)
        for term in self._terms:
            scores[term.rows] += self._gain(term, term.counts, self._damping[term.rows])
        return scores

    def rarities(self) -> dict[str, float]:
        """The terms that count, each with its inverse document frequency."""
        return {term.text: term.rarity for term in self._terms}

    @cached_property
    def coverage(self) -> Scores:
        """The share of the query that each row holds, where rare terms are the larger part."""
        held = np.zeros(self._level.size, np.float32)
        for term in self._terms:
            held[term.rows] += term.rarity
        return held / max(self._absent_rarity + sum(self.rarities().values()), 1e-6)

    def with_neighbours(self, weight: float) -> Scores:
        """Each row's score when its neighbours' words count too, at `weight`."""
        line = Line.of(self._level)
        damping = line.lay(self._damping, self._level.live)
        np.maximum(damping, _SATURATION * (1 - _LENGTH_NORM), out=damping)
        scores = np.zeros(line.length, np.float32)
        for term in self._terms:
            places, counts = spread_counts(line, term.rows, term.counts, weight)
            scores[places] += self._gain(term, counts, damping[places])
        return scores[line.places]

    def exact(self) -> Scores:
        """A bonus for holding nearly the whole query. It grows with the rarest term held.

        An embedding hardly notices one code or name in a long text, and this is what finds it.
        """
        rarity, share = np.zeros((2, self._level.size), np.float32)
        for term in self._terms:
            rarity[term.rows] = np.maximum(rarity[term.rows], term.rarity)
            share[term.rows] += term.rarity**2 / self._squared_query_norm
        return np.asarray(_EXACT * np.square(np.square(share)) * rarity, np.float32)

    @cached_property
    def _damping(self) -> Scores:
        lengths, mean_length = self._index.lengths(self._level.size), self._mean_length
        return _SATURATION * (1 - _LENGTH_NORM) + _SATURATION * _LENGTH_NORM / mean_length * lengths

    def _gain(self, term: _Term, counts: Scores, damping: Scores) -> Scores:
        return self._scale * term.rarity * counts / (counts + damping)

    def _look_up(self, term: str) -> tuple[Rows, Scores]:
        level = self._level
        found, counts = self._index.find(term, level.size)
        rows = found.astype(np.intp)
        if level.count < level.size:
            live = level.live[rows]
            rows, counts = rows[live], counts[live]
        return rows, counts.astype(np.float32)


def bm25(level: Level[Any], terms: Iterable[str]) -> Scores:
    """Each live row's score for the terms."""
    return Keywords(level, terms).own()


def share_holding(level: Level[Any], term: str, field: Field = WHOLE) -> float:
    """The share of the live rows that hold a term."""
    rows, _ = Postings.of(level, field).find(term, level.size)
    return np.count_nonzero(level.live[rows]) / max(level.count, 1)
