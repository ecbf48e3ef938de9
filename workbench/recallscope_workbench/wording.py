"""Counts and excerpts in words, for pages, figures and the command line alike."""

import re
from collections.abc import Sequence

from recallscope.models.tokens import message_tokens
from recallscope.records.recall import Search
from recallscope.records.trace import Trace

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


_KINDS = {
    "small_talk": "small talk",
    "task": "a task that stands by itself",
    "personal": "something about your own affairs",
    "advice": "a request for advice",
    "fact": "a question about your past",
    "list": "a request for a list or a total",
    "overview": "a request for an overview",
    "resume": "a request to go on from last time",
    "profile": "a question about you",
}


def judging(search: Search) -> str:
    """What an input was taken to want, and what the judge made of the pool."""
    if not (reading := search.reading):
        return ""
    words = (
        f"It was read as {_KINDS.get(reading.kind, reading.kind)} ({reading.confidence:.0%} sure)"
    )
    words += (
        f", to which your {' and '.join(reading.needs)} entries apply." if reading.needs else "."
    )
    if search.bar is None:
        return f"{words} The drawn pairs were sent whatever their relevance."
    rated = sum(one.rating is not None for one in search.candidates)
    relevant = sum(one.relevant for one in search.candidates)
    return (
        f"{words} Relevance was rated by {search.rater}. A pair needed {search.bar:.1f}, and "
        f"it found {relevant:,} relevant among the {rated:,} that it read."
    )


def promptness(trace: Trace) -> list[str]:
    """The wait for the first word, and how much of the prompt a server could reuse."""
    parts = [] if trace.first_word is None else [f"first word in {trace.first_word:.1f} s"]
    if trace.unchanged_tokens is not None:
        total = message_tokens(trace.prompt.messages)
        parts.append(f"{min(trace.unchanged_tokens / max(total, 1), 1):.0%} of the prompt reused")
    return parts
