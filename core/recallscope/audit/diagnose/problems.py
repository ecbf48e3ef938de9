"""What a diagnosis reports."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

ProblemKind = Literal[
    "secret",
    "trash_limit",
    "missed",
    "ignored",
    "forgot",
    "superseded",
    "contradicted",
    "corrected",
    "asked_again",
    "failed_summary",
    "drift",
    "wins_everything",
    "wasted_prompt",
]  # the worst first


@dataclass(frozen=True, slots=True, kw_only=True)
class Problem:
    """One cause, with every turn that it harmed."""

    kind: ProblemKind
    sentence: str
    turn: str | None = None  # the latest of `turns`
    turns: tuple[str, ...] = ()
    imported: str | None = None  # in place of a turn, the id of the imported pair
    memory: str | None = None  # the id of the memory that is the evidence
    would_send: bool | None = None  # for an imported pair, whether recall would have sent that
    doubt: str = ""  # why it may be no problem after all
    remedy: str = ""
    changes: dict[str, Any] = field(default_factory=dict)  # of settings, if they are the remedy


@dataclass(frozen=True, slots=True, kw_only=True)
class Vitals:
    """How recall went in one turn."""

    turn: str
    number: int  # counted from 1
    time: datetime
    best_score: float | None
    tokens: dict[str, int]  # by section
    first_word: float | None  # seconds


@dataclass(frozen=True, slots=True, kw_only=True)
class TriedInput:
    """What recall would have sent for an imported input, from memory as it stood then."""

    pair: str
    sent: tuple[str, ...]  # ids of memories
    entries: int  # of the profile


@dataclass(frozen=True, slots=True, kw_only=True)
class Diagnosis:
    """The problems, worst first, and the turns that were examined. Iterating gives the problems."""

    sentence: str
    problems: tuple[Problem, ...]
    turns: tuple[Vitals, ...]
    imports: int = 0  # imported exchanges that were examined
    tried: tuple[TriedInput, ...] = ()  # a sample of those
    notes: tuple[str, ...] = ()

    def __iter__(self) -> Iterator[Problem]:
        return iter(self.problems)

    def __len__(self) -> int:
        return len(self.problems)

    def __getitem__(self, at: int) -> Problem:
        return self.problems[at]


@dataclass(frozen=True, slots=True)
class Sighting:
    """A problem in one turn. Those with the same `cause` are named once."""

    problem: Problem
    cause: object
