"""Dates as people say them, in English and Chinese, as spans of days."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import pairwise

import numpy as np
from dateutil.relativedelta import relativedelta
from numpy.typing import NDArray

from recallscope.text.calendar import (
    CHINESE_NUMBER,
    COUNT,
    MONTH,
    SEASONS,
    WEEKDAY,
    month_number,
    number,
    period,
    weekday_number,
)
from recallscope.text.folding import fold_spacing

_EARLIER_YEARS = 10
_EARLIER_YEAR = 0.75  # "in March" most likely means the latest March
_OTHER_ORDER = 0.5
# People tell of things afterwards, so the days after a span count too, less and less.
_AFTERWARDS = 0.7 * np.exp(-np.arange(60, dtype=np.float32) / 14)
_MOST_SPANS = 100
_BEHIND, _AHEAD_DAYS = 183, 365  # how far off a date without a year is taken to lie


@dataclass(frozen=True)
class Span:
    """The days from `first` to `last`, and how likely it is that they were meant."""

    first: date
    last: date
    weight: float = 1.0


@dataclass(frozen=True)
class _Moment:
    today: date
    day_first: bool
    looks_back: bool  # without this, "today" and "on Friday" are not about earlier talk
    ahead: bool = False  # whether a date may also lie in the future


_Reader = Callable[[re.Match[str], _Moment], list[Span]]
_READERS: list[tuple[re.Pattern[str], _Reader]] = []
_AHEAD: list[tuple[re.Pattern[str], _Reader]] = []
_LOOKS_BACK = re.compile(
    r"\b(?:did|(?:what|who|where|how) (?:was|were|have)|said|told|spoke|earlier|conversation"
    r"|talked|discussed|mentioned|asked|happened|summari[sz]e|recap)\b|[说聊]|了什么"
)
_UNTIL = re.compile(r"\s*(?:to|until|till|through|[-–到至])\s*")
_YEAR = r"(?P<year>(?:19|20)\d\d)(?!\d)"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?"
_OF_YEAR = rf"(?:,? ?(?:of )?{_YEAR}|(?P<last_year>,? (?:of )?last year))?"
_UNIT = r"(?P<unit>day|week|month|year)"
_CHINESE_UNITS = {"天": "day", "周": "week", "星期": "week", "月": "month", "年": "year"}


def named_spans(
    text: str, today: date, *, day_first: bool = False, ahead: bool = False
) -> list[Span]:
    """Every span of days that a text names. With `ahead`, those still to come are read too."""
    text = fold_spacing(text)
    moment = _Moment(today, day_first, _LOOKS_BACK.search(text) is not None, ahead)
    found = sorted(_read(text, moment), key=lambda entry: entry[0].start())
    spans = [span for _, read in found for span in read]
    for (left, starts), (right, ends) in pairwise(found):
        between = text[left.end() : right.start()]
        if _UNTIL.fullmatch(between) or (between == " and " and "between" in text):
            spans += _ranges(starts, ends[0])
    return spans[:_MOST_SPANS]


def closeness(days: NDArray[np.int32], spans: list[Span]) -> NDArray[np.float32]:
    """For each day's ordinal: 1 inside a span, fading after it, and 0 before it or if unknown."""
    if not spans:
        return np.zeros(len(days), np.float32)
    start = min(span.first for span in spans).toordinal() - 1
    end = max(span.last for span in spans).toordinal() + len(_AFTERWARDS) + 1
    table = np.zeros(end - start + 1, np.float32)
    for span in spans:
        inside = np.ones((span.last - span.first).days + 1, np.float32)
        values = span.weight * np.concatenate([inside, _AFTERWARDS])
        part = table[span.first.toordinal() - start :][: len(values)]
        np.maximum(part, values, out=part)
    return table.take(days - start, mode="clip")


def _read(text: str, moment: _Moment) -> Iterator[tuple[re.Match[str], list[Span]]]:
    """The most exact forms come first, and each piece of text is read once."""
    taken = bytearray(len(text))
    for pattern, reader in [*(_AHEAD if moment.ahead else ()), *_READERS]:
        for match in pattern.finditer(text):
            if any(taken[match.start() : match.end()]):
                continue
            try:
                spans = reader(match, moment)
            except (ValueError, OverflowError):  # such as 31 February: not a date after all
                continue
            taken[match.start() : match.end()] = b"\1" * len(match[0])
            if spans:
                yield match, spans


def _ranges(starts: list[Span], end: Span) -> list[Span]:
    earlier = [start.first for start in starts if start.first <= end.last]
    return [replace(end, first=max(earlier))] if earlier else []


def _reads(*patterns: str, ahead: bool = False) -> Callable[[_Reader], _Reader]:
    def register(reader: _Reader) -> _Reader:
        readers = _AHEAD if ahead else _READERS
        readers.extend((re.compile(pattern, re.ASCII), reader) for pattern in patterns)
        return reader

    return register


def _in_year(match: re.Match[str], moment: _Moment, span_in: Callable[[int], Span]) -> list[Span]:
    """The span in the year that is named; or else in the latest, and less so in earlier ones."""
    said, today = match.groupdict(), moment.today
    if said.get("year") or said.get("last_year"):
        return [span_in(int(said["year"]) if said.get("year") else today.year - 1)]
    spans: list[Span] = []
    if moment.ahead and not said.get("last"):
        for year in (today.year - 1, today.year, today.year + 1):
            with suppress(ValueError):
                spans.append(span_in(year))
        return [span for span in spans if -_BEHIND < (span.first - today).days < _AHEAD_DAYS]
    for year in range(today.year, today.year - _EARLIER_YEARS, -1):
        try:
            span = span_in(year)
        except ValueError:  # 29 February
            continue
        if (span.last < today) if said.get("last") else (span.first <= today):
            spans.append(replace(span, weight=_EARLIER_YEAR) if spans else span)
    return spans


def _day(day: date) -> Span:
    return Span(day, day)


@_reads(
    r"(?<![\d./-])(?P<a>\d\d?)(?P<mark>[/.-])(?P<b>\d\d?)(?P=mark)(?P<year>(?:19|20)\d\d)(?!\d)",
    r"(?<![\d./-])(?P<a>\d\d?)/(?P<b>\d\d?)/(?P<year>\d\d)(?![\d/])",
    r"(?<=\bon )(?P<a>\d\d?)/(?P<b>\d\d?)(?![\d/])",
)
def _numeric(match: re.Match[str], moment: _Moment) -> list[Span]:
    a, b = int(match["a"]), int(match["b"])
    orders = [(b, a), (a, b)] if moment.day_first else [(a, b), (b, a)]
    spans: list[Span] = []
    for month, day in dict.fromkeys(order for order in orders if order[0] <= 12):

        def span_in(year: int, month: int = month, day: int = day) -> Span:
            century = 0 if year > 99 else 2000 if year <= moment.today.year % 100 + 20 else 1900
            return _day(date(century + year, month, day))

        share = _OTHER_ORDER if spans else 1.0
        read = _in_year(match, moment, span_in)
        spans += [replace(span, weight=span.weight * share) for span in read]
    return spans


@_reads(
    rf"(?<!\d){_YEAR}[/.-](?P<month>\d\d?)[/.-](?P<day>\d\d?)(?!\d)",
    rf"\b{_DAY} (?:of )?(?P<month>{MONTH})\b(?! (?:be|have|not)\b){_OF_YEAR}",
    rf"\b(?P<month>{MONTH})\.? (?:the )?{_DAY}\b{_OF_YEAR}",
    rf"(?:{_YEAR}年|(?P<last_year>去年))?(?P<month>{CHINESE_NUMBER})月(?P<day>{CHINESE_NUMBER})[日号]",
)
def _calendar_day(match: re.Match[str], moment: _Moment) -> list[Span]:
    month, day = month_number(match["month"]), number(match["day"])
    return _in_year(match, moment, lambda year: _day(date(year, month, day)))


@_reads(rf"\b(?:between|from) (?P<a>{MONTH}) (?:and|to|until) (?P<b>{MONTH})\b{_OF_YEAR}")
def _months(match: re.Match[str], moment: _Moment) -> list[Span]:
    first, last = month_number(match["a"]), month_number(match["b"])

    def span_in(year: int) -> Span:
        start = date(year - 1 if first > last else year, first, 1)
        return Span(start, period(date(year, last, 1), "month")[1])

    return _in_year(match, moment, span_in)


@_reads(
    rf"\b(?:(?P<part>early|mid|late|(?:first|last) week of|(?:start|beginning|end) of)[ -])?"
    rf"(?P<month>{MONTH})\.?,? (?:(?:of )?{_YEAR}|(?P<last_year>(?:of )?last year))",
    rf"\b(?P<part>early|mid|late|(?:first|last) week of|(?:start|beginning|end) of)[ -]"
    rf"(?P<month>{MONTH})\b",
    # A month's name alone may be a person or a verb.
    rf"\b(?:(?P<last>last)|in|during|since|around|throughout) (?P<month>{MONTH})\b(?!')",
    rf"(?<![\d-]){_YEAR}-(?P<month>0\d|1[0-2])(?![\d-])",
    rf"(?:{_YEAR}年|(?P<last_year>去年))?(?P<month>{CHINESE_NUMBER})月",
)
def _month(match: re.Match[str], moment: _Moment) -> list[Span]:
    month, part = month_number(match["month"]), match.groupdict().get("part") or ""

    def span_in(year: int) -> Span:
        first, last = period(date(year, month, 1), "month")
        if part == "mid":
            return Span(first.replace(day=10), first.replace(day=20))
        days = timedelta(6 if "week" in part else 10)
        if part.startswith(("la", "end")):
            return Span(last - days, last)
        return Span(first, first + days if part else last)

    return _in_year(match, moment, span_in)


@_reads(
    rf"\b(?P<season>{'|'.join(SEASONS)}),? (?:of )?{_YEAR}",
    rf"\b(?:(?P<last>last)|(?:in|over|during) the) (?P<season>{'|'.join(SEASONS)})\b",
)
def _season(match: re.Match[str], moment: _Moment) -> list[Span]:
    def span_in(year: int) -> Span:
        first = date(year, SEASONS[match["season"]], 1)
        return Span(first, first + relativedelta(months=3, days=-1))

    return _in_year(match, moment, span_in)


@_reads(rf"\b(?:in|during|of|since|throughout|early|late) {_YEAR}", rf"{_YEAR}年")
def _year(match: re.Match[str], moment: _Moment) -> list[Span]:
    return [Span(*period(date(int(match["year"]), 1, 1), "year"))]


@_reads(
    rf"\b(?P<week>last week) (?:on )?(?P<name>{WEEKDAY})\b",
    rf"\b(?P<name>{WEEKDAY}) (?:of )?(?P<week>last week)\b",
    rf"\b(?:(?P<last>last|this past) |(?<!next )(?<!every ))(?P<name>{WEEKDAY})\b",
    r"(?<!下)(?P<week>上个?)?(?:周|星期|礼拜)(?P<name>[一二三四五六日天])",
)
def _weekday(match: re.Match[str], moment: _Moment) -> list[Span]:
    today, said, weekday = moment.today, match.groupdict(), weekday_number(match["name"])
    if said.get("week"):
        return [_day(today + timedelta(weekday - today.weekday() - 7))]
    if not said.get("last") and not moment.looks_back:
        return [_day(today + timedelta((weekday - today.weekday()) % 7))] if moment.ahead else []
    return [_day(today - timedelta((today.weekday() - weekday - 1) % 7 + 1))]


@_reads(
    rf"\b(?P<count>{COUNT}) {_UNIT}s? (?:ago|back)\b",
    rf"(?P<count>{CHINESE_NUMBER})个?(?P<unit>天|周|星期|月|年)[以之]?前",
)
def _ago(match: re.Match[str], moment: _Moment) -> list[Span]:
    unit = _CHINESE_UNITS.get(match["unit"], match["unit"])
    day = _back(moment.today, number(match["count"]), unit)
    slack = timedelta({"day": 0, "week": 3, "month": 15, "year": 120}[unit])
    if match["count"].endswith(("few", "several")):
        slack = (moment.today - day) / 2
    return [Span(day - slack, day + slack)]


@_reads(rf"\b(?:(?:last|past) (?P<count>{COUNT})|past|(?<=in the )last) {_UNIT}s?\b")
def _recent(match: re.Match[str], moment: _Moment) -> list[Span]:
    return [Span(_back(moment.today, number(match["count"] or "1"), match["unit"]), moment.today)]


def _back(day: date, count: int, unit: str) -> date:
    months = {"month": 1, "year": 12}.get(unit, 0)
    days = {"day": 1, "week": 7}.get(unit, 0)
    return day - relativedelta(months=months * count, days=days * count)


_NAMED = {
    r"\bday before yesterday|前天": (2, "day"),
    r"\bweek before last\b": (2, "week"),
    r"\bmonth before last\b": (2, "month"),
    r"\byesterday|\blast night\b|昨[天晚]": (1, "day"),
    r"\btoday\b|\bthis (?:morning|afternoon|evening)\b|今天": (0, "day"),
    r"\b(?:last|over the|at the|on the) weekend\b|上个?周末": (1, "weekend"),
    r"\blast week\b|上个?(?:周|星期|礼拜)": (1, "week"),
    r"\bthis week\b|[这本]个?(?:周|星期)": (0, "week"),
    r"\blast month\b|上个?月": (1, "month"),
    r"\bthis month\b|[这本]个?月": (0, "month"),
    r"\blast year\b|去年": (1, "year"),
    r"\bthis year\b|今年": (0, "year"),
}


@_reads(*_NAMED)
def _named(match: re.Match[str], moment: _Moment) -> list[Span]:
    count, unit = _NAMED[match.re.pattern]
    if unit == "weekend":
        sunday = moment.today - timedelta(moment.today.weekday() + 1)
        return [Span(sunday - timedelta(1), sunday)]
    if not (count or moment.looks_back or moment.ahead):
        return []
    return [Span(*period(_back(moment.today, count, unit), unit))]


@_reads(
    rf"\bnext week,? (?:on )?(?P<name>{WEEKDAY})\b",
    rf"\b(?P<name>{WEEKDAY}),? (?:of )?next week\b",
    ahead=True,
)
def _weekday_next_week(match: re.Match[str], moment: _Moment) -> list[Span]:
    today = moment.today
    return [_day(today + timedelta(weekday_number(match["name"]) - today.weekday() + 7))]


_COMING = {
    r"\bday after tomorrow\b": (2, "day"),
    r"\btomorrow\b": (1, "day"),
    r"\btonight\b": (0, "day"),
    r"\bnext week\b": (1, "week"),
    r"\bnext month\b": (1, "month"),
}


@_reads(*_COMING, ahead=True)
def _coming(match: re.Match[str], moment: _Moment) -> list[Span]:
    count, unit = _COMING[match.re.pattern]
    return [Span(*period(_back(moment.today, -count, unit), unit))]


@_reads(rf"\bin (?P<count>{COUNT}) (?P<unit>day|week)s?\b", ahead=True)
def _in_a_while(match: re.Match[str], moment: _Moment) -> list[Span]:
    return [_day(_back(moment.today, -number(match["count"]), match["unit"]))]


@_reads(
    rf"\b(?P<next>next) (?P<name>{WEEKDAY}|weekend)\b",
    r"\bthis (?P<name>weekend)\b",
    r"(?P<next>下)个?(?:周|星期)(?P<name>[一二三四五六日天])",
    ahead=True,
)
def _coming_weekday(match: re.Match[str], moment: _Moment) -> list[Span]:
    """People mean by "next Friday" either the coming one, or that of next week."""
    today, is_weekend = moment.today, match["name"] == "weekend"
    gap = (5 if is_weekend else weekday_number(match["name"])) - today.weekday()
    gaps = {gap + 7, gap % 7 or 7} if match.groupdict().get("next") else {gap}
    firsts = [today + timedelta(days) for days in sorted(gaps)]
    return [Span(first, first + timedelta(1) if is_weekend else first) for first in firsts]
