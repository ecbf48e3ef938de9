"""Speaking of the day that a question asks about, such as an appointment that was made earlier."""

import numpy as np

from recallscope.recall.arrays import Scores
from recallscope.recall.scoring import Scoring
from recallscope.records.memory import Item, Pair
from recallscope.records.recall import ABOUT_THE_PAST
from recallscope.records.sides import said
from recallscope.settings.parts import ScorePart
from recallscope.text.calendar import MONTH, WEEKDAY
from recallscope.text.dates import Span, named_spans
from recallscope.text.day_words import in_english
from recallscope.text.names import matching

_LONGEST_DAYS = 7  # a month or a year is no day that anything is on
_CHARACTERS = 2000
# Reading dates is slow, so a pair is read only if it has a sign of a day that is within its reach.
_NEAR_DAYS, _FAR_DAYS = 21, 400
_NEAR_SIGN = (
    rf"(?i)\b(?:{WEEKDAY}|to(?:day|night|morrow)|yesterday|day|week\w*|last night"
    r"|this (?:morning|afternoon|evening))\b"
)
_FAR_SIGN = rf"(?i)\b(?:{MONTH}|days|weeks)\b|\d[/.-]\d|[^\x00-\x7f‘’“”–—…]"
_YEAR = r"\b(?:19|20)\d\d\b|\d[/.]\d+[/.]\d"


def score(scoring: Scoring) -> Scores:
    match, level = scoring.match, scoring.level
    if "event" not in match.kept:
        match.kept["event"] = values = np.zeros(level.size, np.float32)
        text, today = in_english(match.asked), match.now.date()
        is_asked = match.query.kind == "input" and (
            match.kind in ABOUT_THE_PAST or (match.reader and match.reader.read(match.asked).asks)
        )
        spans = named_spans(text, today, day_first=match.day_first, ahead=True) if is_asked else []
        if spans := [span for span in spans if _is_short(span)]:
            reach = level.column("reach of named days", _reach)
            away = np.min([abs(level.day - span.first.toordinal()) for span in spans], axis=0)
            known: dict[int, list[Span]] = level.index(f"days {match.day_first}", dict)
            for row in np.flatnonzero((away <= reach) & (level.asking == 0)).tolist():
                if row not in known:
                    known[row] = _spoken_of(level[row], match.day_first)
                if known[row]:
                    values[row] = max(_overlap(own, span) for own in known[row] for span in spans)
    return np.asarray(match.kept["event"])


def _reach(items: list[Item]) -> object:
    """For each pair, how many days from its own date a day that it names can lie."""
    texts = [said(item)[:_CHARACTERS] for item in items]
    is_far = matching(texts, _FAR_SIGN)
    signs = [is_far & matching(texts, _YEAR), is_far, matching(texts, _NEAR_SIGN)]
    return np.select(signs, [np.inf, _FAR_DAYS, _NEAR_DAYS], -1)


def _spoken_of(pair: Pair, day_first: bool) -> list[Span]:
    if pair.time is None:
        return []
    text = in_english(said(pair)[:_CHARACTERS])
    spans = named_spans(text, pair.time.date(), day_first=day_first, ahead=True)
    return [span for span in spans if _is_short(span)]


def _is_short(span: Span) -> bool:
    return (span.last - span.first).days < _LONGEST_DAYS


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
