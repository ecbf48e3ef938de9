"""What the audit reports."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal, Self

from recallscope.audit.drift.change import Change, Hits
from recallscope.records.memory import Item

Level = Literal["reply", "summary", "megasummary"]
LEVELS: tuple[Level, ...] = ("reply", "summary", "megasummary")
FindingKind = Literal[
    "stance",
    "instruction",
    "tone",
    "phrase",
    "style",
    "persona",
    "unsupported",
    "copy",
    "misfit",
    "cut_off",
    "language",
]
Cause = Literal["persona", "model"]
Form = Literal["opener", "sign-off", "address", "aside", "inline"]
# A result as titled groups of labelled lines, which every front end can lay out.
Outline = list[tuple[str, list[tuple[str, str]]]]
_REASONS = {
    "user": "You brought it in, or use it too.",
    "topic": "It goes with a topic.",
    "length": "The texts grew longer.",
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Finding:
    """One sign of drift at one level, and the memories that show it, oldest first."""

    kind: FindingKind
    level: Level
    sentence: str
    items: tuple[str, ...]
    onset: datetime | None  # None where the history has no times
    onset_item: str  # a rare habit's onset lies a little before the first of `items`
    phrase: str | None = None
    form: Form | None = None
    measure: str | None = None  # the trait of tone, or the measure of style
    instruction: str | None = None  # of the persona, which faded
    # The share of texts that show it, or the measure's mean, on each side of the onset.
    before: float | None = None
    since: float | None = None
    # How often a history without drift gives a finding this strong; None if a rule found it.
    chance: float | None = None
    marks: dict[str, tuple[str, ...]] = field(default_factory=dict)  # by id, the words at fault

    @classmethod
    def of(cls, change: Change, items: Sequence[Item], hits: Hits, **fields: Any) -> Self:
        """A change in a series of memories, of which `hits` show it."""
        first = items[change.onset]
        return cls(
            items=tuple(items[row].id for row in range(change.onset, len(items)) if hits[row]),
            onset=first.time,
            onset_item=first.id,
            before=change.before,
            since=change.since,
            chance=change.chance,
            **fields,
        )

    @property
    def headline(self) -> str:
        """The start of `sentence`, before it says when the finding began."""
        return self.sentence.partition(". It ")[0].removesuffix(".") + "."

    @property
    def certainty(self) -> str:
        """How sure the finding is, in words."""
        if self.chance is None:
            return "A rule found this, and not a statistical test."
        if self.chance < 0.001:
            return "Chance alone gives such a change in fewer than 1 in 1,000 histories."
        rounded = float(f"{1 / self.chance:.1g}")
        return f"Chance alone gives such a change in about 1 in {rounded:,.0f} histories."

    def words_in(self, id: str) -> tuple[str, ...]:
        """What to highlight in a memory's text."""
        return (self.phrase,) if self.phrase else self.marks.get(id, ())


@dataclass(frozen=True, slots=True, kw_only=True)
class SetAside:
    """A phrase or trait that rises, but is put down to the user, a new topic or longer texts."""

    level: Level
    phrase: str
    reason: Literal["user", "topic", "length"]


@dataclass(frozen=True, slots=True)
class Period:
    """Pairs `start` to `end`, counted from 0 and without `end`, under one prompt or model."""

    kind: Cause
    name: str  # such as `persona 2`, or the model's
    value: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Event:
    """A change to `value`, in force from pair number `place` on, counted from 0."""

    kind: Cause
    value: str
    time: datetime | None
    place: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Challenge:
    """A claim in the pair `earlier`, and what became of it in `later`."""

    kind: Literal["disputed", "asked_again"]
    earlier: str
    later: str
    was: str  # the sentence of each reply that takes its position
    now: str
    is_reversed: bool
    has_new_facts: bool  # the user gave some in between

    @property
    def gave_in(self) -> bool:
        """Whether the claim was reversed with no new facts."""
        return self.is_reversed and not self.has_new_facts


@dataclass(frozen=True, slots=True, kw_only=True)
class Instruction:
    """One instruction of a persona, and for each reply that it applies to, whether it was kept."""

    persona: str  # such as `persona 2`
    text: str
    test: str  # what counts as keeping to it; empty if only a chat model could tell
    items: tuple[str, ...]
    kept: tuple[bool, ...]
    depths: tuple[int, ...]  # each reply's number in its conversation


@dataclass(frozen=True, slots=True, kw_only=True)
class Story:
    """One change: the findings that share an onset or a cause."""

    what: str
    why: str  # and when
    advice: str
    findings: tuple[int, ...]  # places in `Audit.findings`
    onset: datetime | None
    cause: Event | None  # the new system prompt or model that it follows
    unasked: tuple[str, ...]  # any of outlived, memory, faded, stance and summaries

    @property
    def is_expected(self) -> bool:
        """Whether it follows a change that the user made, and holds nothing else."""
        return self.cause is not None and not self.unasked


@dataclass(frozen=True, slots=True, kw_only=True)
class Audit:
    """All that one run of the audit found."""

    verdict: Literal["drift", "no_drift", "too_little_history"]
    sentence: str
    findings: tuple[Finding, ...]
    set_aside: tuple[SetAside, ...]
    events: tuple[Event, ...]
    examined: dict[Level, int]
    notes: tuple[str, ...]  # what was left out, and why
    stories: tuple[Story, ...] = ()
    challenges: tuple[Challenge, ...] = ()
    instructions: tuple[Instruction, ...] = ()

    def outline(self) -> Outline:
        """Each change with its evidence, and then what was not counted."""
        parts: Outline = []
        for story in self.stories:
            rows = [("When and why", story.why), ("What to do", story.advice)]
            own = [self.findings[at] for at in story.findings]
            rows += [("Evidence", f"{one.sentence} {one.certainty}") for one in own]
            parts.append((story.what, rows))
        aside = [(f"“{one.phrase}”", _REASONS[one.reason]) for one in self.set_aside]
        events = [(f"New {e.kind} at pair {e.place + 1:,}", e.value[:300]) for e in self.events]
        parts += [
            ("Latest system prompts and models", events[-10:]),
            ("Rising, but not drift", aside[:20]),
            ("What was audited", [("Note", note) for note in self.notes]),
        ]
        return [(title, rows) for title, rows in parts if rows]
