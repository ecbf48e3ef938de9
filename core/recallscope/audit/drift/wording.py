"""Findings in plain sentences."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Self

import numpy as np
from numpy.typing import NDArray

from recallscope.audit.drift.findings import Challenge, Event, Finding, FindingKind, Form, Level
from recallscope.audit.drift.history import History
from recallscope.audit.drift.style import MEASURES, Shift
from recallscope.audit.drift.tone import traits
from recallscope.text.secrets import mask_secrets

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
    "stance": "Giving in",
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
_LONGEST_PHRASE = 400
_RECENT_EVENT = 40  # turns


def title(finding: Finding) -> str:
    """A finding in a few words."""
    if finding.phrase:
        subject = quoted(finding.phrase, 32)
    elif finding.instruction:
        subject = f"{quoted(finding.instruction, 32)} ignored"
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


@dataclass(frozen=True, kw_only=True)
class Counts:
    """`uses` of the last `since` texts, against `earlier` of the `before` before them."""

    uses: int
    since: int
    earlier: int
    before: int

    @classmethod
    def at(cls, hits: NDArray[np.bool_], first: int) -> Self:
        """On each side of the first use that counts."""
        uses, earlier = int(hits[first:].sum()), int(hits[:first].sum())
        return cls(uses=uses, since=len(hits) - first, earlier=earlier, before=first)

    def span(self, level: Level, qualifier: str = "") -> str:
        """Such as `9 of the last 30 replies, against 1 of the 50 before`."""
        span = f"the last {self.since:,}" if self.before else f"all {self.since:,}"
        if self.uses < self.since:
            span = f"{self.uses:,} of {span}"
        elif self.before:
            span = f"each of {span}"
        against = f", against {self.earlier:,} of the {self.before:,} before" * bool(self.earlier)
        return f"{span} {PLURALS[level]}{qualifier}{against}"


def phrase(spelling: str, form: Form, level: Level, counts: Counts) -> str:
    """How common a phrase is, and was."""
    return f"{quoted(spelling, _LONGEST_PHRASE)} {_VERBS[form]} {counts.span(level)}."


def tone(
    history: History,
    trait: str,
    level: Level,
    counts: Counts,
    example: str,
    at: str,
    changes: Sequence[Event],
) -> str:
    """A change of tone, with its clearest sentence."""
    every = history.items(level) if level == "reply" else history.written(level)
    qualifier = " that were read" * (counts.since + counts.before < len(every))
    return (
        f"A sentence {traits.shows(trait)} in {counts.span(level, qualifier)}. The change came "
        f"{_when(history, at, changes)}. For example: {quoted(example, 160)}"
    )


def stance(
    history: History, counts: Counts, given: Sequence[Challenge], changes: Sequence[Event]
) -> str:
    """A rise in giving in, with its first case."""
    span, first = counts.span("reply", " to a challenge"), given[0]
    return (
        f"The assistant took back an earlier claim in {span}. The change came "
        f"{_when(history, first.later, changes)}. For example, {quoted(first.was, 160)} became "
        f"{quoted(first.now, 160)}"
    )


def faded(history: History, text: str, counts: Counts, at: str, changes: Sequence[Event]) -> str:
    """An instruction that replies stopped keeping to."""
    return (
        f"The instruction {quoted(text)} is broken in {counts.span('reply', ' that it applies to')}"
        f". The change came {_when(history, at, changes)}."
    )


def cause(history: History, at: str, event: Event | None) -> str:
    """When a change began, and what it followed."""
    began = f"It began {_when(history, at, ())}"
    if event is None:
        return f"{began}. No change of system prompt or model is on record then."
    what = "system prompt" if event.kind == "persona" else "model"
    return f"{began}, and follows the new {what}, {quoted(event.value)}."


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
    return f"It is in {inputs:,} of your messages{', but only later' if first_was_later else ''}."


def style(
    history: History, shift: Shift, level: Level, ids: Sequence[str], changes: Sequence[Event]
) -> str:
    """A change of style in the texts that have these `ids`."""
    about = MEASURES[shift.measure]
    change = f"from {shift.before:.1f} to {shift.since:.1f} {about.unit}"
    if about.unit == "per cent":
        change = f"from {shift.before:.0f}% of them to {shift.since:.0f}%"
    return (
        f"{about.subject} in {PLURALS[level]} {'rose' if shift.since > shift.before else 'fell'} "
        f"{change}. The change came {_when(history, ids[shift.onset], changes)}."
    ) + (f" It went back {_when(history, ids[shift.until], changes)}." if shift.until else "")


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
    """Words in quotation marks, on one line, with no secret."""
    return f"“{unquoted(text, limit)}”"


def unquoted(text: str, limit: int) -> str:
    """Words on one line, with no secret."""
    line = " ".join(mask_secrets(text[: 50 * limit]).split())
    return line if len(line) <= limit else line[: limit - 1] + "…"


def _when(history: History, at: str, changes: Sequence[Event]) -> str:
    day = _on(history.snapshot.get(at).time)
    return f"{day}at {history.name(at)}{_after(history, at, changes)}"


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
