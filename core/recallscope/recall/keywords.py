"""BM25 over a level, by the statistics of its own position."""

from collections.abc import Iterable
from math import log
from typing import Any

import numpy as np

from recallscope.recall.arrays import Scores
from recallscope.recall.postings import Postings
from recallscope.store.level import Level

_SATURATION = 1.2
_LENGTH_NORM = 0.75


def bm25(level: Level[Any], terms: Iterable[str]) -> Scores:
    """Each row's score for the terms."""
    index = Postings.of(level)
    lengths = index.lengths(level.size)
    scores = np.zeros(level.size, np.float32)
    usual = max(float(lengths[level.live].mean()), 1.0) if level.count else 1.0
    for term in dict.fromkeys(terms):
        rows, counts = index.find(term, level.size)
        holders = np.count_nonzero(level.live[rows])
        rarity = log(1 + (level.count - holders + 0.5) / (holders + 0.5))
        damping = _SATURATION * (1 - _LENGTH_NORM + _LENGTH_NORM / usual * lengths[rows])
        scores[rows] += rarity * counts / (counts + damping)
    return scores
