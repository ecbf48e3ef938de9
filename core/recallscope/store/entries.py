"""What a commit can hold, and how each entry is written as a row of the log."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter

from recallscope.errors import StoreError
from recallscope.records.memory import Conversation, Item, Pair, State, Summary, SummaryFailure
from recallscope.records.messages import PluginState
from recallscope.records.recall import Check
from recallscope.records.trace import Trace, TurnRecord
from recallscope.settings import Settings

FORMAT_VERSION = 1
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
    """Write a memory with its chunk vectors. A known id makes a new version in the same state."""

    item: Item
    vectors: NDArray[np.float32] = field(default_factory=lambda: NO_VECTORS)
    embedder: str = ""  # who made the vectors; checked against the header, and not stored


@dataclass(frozen=True)
class Move:
    """Put memories into a state."""

    ids: tuple[str, ...]
    state: State


@dataclass(frozen=True)
class Pin:
    """Protect pairs from pruning, or lift that."""

    ids: tuple[str, ...]
    pinned: bool


@dataclass(frozen=True)
class SettingsChange:
    """The settings from here on. `undo` drops the latest change instead of adding one."""

    settings: Settings
    time: datetime
    undo: bool = False


@dataclass(frozen=True)
class Erasure:
    """A forget that has begun. It stays in the log only until the log is rewritten without it."""

    ids: tuple[str, ...]
    text: str


Note = Conversation | Check | SummaryFailure | PluginState


@dataclass(frozen=True)
class Drop:
    """Remove a note: a conversation, a check, a summary failure or a plugin's state."""

    kind: str
    id: str

    @classmethod
    def of(cls, note: Note) -> "Drop":
        return cls(KIND_OF[type(note)], note.id)


Entry = Header | Put | Move | Pin | SettingsChange | Erasure | Drop | Note | TurnRecord | Trace

_ITEMS: dict[str, type[Any]] = {"pair": Pair, "summary": Summary, "megasummary": Summary}
_OTHERS: dict[str, type[Any]] = {
    "header": Header,
    "move": Move,
    "pin": Pin,
    "settings": SettingsChange,
    "erasure": Erasure,
    "drop": Drop,
    "conversation": Conversation,
    "check": Check,
    "failure": SummaryFailure,
    "plugin_state": PluginState,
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


def encode(position: int, entry: Entry) -> Row:
    """The row for an entry."""
    if isinstance(entry, Put):
        return Row(position, entry.item.kind, entry.item.id, to_json(entry.item), entry.vectors)
    return Row(position, KIND_OF[type(entry)], getattr(entry, "id", ""), to_json(entry), NO_VECTORS)


def decode(row: Row, dimension: int = 1) -> Entry:
    """The entry in a row, whose vectors have `dimension`."""
    if row.kind in _ITEMS:
        item = _adapter(_ITEMS[row.kind]).validate_json(row.body)
        return Put(item, row.vectors.reshape(-1, dimension))
    entry: Entry = _adapter(_OTHERS[row.kind]).validate_json(row.body)
    return entry


def read_header(row: Row, subject: str) -> Header:
    """The header in a log's first row. Its format is checked before anything else is trusted."""
    version = json.loads(row.body)["format"]
    if version > FORMAT_VERSION:
        raise StoreError(
            f"{subject} has format {version}, and this Recallscope reads up to format "
            f"{FORMAT_VERSION}; upgrade Recallscope to open it."
        )
    header: Header = _adapter(Header).validate_json(row.body)
    return header


def to_json(record: object) -> str:
    """Any record as JSON."""
    return _adapter(type(record)).dump_json(record).decode()


_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)
