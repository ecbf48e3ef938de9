"""The words for numbers, months and weekdays, and the bounds of calendar periods."""

from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

# Not from the standard library, whose names follow the machine's locale.
_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
_SHORT_MONTHS = [name[:3] for name in _MONTHS]
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_COUNTED = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_COUNTS = {
    **{"a couple of": 2, "a couple": 2, "couple of": 2, "a few": 3, "few": 3, "several": 4},
    **{word: count for count, word in enumerate(_COUNTED, 1)},
    "a": 1,
}
_CHINESE_DIGITS = {**{sign: digit for digit, sign in enumerate("一二三四五六七八九", 1)}, "两": 2}

MONTH = "|".join([*_MONTHS, "sept", *_SHORT_MONTHS])
WEEKDAY = "|".join(_WEEKDAYS)
COUNT = "|".join([r"\d{1,3}", *_COUNTS])
CHINESE_NUMBER = r"\d{1,2}|[二三]?十[一二三四五六七八九]?|[一二两三四五六七八九]"
SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}  # northern


def number(word: str) -> int:
    """The value of a `COUNT` or a `CHINESE_NUMBER`."""
    tens, ten, units = word.partition("十")
    if ten:
        return 10 * _CHINESE_DIGITS.get(tens, 1) + _CHINESE_DIGITS.get(units, 0)
    return _COUNTS.get(word) or _CHINESE_DIGITS.get(word) or int(word)


def month_number(word: str) -> int:
    """From 1, for a `MONTH` or a number."""
    return _SHORT_MONTHS.index(word[:3]) + 1 if word[:3] in _SHORT_MONTHS else number(word)


def weekday_number(word: str) -> int:
    """From 0 for Monday, for a `WEEKDAY` or the last character of a Chinese one."""
    return _WEEKDAYS.index(word) if word in _WEEKDAYS else _CHINESE_DIGITS.get(word, 7) - 1


def period(day: date, unit: str) -> tuple[date, date]:
    """The first and last day of the day, week, month or year around `day`."""
    if unit == "week":
        monday = day - timedelta(day.weekday())
        return monday, monday + timedelta(6)
    if unit == "month":
        return day.replace(day=1), day + relativedelta(day=31)
    if unit == "year":
        return date(day.year, 1, 1), date(day.year, 12, 31)
    return day, day
