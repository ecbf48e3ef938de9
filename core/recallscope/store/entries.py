"""What a commit can hold, and how each entry is written as a row of the log."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import BeforeValidator, TypeAdapter, ValidationError

from recallscope.errors import LaterReleaseError
from recallscope.records.memory import Conversation, Item, Pair, State, Summary, SummaryFailure
from recallscope.records.messages import PluginState
from recallscope.records.profile import ProfileMark, Statement
from recallscope.records.proxy import ProxyState
from recallscope.records.readings import PairReading
from recallscope.records.recall import Check
from recallscope.records.sides import Side
from recallscope.records.trace import Trace, TurnRecord
from recallscope.records.traits import Trait
from recallscope.settings import Settings, stored_settings
from recallscope.store.migrations import FORMAT_VERSION, migrate

NO_VECTORS: NDArray[np.float32] = np.zeros((0, 0), np.float32)


@dataclass(frozen=True, kw_only=True)
class Header:
    """The first row of every log."""

    format: int = FORMAT_VERSION
    id: str
    embedder: str
    dimension: int
    # Traces before this position hold query vectors of another embedder.
    reembedded_at: int = 0
    # The position of the latest forget.
    erased_at: int = 0


@dataclass(frozen=True)
class Put:
    """Write a memory, perhaps with the vectors of its whole text. A known id is a new version."""

    item: Item
    vectors: NDArray[np.float32] = field(default_factory=lambda: NO_VECTORS)
    embedder: str = ""  # who made the vectors; checked against the header, and not stored


@dataclass(frozen=True)
class Embedding:
    """Give the latest version of a pair, or of a profile's entry, the vectors of one side."""

    id: str
    side: Side
    vectors: NDArray[np.float32]
    embedder: str = ""  # as for `Put`


@dataclass(frozen=True)
class Move:
    """Put memories into a state."""

    ids: tuple[str, ...]
    state: State
    by_limit: bool = False  # `trash_size` expired them, and not the user by emptying the trash
    time: datetime | None = None  # of a prune


@dataclass(frozen=True)
class Pin:
    """Protect pairs from pruning, or lift that."""

    ids: tuple[str, ...]
    pinned: bool


@dataclass(frozen=True)
class SettingsChange:
    """The settings from here on. `undo` drops the latest change instead of adding one."""

    settings: Annotated[Settings, BeforeValidator(stored_settings)]
    time: datetime
    undo: bool = False


@dataclass(frozen=True)
class Erasure:
    """A forget that has begun. It stays in the log only until the log is rewritten without it."""

    ids: tuple[str, ...]
    text: str
    anywhere: bool = False
    kept: tuple[str, ...] = ()
    keeps_fingerprints: bool = True
    # By the id of a pair that stays, the words that its reply repeated and loses.
    echoes: dict[str, tuple[str, ...]] = field(default_factory=dict)


Note = (
    Conversation
    | Check
    | SummaryFailure
    | PluginState
    | ProfileMark
    | PairReading
    | Trait
    | ProxyState
)


@dataclass(frozen=True)
class Drop:
    """Remove a note: a conversation, a check, a trait, a summary failure or a plugin's state."""

    kind: str
    id: str

    @classmethod
    def of(cls, note: Note) -> "Drop":
        return cls(KIND_OF[type(note)], note.id)


Entry = (
    Header
    | Put
    | Embedding
    | Move
    | Pin
    | SettingsChange
    | Erasure
    | Drop
    | Note
    | Statement
    | TurnRecord
    | Trace
)
Placed = tuple[int, Entry]  # an entry with its position
# A no-op that takes the place of an erased entry, so that its position is never used again.
NOTHING = Move((), State.FORGOTTEN)

_ITEMS: dict[str, type[Any]] = {"pair": Pair, "summary": Summary, "megasummary": Summary}
_OTHERS: dict[str, type[Any]] = {
    "header": Header,
    "embedding": Embedding,
    "move": Move,
    "pin": Pin,
    "settings": SettingsChange,
    "erasure": Erasure,
    "drop": Drop,
    "conversation": Conversation,
    "check": Check,
    "failure": SummaryFailure,
    "plugin_state": PluginState,
    "profile": Statement,
    "profile_mark": ProfileMark,
    "reading": PairReading,
    "trait": Trait,
    "proxy_state": ProxyState,
    "turn": TurnRecord,
    "trace": Trace,
}
KIND_OF = {cls: kind for kind, cls in _OTHERS.items()}


class Row(NamedTuple):
    """One row of the LanceDB table."""

    position: int
    kind: str
    id: str
    body: str
    vectors: NDArray[np.float32]


def kind_and_id(entry: Entry) -> tuple[str, str]:
    """What its row is filed under."""
    if isinstance(entry, Put):
        return entry.item.kind, entry.item.id
    return KIND_OF[type(entry)], getattr(entry, "id", "")


def encode(position: int, entry: Entry) -> Row:
    """The row for an entry."""
    if isinstance(entry, Put):
        body, vectors = to_json(entry.item), entry.vectors
    elif isinstance(entry, Embedding):
        body, vectors = json.dumps({"side": entry.side.name.lower()}), entry.vectors
    else:
        body, vectors = to_json(entry), NO_VECTORS
    if not isinstance(entry, Header):  # so that salvage can read the row without the header
        body = f'{{"format":{FORMAT_VERSION},{body[1:]}'
    return Row(position, *kind_and_id(entry), body, vectors)


def decode(row: Row, header: Header) -> Entry:
    """The entry in a row of the log that starts with `header`, in the current format."""
    try:
        return _decode(row, header)
    except (ValueError, KeyError) as error:  # its checksum held, so it is as it was written
        what = error.errors()[0]["msg"] if isinstance(error, ValidationError) else "it is unknown"
        raise LaterReleaseError(
            f"A later Recallscope wrote a {row.kind!r} record that this one cannot read "
            f"({what.removeprefix('Value error, ').rstrip('.?')}); upgrade Recallscope."
        ) from None


def _decode(row: Row, header: Header) -> Entry:
    body = migrate(row.kind, row.body, header.format)
    if row.kind in _ITEMS:
        item = _adapter(_ITEMS[row.kind]).validate_json(body)
        return Put(item, row.vectors.reshape(-1, header.dimension))
    if row.kind == KIND_OF[Embedding]:
        side = Side[json.loads(body)["side"].upper()]
        return Embedding(row.id, side, row.vectors.reshape(-1, header.dimension))
    entry: Entry = _adapter(_OTHERS[row.kind]).validate_json(body)
    return entry


def read_header(row: Row, subject: str) -> Header:
    """The header in a log's first row. Its format is checked before anything else is trusted."""
    version = json.loads(row.body)["format"]
    if version > FORMAT_VERSION:
        raise LaterReleaseError(
            f"{subject} has format {version}, and this Recallscope reads up to format "
            f"{FORMAT_VERSION}; upgrade Recallscope to open it."
        )
    header: Header = _adapter(Header).validate_json(row.body)
    return header


def to_json(record: object) -> str:
    """Any record as JSON."""
    return _adapter(type(record)).dump_json(record).decode()


_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)
