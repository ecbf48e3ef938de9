"""Speaking of the day that a question asks about, such as an appointment that was made earlier."""

from datetime import datetime

import numpy as np

from recallscope.recall.arrays import Scores
from recallscope.recall.match import Match
from recallscope.recall.scoring import Scoring
from recallscope.records.memory import Item
from recallscope.records.recall import ABOUT_THE_PAST
from recallscope.records.sides import said
from recallscope.settings.parts import ScorePart
from recallscope.text.calendar import MONTH, WEEKDAY
from recallscope.text.dates import Span, named_spans
from recallscope.text.day_words import in_english
from recallscope.text.names import matching

_LONGEST_DAYS = 7  # a longer span, such as a month, is too vague to be the day of an event
_CHARACTERS = 2000
# Parsing dates is slow, so these patterns first bound how far from its date a pair can refer.
_NEAR_DAYS, _FAR_DAYS = 21, 400
_NEAR_SIGN = (
    rf"(?i)\b(?:{WEEKDAY}|to(?:day|night|morrow)|yesterday|day|week\w*|last night"
    r"|this (?:morning|afternoon|evening))\b"
)
_FAR_SIGN = rf"(?i)\b(?:{MONTH}|days|weeks)\b|\d[/.-]\d|[^\x00-\x7f‘’“”–—…]"
_YEAR = r"\b(?:19|20)\d\d\b|\d[/.]\d+[/.]\d"


def score(scoring: Scoring) -> Scores:
    return scoring.match.once(_day_overlaps)


def _day_overlaps(match: Match) -> Scores:
    level, values = match.level, np.zeros(match.level.size, np.float32)
    is_asked = match.query.kind == "input" and (
        match.kind in ABOUT_THE_PAST or (match.reader and match.reader.read(match.asked).asks)
    )
    if not (is_asked and (spans := _days_named(match.asked, match.now, match.day_first))):
        return values
    reach = level.column("reach of named days", _reach)
    away = np.min([abs(level.day - span.first.toordinal()) for span in spans], axis=0)
    known: dict[int, list[Span]] = level.index(f"days {match.day_first}", dict)
    for row in np.flatnonzero((away <= reach) & (level.asking == 0)).tolist():
        if row not in known:
            pair = level[row]
            known[row] = _days_named(said(pair)[:_CHARACTERS], pair.time, match.day_first)
        if known[row]:
            values[row] = max(_overlap(own, span) for own in known[row] for span in spans)
    return values


def _reach(items: list[Item]) -> object:
    """For each pair, how many days from its own date a day that it names can lie."""
    texts = [said(item)[:_CHARACTERS] for item in items]
    is_far = matching(texts, _FAR_SIGN)
    signs = [is_far & matching(texts, _YEAR), is_far, matching(texts, _NEAR_SIGN)]
    return np.select(signs, [np.inf, _FAR_DAYS, _NEAR_DAYS], -1)


def _days_named(text: str, said_at: datetime | None, day_first: bool) -> list[Span]:
    if said_at is None:
        return []
    spans = named_spans(in_english(text), said_at.date(), day_first=day_first, ahead=True)
    return [span for span in spans if (span.last - span.first).days < _LONGEST_DAYS]


def _overlap(own: Span, asked: Span) -> float:
    """Full credit for lying inside the days asked about, and half for reaching beyond them."""
    if own.last < asked.first or own.first > asked.last:
        return 0.0
    inside = asked.first <= own.first and own.last <= asked.last
    return own.weight * asked.weight * (1.0 if inside else 0.5)


part = ScorePart(
    name="event",
    label="Day spoken of",
    description="Hybrid: speaking of the day that a question asks about.",
    weight=3,
    score=score,
    order=65,
)
