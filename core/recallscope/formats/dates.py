"""Times as files spell them. Nothing is filled in: a date needs its year, month and day."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from dateutil import parser

from recallscope.errors import InputError
from recallscope.formats.faults import ShapeError, quoted

_BLANKS = {"", "-", "0", "n/a", "na", "nan", "nat", "none", "null", "unknown", "date unknown"}
_NUMBER = re.compile(r"\d+([.,]\d+)?(e\+?\d+)?", re.IGNORECASE)
_DAY_AND_MONTH = re.compile(r"(?<![\d:/.-])(\d\d?)([/.-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:])")
_REWRITES = [
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in (
        # SillyTavern: 2024-7-12@01h31m37s, and 2024-6-5 @14h 56m 50s 682ms
        (r" ?@ ?(\d+)h ?(\d+)m ?(\d+)s ?(\d+)ms", lambda m: f" {m[1]}:{m[2]}:{m[3]}.{m[4]:0>3}"),
        (r" ?@ ?(\d+)h ?(\d+)m ?(\d+)s", r" \1:\2:\3"),
        (r"(\d{4}) ?[年년] ?(\d+) ?[月월] ?(\d+) ?[日일]", r"\1-\2-\3 "),
        (r"^(\d{4})[.:] ?(\d\d?)[.:] ?(\d\d?)\.?", r"\1-\2-\3"),
        (r"\b(?:UTC|GMT) ?(?=[+-]\d)", ""),  # dateutil would turn the sign round, as POSIX does
        (r" ?(\([^)]*\)|\[[^\]]*\])$", ""),
    )
]
# Abbreviations with one meaning. Under any other, the clock time is kept without an offset.
_ZONE_HOURS = {
    **{"UTC": 0, "GMT": 0, "Z": 0, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "KST": 9},
    **{"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7},
}
_YEARS = range(1900, 2200)


@dataclass(frozen=True, slots=True)
class Stamp:
    """What a written time can mean. The readings differ where day and month can be swapped."""

    day_first: datetime | None
    month_first: datetime | None
    written: str = ""
    universal: bool = False  # a UTC instant, from which the speaker's local time is unknown

    @property
    def ambiguous(self) -> bool:
        return None not in (self.day_first, self.month_first) and self.day_first != self.month_first

    @property
    def dotted(self) -> bool:
        """Whether it is written 01.02.2024, which by custom puts the day first."""
        match = _DAY_AND_MONTH.search(self.written)
        return match is not None and match[2] == "."


def read_stamp(value: object, *, universal: bool = False) -> Stamp | None:
    """Parse a time; None if it is blank. `universal` means that UTC is not the speaker's zone."""
    if isinstance(value, date):
        value = value.isoformat()
    text = "" if value is None else " ".join(unicodedata.normalize("NFKC", str(value)).split())
    if text.lower() in _BLANKS or value == 0:
        return None
    stamp = None
    if len(text) <= 100:
        with suppress(ValueError, ArithmeticError, OSError):
            stamp = _from_number(text) if _NUMBER.fullmatch(text) else _from_text(text, universal)
    if stamp is None:
        raise ShapeError(
            f"the time {quoted(value)} is not a whole date between {_YEARS[0]} and {_YEARS[-1]}; "
            "write it like 2024-03-10T09:15, or leave it empty"
        )
    return stamp


def infer_day_first(stamps: Iterable[Stamp]) -> bool | None:
    """Whether the day comes first, judged by dates such as 25/03/2024; None if it is unclear."""
    shown = {s.month_first is None for s in stamps if None in (s.day_first, s.month_first)}
    return shown.pop() if len(shown) == 1 else None


def find_zone(name: str) -> tzinfo:
    """The time zone with a name such as Europe/Paris, or an offset such as +08:00."""
    try:
        if re.fullmatch(r"[+-]\d\d:?\d\d", name):
            return datetime.strptime(name, "%z").tzinfo or UTC
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError) as error:
        raise InputError(
            f"{quoted(name)} is not a time zone; write it like Europe/Paris or +08:00."
        ) from error


def local_time(time: datetime, zone: tzinfo | None, *, universal: bool) -> datetime:
    """The time on the speaker's clock. An instant goes into `zone`, or else this machine's."""
    if universal:
        # Windows knows no local time before 1970, and a zone can cross the first or last year.
        with suppress(OSError, ValueError):
            return _checked(time.astimezone(zone))
    return _checked(time.replace(tzinfo=zone)) if zone and not time.tzinfo else time


def _from_number(text: str) -> Stamp:
    number = float(text.replace(",", "."))
    if re.fullmatch(r"(19|20)\d{6}(\d{6})?", text):
        time = _checked(datetime.strptime(text.ljust(14, "0"), "%Y%m%d%H%M%S"))
        return Stamp(time, time)
    if 20_000 <= number < 80_000:  # a spreadsheet's count of days
        time = datetime(1899, 12, 30) + timedelta(seconds=round(number * 86_400))
        return Stamp(time, time)
    for unit in (1, 1e3, 1e6, 1e9):
        if 1e8 <= number / unit < 1e11:
            time = _checked(datetime.fromtimestamp(number / unit, UTC))
            return Stamp(time, time, universal=True)
    raise ValueError(text)


def _from_text(written: str, universal: bool) -> Stamp | None:
    try:
        time = _checked(datetime.fromisoformat(written))
    except ValueError:
        text = written
        for pattern, replacement in _REWRITES:
            text = pattern.sub(replacement, text)
        if match := _DAY_AND_MONTH.search(text):
            first, second = int(match[1]), int(match[3])
            readings = [_reading(match, first, second), _reading(match, second, first)]
            return Stamp(readings[0], readings[1], written) if any(readings) else None
        time = _parse(text)
    return Stamp(time, time, universal=universal and time.utcoffset() == timedelta(0))


def _reading(match: re.Match[str], day: int, month: int) -> datetime | None:
    year = match[4] if len(match[4]) == 4 else datetime.strptime(match[4], "%y").year
    rest = f"{match.string[: match.start()]} {match.string[match.end() :].removeprefix('T')}"
    try:
        return _parse(f"{date(int(year), month, day)} {rest}")
    except ValueError:
        return None


def _parse(text: str) -> datetime:
    """dateutil fills in missing parts from a default, so parsing with two defaults reveals them."""
    one, other = (
        parser.parse(text, default=default, tzinfos=_offset)
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
    )
    written = re.match(r"(\d{4})\D(\d\d?)\D", text)
    if one != other or (written and int(written[2]) != one.month):
        raise ValueError(text)
    return _checked(one)


def _offset(name: str | None, seconds: int | None) -> tzinfo | None:
    if seconds is None and name in _ZONE_HOURS:
        seconds = _ZONE_HOURS[name] * 3600
    return None if seconds is None else timezone(timedelta(seconds=seconds))


def _checked(time: datetime) -> datetime:
    """The time with a fixed offset of whole minutes, which is what a store can hold."""
    if time.year not in _YEARS:
        raise ValueError(time)
    if (offset := time.utcoffset()) is None:
        return time
    return time.replace(tzinfo=timezone(timedelta(minutes=int(offset.total_seconds() / 60))))
