"""What the user has said of themselves, as it is stored and as a prompt used it."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

EntryKind = Literal["fact", "preference", "rule"]
Role = Literal["instruction", "pinned", "quotation"]
Status = Literal["found", "confirmed", "pinned", "rejected", "withdrawn"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Statement:
    """One entry of the profile. Whether a later one supersedes it is worked out, and not stored."""

    id: str
    kind: EntryKind
    text: str  # what is sent: the quotation, or the user's or a model's wording of it
    quote: str  # as it stands in the source's input
    source: str  # the pair's id
    conversation: str
    time: datetime | None = None
    found_by: Literal["pattern", "model", "hand"] = "pattern"
    status: Status = "found"  # `withdrawn` once the quotation is edited out of its source
    overruled_by: str = ""  # the entry that the user chose in its place
    holds_beside: tuple[str, ...] = ()  # entries that the user says it does not conflict with


@dataclass(frozen=True, slots=True, kw_only=True)
class ProfileMark:
    """How far the pairs have been read for entries: by `pattern`, or by `model`."""

    id: Literal["pattern", "model"]
    position: int


@dataclass(frozen=True, slots=True, kw_only=True)
class SentEntry:
    """An entry in a prompt. A steady one has no score, since it is sent with any request."""

    id: str
    source: str
    role: Role
    score: float | None = None
