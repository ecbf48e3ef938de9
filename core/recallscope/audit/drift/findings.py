"""What the audit reports."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

Level = Literal["reply", "summary", "megasummary"]
LEVELS: tuple[Level, ...] = ("reply", "summary", "megasummary")
FindingKind = Literal[
    "tone", "phrase", "style", "persona", "unsupported", "copy", "misfit", "cut_off", "language"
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
    before: float | None = (
        None  # the share of texts with the phrase or trait, or the measure's mean
    )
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
class Audit:
    """All that one run of the audit found."""

    verdict: Literal["drift", "no_drift", "too_little_history"]
    sentence: str
    findings: tuple[Finding, ...]
    set_aside: tuple[SetAside, ...]
    events: tuple[Event, ...]
    examined: dict[Level, int]
    notes: tuple[str, ...]  # what was left out, and why
