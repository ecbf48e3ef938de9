"""What a file holds, as the first pass of an import leaves it."""

from collections import Counter
from dataclasses import dataclass, field

from recallscope.formats.drafts import PairDraft, Skip, SummaryDraft, Unit
from recallscope.records.profile import Statement


@dataclass
class Tally:
    """How many things were left out for each reason, and where the first of them lies."""

    counts: Counter[tuple[Unit, str]] = field(default_factory=Counter)
    places: dict[tuple[Unit, str], str] = field(default_factory=dict)

    def add(self, skip: Skip, place: str) -> None:
        if skip.count:
            self.counts[skip.unit, skip.reason] += skip.count
            self.places.setdefault((skip.unit, skip.reason), place)


@dataclass
class History:
    """What a file holds, whatever any store already has. Only the text to be kept is in memory."""

    name: str
    formats: list[str] = field(default_factory=list)
    pairs: list[PairDraft] = field(default_factory=list)
    summaries: list[SummaryDraft] = field(default_factory=list)
    statements: list[Statement] = field(default_factory=list)
    skips: Tally = field(default_factory=Tally)
    notes: list[str] = field(default_factory=list)
    encodings: list[str] = field(default_factory=list)

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)
