"""Pairs that match a question well but hold no information: look-ups, denials and echoes."""

from collections import Counter
from typing import Any

import numpy as np

from recallscope.reading.read import SHORT_REPLY
from recallscope.recall.arrays import Mask, Rows, Scores
from recallscope.recall.postings import SAID, Postings
from recallscope.records.memory import Pair
from recallscope.records.readings import Asking
from recallscope.store.level import Level
from recallscope.text.words import query_words, words

DENIAL = 1.0
ECHO = 0.7  # not worthless: once its source is pruned, an echo may be all that is left
QUESTION = 0.01  # marks a question whose reply has yet to be compared with earlier pairs
_BY_ASKING = np.zeros(len(Asking), np.float32)
_BY_ASKING[[Asking.QUESTION, Asking.LOOK_UP, Asking.DENIED]] = QUESTION, ECHO, DENIAL
_REPEATED_SHARE = 0.6


def weakness(pairs: Level[Any]) -> Scores:
    """From 0 for a pair that states something, to 1 for a question that met a denial."""
    return pairs.cached("weakness", lambda: _weakness(pairs))


def is_informative(pairs: Level[Any]) -> Mask:
    """A mask of the pairs that are neither look-ups nor denials."""
    return weakness(pairs) <= QUESTION


def _weakness(pairs: Level[Any]) -> Scores:
    short = pairs.column(
        "short reply",
        lambda items: [isinstance(one, Pair) and len(one.reply) <= SHORT_REPLY for one in items],
    )
    # A look-up that was answered here can only repeat this memory, or make something up. An
    # imported one had other sources, so its reply is compared with earlier pairs.
    is_imported = pairs.column(
        "imported",
        lambda items: [isinstance(one, Pair) and one.origin == "import" for one in items],
        np.bool_,
    )
    is_open = is_imported & (pairs.asking == Asking.LOOK_UP)
    values = np.where(is_open, np.float32(QUESTION), _BY_ASKING[pairs.asking])
    return np.where(values == DENIAL, values, values * short)


def with_echoes(pairs: Level[Pair], rows: Rows) -> Scores:
    """`weakness`, after looking whether the replies in these rows repeat an earlier pair."""
    values = weakness(pairs).copy()
    known: dict[int, bool] = pairs.index("echoes", dict)
    for row in rows[values[rows] == QUESTION].tolist():
        if row not in known:
            known[row] = _is_echo(pairs, row)
        values[row] = ECHO if known[row] else QUESTION
    return values * (values > QUESTION)


def _is_echo(pairs: Level[Pair], row: int) -> bool:
    """Whether one earlier statement has both a word of the question and most of the answer."""
    index, pair, stated = Postings.of(pairs, SAID), pairs[row], weakness(pairs) == 0
    asked = set(query_words(pair.input))
    answer = set(words(pair.reply)) - asked

    def holders(terms: set[str]) -> Counter[int]:
        found = (index.find(term, row)[0] for term in terms)
        return Counter(earlier for rows in found for earlier in rows[stated[rows]].tolist())

    repeats = holders(answer)
    enough = max(_REPEATED_SHARE * len(answer), 1)
    return any(repeats[earlier] >= enough for earlier in holders(asked))
