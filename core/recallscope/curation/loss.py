"""How much would be lost with each pair: the measure behind the loss-aware policy."""

from threading import Lock
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from recallscope.records.memory import Pair
from recallscope.store.level import Level
from recallscope.store.shelf import Column
from recallscope.tree.terms import content_words, date_words

Floats = NDArray[np.float64]
_CHARACTERS = 4000  # a longer pair is rich enough not to go first
_BUCKETS = 1 << 20
_DATE_WEIGHT = 0.5
_OPENING_WEIGHT = 0.5
_OPENING_PAIRS = 10
_USE_WEIGHT = 0.5


class _Words:
    """The hashed content words of every row, each row read once."""

    def __init__(self) -> None:
        self.lock = Lock()
        self.hashes = Column(np.int32)
        self.counts = Column(np.int32)
        self.dates = Column(np.int32)

    def extend(self, pairs: Level[Pair]) -> None:
        for pair in pairs.take(range(len(self.counts), pairs.size)):
            text = pair.text[:_CHARACTERS]
            words = sorted(crc32(word.encode()) % _BUCKETS for word in content_words(text))
            self.hashes.extend(words)
            self.counts.append(len(words))
            self.dates.append(len(date_words(text)))


def detail(pairs: Level[Pair]) -> Floats:
    """For each row, how much it says that few other pairs do, and whether it dates an event."""
    known = pairs.index("loss", _Words)
    with known.lock:
        known.extend(pairs)
        counts, dates = known.counts.values[: pairs.size], known.dates.values[: pairs.size]
        hashes = known.hashes.values[: counts.sum()]
    rows = np.repeat(np.arange(pairs.size, dtype=np.int32), counts)
    holders = np.bincount(hashes[pairs.live[rows]], minlength=_BUCKETS)
    # Each word is worth 1, shared among the pairs that have it.
    share = np.bincount(rows, 1 / np.maximum(holders[hashes], 1), pairs.size)
    measure: Floats = np.log1p(share) + _DATE_WEIGHT * np.log1p(dates)
    return measure


def opening(pairs: Level[Pair]) -> Floats:
    """More for the first pairs of a conversation, which bring its news and set out its subject."""
    firsts = np.flatnonzero(pairs.first == np.arange(pairs.size))
    firsts = firsts[np.argsort(pairs.conversation[firsts], kind="stable")]
    threads = pairs.conversation[firsts]
    place = np.zeros(pairs.size)
    place[firsts] = np.arange(len(firsts)) - np.searchsorted(threads, threads)
    bonus: Floats = np.log(_OPENING_PAIRS / np.minimum(place[pairs.first] + 1, _OPENING_PAIRS))
    return _OPENING_WEIGHT * bonus


def use(retrievals: NDArray[np.int64], chances: NDArray[np.int64]) -> Floats:
    """Retrievals against those of an average pair with as many chances.

    Both counts start at one, so that a zero weighs little until the pair has had many chances.
    """
    rate = retrievals.sum() / max(int(chances.sum()), 1)
    measure: Floats = _USE_WEIGHT * np.log((retrievals + 1) / (chances * rate + 1))
    return measure
