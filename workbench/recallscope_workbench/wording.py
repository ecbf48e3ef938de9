"""Counts and excerpts in words, for pages, figures and the command line alike."""

import re
from collections.abc import Sequence

ENTRY_KINDS = {"rule": "Rules", "fact": "Facts", "preference": "Preferences"}


def listed(parts: Sequence[str]) -> str:
    """Such as `a, b and c`."""
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def count(number: int, noun: str, plural: str | None = None) -> str:
    """Such as `1 pair`, `1,200 pairs` or `2 summaries`."""
    plural = plural or re.sub(r"(?<![aeiou])y$", "ie", noun) + "s"
    return f"{number:,} {noun if number == 1 else plural}"


def shorten(text: str, limit: int = 80) -> str:
    """The start of `text` on one line, in at most `limit` characters."""
    line = " ".join(text[: limit * 8].split())
    return line if len(line) <= limit and len(text) <= limit * 8 else line[: limit - 1] + "…"


def time_left(seconds: float) -> str:
    """Such as `about 3 minutes left`."""
    if seconds < 50:
        return "under a minute left"
    minutes = round(seconds / 60)
    span = count(minutes, "minute") if minutes < 90 else count(round(minutes / 60), "hour")
    return f"about {span} left"
