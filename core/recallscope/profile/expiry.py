"""The day of a plan, and the last day of a statement that says how long it holds."""

import re
from datetime import date, datetime, timedelta

from dateutil.relativedelta import relativedelta

from recallscope.records.profile import Statement
from recallscope.text.calendar import COUNT, MONTH, number
from recallscope.text.dates import named_spans
from recallscope.text.day_words import durations_in_english

_OVERDUE = timedelta(weeks=1)  # a task that was not reported done may still be open
_FAR_AHEAD = timedelta(days=300)
_UNTIL = re.compile(
    r"\b(?:un?till?|till?|thro?u(?:gh)?|bis|hasta|jusqu'\w+|for the (?:month|rest) of)"
    r" (?:the end of )?(?P<when>.{1,40})"
    rf"|\bfor (?P<whole>{MONTH})\b"
)
_DAY_OF_MONTH = re.compile(r"\b(?:on|by|to|for|until) the (\d\d?)(?:st|nd|rd|th)\b(?! \w{4})")
_FOR = re.compile(
    rf"\bfor (?:the next |another )?(?P<count>{COUNT}) (?:more )?(?P<unit>day|week|month)s?\b"
)
# "I've been vegan for two weeks" and "I work until Friday every week" set no end.
_NO_END = re.compile(r"'ve\b|\b(?:ive|ha(?:ve|s|d) \w+(?:ed|ad)|been|was|were|every|each)\b")


def last_day(quote: str, kind: str, said: datetime | None, *, day_first: bool) -> date | None:
    """Worked out from the day on which it was said."""
    if said is None:
        return None
    text, today = durations_in_english(quote), said.date()
    if kind == "plan":
        spans = named_spans(text, today, day_first=day_first, ahead=True)
        days = [_nearest(one.last, today, text) for one in spans[::-1] if one.last >= today]
        if not spans and (named := _DAY_OF_MONTH.findall(text)):
            coming = (today + timedelta(days=count) for count in range(62))
            return next((day for day in coming if day.day == int(named[-1])), None)
        return next((day for day in days if day >= today), days[0] if days else None)
    if _NO_END.search(text):
        return None
    if found := _FOR.search(text):
        count, unit = number(found["count"]), found["unit"]
        if unit == "month":
            return today + relativedelta(months=count)
        return today + timedelta(days=7 * count if unit == "week" else count)
    if found := _UNTIL.search(text):
        when = found["whole"] or found["when"]
        spans = named_spans(f"in {when}", today, day_first=day_first, ahead=True)
        return next((one.last for one in spans if one.last >= today), None)
    return None


def _nearest(day: date, today: date, text: str) -> date:
    """`March 14`, said in April, is last month's and not next year's, unless a year is named."""
    is_named = str(day.year) in text or "year" in text
    return day - relativedelta(years=1) if day - today > _FAR_AHEAD and not is_named else day


def has_expired(statement: Statement, now: datetime) -> bool:
    """Whether its time has run out."""
    if statement.until is None:
        return False
    return now.date() > statement.until + (_OVERDUE if statement.kind == "plan" else timedelta())
