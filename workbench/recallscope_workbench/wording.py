"""Counts, excerpts and results in words, shared by the pages, the notebook and the command line."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from recallscope.models.tokens import message_tokens
from recallscope.records.recall import Search
from recallscope.records.trace import Trace
from recallscope.text.plural import counted

if TYPE_CHECKING:
    from recallscope import ReadingEstimate

ENTRY_KINDS = {"rule": "Rules", "fact": "Facts", "preference": "Preferences", "plan": "Plans"}
SENTENCE_KINDS = {
    "fact": "a fact",
    "preference": "a preference",
    "rule": "a standing rule",
    "plan": "a plan",
    "question": "a question or a request",
    "chat": "small talk or a reaction",
    "passing": "something of the moment",
    "detail": "a detail that needs its conversation",
    "joke": "a joke or a figure of speech",
    "supposed": "something imagined",
    "quoted": "somebody else's words",
    "about_wording": "a sign of an exercise or of pasted text",
    "pretend": "the start of a role-play",
    "real_again": "the end of a role-play",
    "for_now": "a limit to the task in hand",
    "forget": "a request to forget",
    "drop": "a request to drop a subject",
}
BARRED = {
    "pretend": "a role-play was under way",
    "about_wording": "the message seems to be an exercise or pasted text",
    "for_now": "it is meant for one task",
    "leans": "it cannot be understood without an earlier message",
    "long": "it is too long to quote",
    "secret": "it holds a password or a key",
}
VERDICTS = {
    "real life": "took it to be about your life",
    "question": "took it for a question",
    "chat": "took it for small talk",
    "joke": "took it for a joke",
    "pretend": "took it for role-play",
    "exercise": "took it for an exercise",
    "pasted": "took it for somebody else's words",
}


def listed(parts: Sequence[str]) -> str:
    """Such as `a, b and c`."""
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def shorten(text: str, limit: int = 80) -> str:
    """The start of `text` on one line, in at most `limit` characters."""
    line = " ".join(text[: limit * 8].split())
    return line if len(line) <= limit and len(text) <= limit * 8 else line[: limit - 1] + "…"


def time_left(seconds: float) -> str:
    """Such as `about 3 minutes left`."""
    if seconds < 50:
        return "under a minute left"
    return f"about {duration(seconds)} left"


def reading_time(estimate: "ReadingEstimate") -> str:
    """What a close reading of the imports would take."""
    pairs = f"{counted(estimate.pairs, 'imported pair')} may state something"
    if estimate.seconds is None:
        return f"{pairs}. The time is known once the model has read one."
    return f"{pairs}, which would take about {duration(estimate.seconds)}."


def duration(seconds: float) -> str:
    """In whole minutes or hours."""
    minutes = max(round(seconds / 60), 1)
    return counted(minutes, "minute") if minutes < 90 else counted(round(minutes / 60), "hour")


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
    if reading.kind == "forget":
        return "It was read as a request to forget something, so nothing was recalled."
    kind = _KINDS.get(reading.kind, reading.kind)
    needs = f", to which your {' and '.join(reading.needs)} entries apply" if reading.needs else ""
    words = f"It was read as {kind} ({reading.confidence:.0%} sure){needs}."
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


def notices(trace: Trace) -> list[str]:
    """What went wrong in a turn, or was lost. An untidy but usable expansion is neither."""
    has_expansion = any(query.kind == "expansion" for query in trace.search.queries)
    found = [f.reason for f in trace.fallbacks if not (f.stage == "expansion" and has_expansion)]
    if left_out := [part for part in trace.prompt.left_out if part.section != "history"]:
        sections = ", ".join(dict.fromkeys(part.section for part in left_out))
        tokens = counted(sum(part.tokens for part in left_out), "token")
        found.append(f"{tokens} did not fit in the prompt ({sections}); the trace lists them.")
    return [*found, trace.pruning_note] if trace.pruned else found
