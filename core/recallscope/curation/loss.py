"""How much would be lost with each pair: the measure behind the loss-aware policy."""

from dataclasses import dataclass, field
from math import log1p
from threading import Lock

import numpy as np
from numpy.typing import NDArray

from recallscope.records.memory import Pair
from recallscope.store.level import Level
from recallscope.tree.terms import content_words, key_terms

_CHARACTERS = 4000  # a longer pair is rich enough not to go first


def detail(pair: Pair) -> float:
    """How much a pair says: its distinct words, and more for its names, numbers and dates."""
    text = pair.text[:_CHARACTERS]
    return log1p(len(content_words(text))) + 0.5 * log1p(len(key_terms(text)))


def use(retrievals: NDArray[np.int64], chances: NDArray[np.int64]) -> NDArray[np.float64]:
    """Retrievals against those of an average pair with as many chances, drawn toward 1.

    So a count of zero weighs little until the pair has had many chances.
    """
    rate = retrievals.sum() / max(int(chances.sum()), 1)
    ratio: NDArray[np.float64] = (retrievals + 1) / (chances * rate + 1)
    return ratio


@dataclass
class _Details:
    values: list[float] = field(default_factory=list)
    lock: Lock = field(default_factory=Lock)


def details(pairs: Level[Pair]) -> NDArray[np.float64]:
    """`detail` for every row. Each row is measured once."""
    known = pairs.index("details", _Details)
    with known.lock:
        known.values += map(detail, pairs.take(range(len(known.values), pairs.size)))
        return np.array(known.values[: pairs.size])
