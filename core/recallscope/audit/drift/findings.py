"""What the audit reports."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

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
Form = Literal["opener", "sign-off", "address", "aside", "inline"]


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

    def words_in(self, id: str) -> tuple[str, ...]:
        """What to highlight in a memory's text."""
        return (self.phrase,) if self.phrase else self.marks.get(id, ())


@dataclass(frozen=True, slots=True, kw_only=True)
class SetAside:
    """A phrase or trait that rises, but is put down to the user, a new topic or longer texts."""

    level: Level
    phrase: str
    reason: Literal["user", "topic", "length"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Event:
    """A change to `value`, in force from pair number `place` on, counted from 0."""

    kind: Literal["persona", "model", "preset"]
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
    unasked: tuple[str, ...]  # of outlived, memory, faded, stance and summaries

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
