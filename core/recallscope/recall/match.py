"""What one query finds in one level, before any weight is applied.

The parts of the score share this work, and why-not keeps it while it tries other weights.
"""

from collections.abc import Callable, Hashable
from datetime import datetime
from functools import cached_property
from typing import Any

import numpy as np

from recallscope.reading.read import Reader
from recallscope.recall.arrays import Scores, spread, standard
from recallscope.recall.keywords import Keywords
from recallscope.recall.postings import SAID, WHOLE
from recallscope.recall.spelling import respellings
from recallscope.records.recall import Query
from recallscope.store.level import Level
from recallscope.text.calendar import MONTH, WEEKDAY
from recallscope.text.dates import Span, named_spans
from recallscope.text.day_words import in_english
from recallscope.text.words import query_words, words

_TIME_ONLY_WEIGHT = 0.25  # scales meaning down when a query names only a time
# These say what form the answer to a broad question should take, and not what it is about.
_BROAD_STOP_WORDS = frozenset(
    words(
        """summary summarise summarize recap overview rundown list order chronological timeline
        conversation chat session discussion throughout across far time whole entire everything
        give bring walk catch speed leave left previous latest recent recently"""
    )
)
# Likewise for a request for advice.
_ADVICE_STOP_WORDS = frozenset(
    words(
        """recommend recommendation suggest suggestion advice advise idea tip option good best great
        nice look find give want need pick choose based preference enjoy like interested help
        next"""
    )
)
_STOP_WORDS_BY_KIND = {
    "overview": _BROAD_STOP_WORDS,
    "resume": _BROAD_STOP_WORDS,
    "advice": _ADVICE_STOP_WORDS,
}
# Contractions without apostrophes, and relative days, which meant other dates in older pairs.
_STOP_WORDS = frozenset(
    words("whats wheres whos hows whens whys im ive dont didnt cant tomorrow tonight")
)
_TIME_WORDS = frozenset(
    words(
        f"""{MONTH} {WEEKDAY} day week weekend month year next morning afternoon
        evening night plan planned scheduled happen happened going got pick let continue"""
    )
)


def subject_of(text: str, kind: str = "") -> list[str]:
    """The terms that say what a text is about, given the kind of its reading."""
    ignored = _STOP_WORDS | _STOP_WORDS_BY_KIND.get(kind, frozenset())
    return [term for term in query_words(text) if term not in ignored]


class Match:
    """Arrays by row, each worked out on first use."""

    def __init__(
        self,
        level: Level[Any],
        query: Query,
        now: datetime,
        kind: str,
        reader: Reader | None = None,
        *,
        day_first: bool = False,
    ) -> None:
        self.level, self.query, self.now = level, query, now
        self.kind, self.reader, self.day_first = kind, reader, day_first  # the reading's kind
        # The dates in the last reply are the assistant's, and not something that was asked for.
        self.asked = query.text[: query.reply_at] if query.kind == "last_pair" else query.text
        self._results: dict[Hashable, Scores] = {}

    def once(self, compute: Callable[..., Scores], *arguments: Hashable) -> Scores:
        """`compute(match, *arguments)`, cached, for work that a part of the score would repeat."""
        if (key := (compute, *arguments)) not in self._results:
            self._results[key] = compute(self, *arguments)
        return self._results[key]

    @cached_property
    def spans(self) -> list[Span]:
        """The days that the query names."""
        text = in_english(self.asked)
        return named_spans(text, self.now.date(), day_first=self.day_first)

    @cached_property
    def cosines(self) -> tuple[Scores, ...]:
        """To each row as a whole, and to what the user said in it."""
        return self.level.cosines(np.array(self.query.focused or self.query.vector, np.float32))

    @cached_property
    def meaning(self) -> Scores:
        return self.standard(self.cosines[0])

    @cached_property
    def said_meaning(self) -> Scores:
        return self.standard(self.cosines[1])

    def standard(self, cosines: Scores) -> Scores:
        """Standard deviations above the level's mean; 0 for a row that has no vector yet."""
        level = self.level
        mean, deviation = spread(cosines, level.live & level.embedded)
        values = standard(cosines, mean, deviation) * level.embedded
        return values * np.float32(_TIME_ONLY_WEIGHT) if self.is_only_about_time else values

    @cached_property
    def subject(self) -> list[str]:
        """The terms that say what the query is about."""
        return subject_of(self.query.text, self.kind)

    @cached_property
    def is_only_about_time(self) -> bool:
        """Whether it names a time and no subject, so that closeness in meaning is mere noise."""
        if self.query.kind != "input":
            return False
        text = in_english(self.asked)
        timed = named_spans(text, self.now.date(), ahead=True)
        if self.kind == "resume" and not timed:
            return True
        return bool(timed) and _TIME_WORDS.issuperset(t for t in self.subject if not t.isdigit())

    @cached_property
    def respelt(self) -> dict[str, str]:
        """The terms that were taken for typing errors, each with what is looked for instead."""
        typed = self.query.kind == "input"
        return respellings(self.level, self.subject) if typed else {}

    @cached_property
    def keywords(self) -> Keywords:
        return Keywords(self.level, self._terms, WHOLE)

    @cached_property
    def said_keywords(self) -> Keywords:
        if not self.level.long.any():
            return self.keywords
        return Keywords(self.level, self._terms, SAID)

    @cached_property
    def words(self) -> Scores:
        return self.keywords.own()

    @cached_property
    def said_words(self) -> Scores:
        return self.said_keywords.own()

    @cached_property
    def exact(self) -> Scores | float:
        """The bonus for holding the whole query."""
        # "In March" asks for what was said then, and not for the one pair that holds the word.
        return 0.0 if self.spans else self.keywords.exact()

    @property
    def _terms(self) -> list[str]:
        return [self.respelt.get(term, term) for term in self.subject]
