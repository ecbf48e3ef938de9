"""Pairs that match a question well and know nothing: look-ups, denials and echoes of memory."""

from collections import Counter
from typing import Any

from recallscope.reading.patterns import is_denial, looks_up, only_asks
from recallscope.recall.arrays import Rows, Scores
from recallscope.recall.postings import SAID, Postings
from recallscope.records.memory import Pair
from recallscope.store.level import Level
from recallscope.text.words import query_words, words

DENIAL = 1.0
ECHO = 0.7  # not worthless: once its source is pruned, an echo may be all that is left
QUESTION = 0.01  # marks a question whose reply has yet to be compared with earlier pairs
_SHORT_REPLY = 600  # characters; a longer reply has something of its own to say
_REPEATED_SHARE = 0.6


def weakness(pairs: Level[Any]) -> Scores:
    """From 0 for a pair that states something, to 1 for a question that met a denial."""
    return pairs.column("weakness", lambda items: [_weakness(item) for item in items])


def with_echoes(pairs: Level[Pair], rows: Rows) -> Scores:
    """`weakness`, after looking whether the replies in these rows repeat an earlier pair."""
    values = weakness(pairs).copy()
    known: dict[int, bool] = pairs.index("echoes", dict)
    for row in rows[values[rows] == QUESTION].tolist():
        if row not in known:
            known[row] = _is_echo(pairs, row)
        values[row] = ECHO if known[row] else QUESTION
    return values * (values > QUESTION)


def _weakness(item: object) -> float:
    if not isinstance(item, Pair) or not only_asks(item.input):
        return 0.0
    short, looking = len(item.reply) <= _SHORT_REPLY, looks_up(item.input)
    if not item.reply or ((short or looking) and is_denial(item.reply)):
        return DENIAL
    return 0.0 if not short else ECHO if looking else QUESTION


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
