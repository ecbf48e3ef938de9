"""How much would be lost with each pair: the measure behind the loss-aware policy."""

import numpy as np
from numpy.typing import NDArray

from recallscope.recall.postings import SAID, Postings
from recallscope.records.memory import Pair
from recallscope.records.readings import PairReading
from recallscope.records.sides import said
from recallscope.store.level import Level
from recallscope.store.snapshot import Snapshot
from recallscope.text.names import count_names_and_numbers, date_words

Floats = NDArray[np.float64]
_DATE_WEIGHT = 0.5
_OPENING_WEIGHT = 0.5
_OPENING_PAIRS = 10
_USE_WEIGHT = 0.5
_READ_CHARACTERS = 600  # of an input; anything further is mostly pasted text
_REACTION_PENALTY = 1.0
_SMALL_TALK_REPLY = 120  # characters; a longer reply to small talk may have something to say


def content_value(snapshot: Snapshot) -> Floats:
    """For each row, the value of what it says, however often it is recalled."""
    pairs = snapshot.pairs
    short = _detail(pairs) * (1 - _small_talk(snapshot)) + _opening_bonus(pairs)
    worth: Floats = np.where(pairs.long, _input_value(snapshot), short)
    return worth


def _input_value(snapshot: Snapshot) -> Floats:
    """The names and numbers in a long pair's input. Its reply could be generated again."""
    pairs = snapshot.pairs

    def read(items: list[Pair]) -> Floats:
        return np.log1p(count_names_and_numbers([said(one)[:_READ_CHARACTERS] for one in items]))

    measure = pairs.column("told", read).astype(np.float64)
    for reading in snapshot.notes(PairReading).values():
        if reading.reacts and (row := pairs.row(reading.id)) is not None:
            measure[row] -= _REACTION_PENALTY
    return measure


def _detail(pairs: Level[Pair]) -> Floats:
    """For each row, how much it says that few other pairs do, and whether it dates an event."""
    terms, rows = Postings.of(pairs, SAID).holdings(pairs.size)
    holders = np.bincount(terms, pairs.live[rows])
    # Each word is worth 1, shared among the pairs that have it.
    share = np.bincount(rows, 1 / np.maximum(holders[terms], 1), pairs.size)
    dates = pairs.column("date words", lambda items: [len(date_words(said(i))) for i in items])
    measure: Floats = np.log1p(share) + _DATE_WEIGHT * np.log1p(dates)
    return measure


def _small_talk(snapshot: Snapshot) -> Floats:
    """1 for each row that was read as small talk."""
    pairs = snapshot.pairs
    known: dict[int, bool] = pairs.index("small talk", dict)
    for row in set(np.flatnonzero(pairs.live).tolist()).difference(known):
        if reading := snapshot.note(PairReading, pairs[row].id):
            known[row] = reading.is_small_talk and len(pairs[row].reply) <= _SMALL_TALK_REPLY
    return np.array([known.get(row, False) for row in range(pairs.size)], float)


def _opening_bonus(pairs: Level[Pair]) -> Floats:
    """More for the first pairs of a conversation, which bring its news and set out its subject."""
    firsts = np.flatnonzero(pairs.is_first)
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
