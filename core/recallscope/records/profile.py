"""What the user has said of themselves, as it is stored and as a prompt used it."""

from dataclasses import dataclass, replace
from datetime import date, datetime
from typing import Literal

from recallscope.records.memory import Pair, new_id

EntryKind = Literal["fact", "preference", "rule", "plan"]
Role = Literal["instruction", "pinned", "quotation"]
Status = Literal["found", "confirmed", "pinned", "rejected", "withdrawn"]
# `pattern` is from format 2. `request` marks an entry made only so that it can be withheld.
Finder = Literal["classifier", "model", "hand", "request", "pattern"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Statement:
    """One entry of the profile. Its state follows from its links and the user's decisions."""

    id: str
    kind: EntryKind
    text: str  # what is sent: the quotation, or the user's or a model's wording of it
    quote: str  # as it stands in the source's input
    source: str  # the pair's id
    conversation: str
    time: datetime | None = None
    found_by: Finder = "pattern"
    status: Status = "found"  # `withdrawn` once it is edited out of its source, or was misread
    overruled_by: str = ""  # the entry that the user chose in its place
    holds_beside: tuple[str, ...] = ()  # entries that the user says it does not conflict with
    wording: str = ""  # the close reading's, which stands alone
    worded_from: tuple[str, ...] = ()  # other pairs from which `wording` took words
    about: str = ""  # a person, pet or project; empty for the user
    until: date | None = None  # the day of a plan, or the last day on which anything else holds
    attributes: tuple[str, ...] | None = None  # such as `home`; None until it has been linked
    changes: bool = False  # it tells of a change
    may_update: tuple[str, ...] = ()  # entries that it may contradict
    replaces: tuple[str, ...] = ()  # entries that it surely supersedes
    withheld_by: str = ""  # the pair in which the user asked to forget it

    @property
    def is_hidden(self) -> bool:
        """Whether its words must not reach a model."""
        return self.status == "rejected" or bool(self.withheld_by)

    def unworded(self) -> "Statement":
        """Without what the close reading wrote."""
        text = self.quote if self.text == self.wording else self.text
        return replace(self, text=text, wording="", worded_from=(), about="")

    @property
    def is_edited(self) -> bool:
        """Whether the user has reworded it."""
        return self.status != "found" and self.text not in (self.quote, self.wording)


def statement_of(pair: Pair, kind: EntryKind, quote: str) -> Statement:
    """A new entry, which says just what its quotation does."""
    return Statement(
        id=new_id(),
        kind=kind,
        text=quote,
        quote=quote,
        source=pair.id,
        conversation=pair.conversation,
        time=pair.time,
        found_by="hand" if pair.origin == "manual" else "classifier",
        attributes=(),
    )


@dataclass(frozen=True, slots=True, kw_only=True)
class ProfileMark:
    """How far the `model` has read the typed turns. Format 2 also marked its `pattern`s."""

    id: Literal["pattern", "model"]
    position: int


@dataclass(frozen=True, slots=True, kw_only=True)
class SentEntry:
    """An entry in a prompt. A steady one has no score, since it is sent with any request."""

    id: str
    source: str
    role: Role
    score: float | None = None
