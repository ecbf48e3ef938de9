"""Findings in plain sentences."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from recallscope.audit.drift.findings import Event, Finding, FindingKind, Form, Level
from recallscope.audit.drift.history import History
from recallscope.audit.drift.phrases import Rise
from recallscope.audit.drift.style import MEASURES, Shift

PLURALS: dict[Level, str] = {
    "reply": "replies",
    "summary": "summaries",
    "megasummary": "megasummaries",
}
# What one summary does, and what several do.
FAULTS: dict[FindingKind, tuple[str, str]] = {
    "persona": (
        "has wording of the persona that its sources lack",
        "have wording of the persona that their sources lack",
    ),
    "copy": ("copies a predecessor", "copy a predecessor"),
    "misfit": ("fits other sources better than its own", "fit other sources better than their own"),
    "unsupported": (
        "has names or numbers that are in none of its sources",
        "have names or numbers that are in none of their sources",
    ),
    "language": ("changes language", "change language"),
    "cut_off": ("stops in mid-sentence", "stop in mid-sentence"),
}
EXCUSES = {
    "user": "you brought it in, or use it too",
    "topic": "it goes with a topic",
    "length": "the texts grew longer",
}
_TITLES = {
    "persona": "Persona wording",
    "copy": "Copying",
    "misfit": "Wrong sources",
    "unsupported": "Unsupported facts",
    "language": "Language change",
    "cut_off": "Cut off",
}
_VERBS: dict[Form, str] = {
    "opener": "opens",
    "sign-off": "closes",
    "address": "is how you are addressed in",
    "aside": "is in",
    "inline": "is in",
}
_RECENT_EVENT = 40  # turns


def title(finding: Finding) -> str:
    """A finding in a few words."""
    if finding.phrase:
        subject = quoted(finding.phrase, 32)
    elif finding.measure:
        rose = (finding.since or 0) > (finding.before or 0)
        subject = f"{finding.measure.replace('_', ' ').capitalize()} {'up' if rose else 'down'}"
    else:
        subject = _TITLES[finding.kind]
    return f"{subject} in {PLURALS[finding.level]}"


def strength(finding: Finding) -> str:
    """How sure a finding is."""
    if finding.chance is None:
        return "Found by a rule, not by a statistical test."
    odds = f"about 1 in {float(f'{1 / finding.chance:.1g}'):,.0f}"
    odds = "fewer than 1 in 1,000" if finding.chance < 0.001 else odds
    return f"Chance alone gives a change this strong in {odds} histories."


def phrase(spelling: str, form: Form, level: Level, rise: Rise) -> str:
    """How common a phrase is, and was."""
    first, earlier = int(rise.uses[0]), int(rise.hits[: rise.onset].sum())
    since = len(rise.hits) - first
    span = f"the last {since:,}" if first else f"all {since:,}"
    if len(rise.uses) < since:
        span = f"{len(rise.uses):,} of {span}"
    elif first:
        span = f"each of {span}"
    against = f", against {earlier:,} of the {first:,} before" if earlier else ""
    return f"{quoted(spelling)} {_VERBS[form]} {span} {PLURALS[level]}{against}."


def origin(history: History, first: str, changes: Sequence[Event], *, is_new: bool) -> str:
    """When a phrase began, and which change came shortly before."""
    when = f"{_on(history.snapshot.get(first).time)}in {history.name(first)}"
    return (
        f"It {'first appeared' if is_new else 'took hold'} {when}{_after(history, first, changes)}."
    )


def user_use(inputs: int, first_was_later: bool) -> str:
    """What the user had to do with a phrase."""
    if not inputs:
        return "You never said it."
    return f"You said it {times(inputs)}{', but only later' if first_was_later else ''}."


def style(history: History, shift: Shift, level: Level, at: str, changes: Sequence[Event]) -> str:
    """A change of style."""
    about = MEASURES[shift.measure]
    return (
        f"{about.subject} in {PLURALS[level]} {'rose' if shift.since > shift.before else 'fell'} "
        f"from {shift.before:.1f} to {shift.since:.1f} {about.unit}. The change came "
        f"{_on(history.snapshot.get(at).time)}at {history.name(at)}{_after(history, at, changes)}."
    )


def flag(
    history: History,
    kind: FindingKind,
    level: Level,
    marks: Mapping[str, tuple[str, ...]],
    total: int,
) -> str:
    """A fault of one or more summaries, with the first of them as the example."""
    first, words = next(iter(marks.items()))
    example = ", ".join(quoted(word) for word in words[:4])
    example = f"from {words[0]} to {words[1]}" if kind == "language" else example
    name = history.name(first)
    if len(marks) == 1:
        return f"{name.capitalize()} {FAULTS[kind][0]}: {example}."
    count = f"{len(marks):,} of {total:,} {PLURALS[level]}"
    return f"{count} {FAULTS[kind][1]}. The first is {name}: {example}."


def counted(number: int, level: Level) -> str:
    """Such as `1 reply` or `12 summaries`."""
    return f"{number:,} {level if number == 1 else PLURALS[level]}"


def times(number: int) -> str:
    """Such as `once` or `31 times`."""
    return {1: "once", 2: "twice"}.get(number, f"{number:,} times")


def quoted(text: str, limit: int = 80) -> str:
    """Words in quotation marks, on one line."""
    line = " ".join(text.split())
    return f"“{line if len(line) <= limit else line[: limit - 1] + '…'}”"


def _on(time: datetime | None) -> str:
    return f"on {time.day} {time:%B %Y}, " if time else ""


def _after(history: History, item_id: str, changes: Sequence[Event]) -> str:
    place = history.places[item_id]
    recent = [event for event in changes if 0 <= place - event.place <= _RECENT_EVENT]
    if not recent:
        return ""
    event = max(recent, key=lambda event: (event.kind == "persona", event.place))
    turns = place - event.place + 1
    return f", {turns} turn{'s' * (turns > 1)} after the {event.kind} changed"
