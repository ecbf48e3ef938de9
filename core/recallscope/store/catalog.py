"""The log, folded into memory. Traces and most of the trash stay on disk."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from sys import intern
from typing import Any, assert_never

import numpy as np
from numpy.typing import NDArray

from recallscope.records.memory import Conversation, Pair, State, Summary, SummaryFailure
from recallscope.records.messages import PluginState
from recallscope.records.profile import ProfileMark, Statement
from recallscope.records.proxy import ProxyState
from recallscope.records.readings import PairReading
from recallscope.records.recall import Check
from recallscope.records.trace import Trace, TurnRecord
from recallscope.records.traits import Trait
from recallscope.store.entries import (
    KIND_OF,
    NO_VECTORS,
    Drop,
    Embedding,
    Entry,
    Erasure,
    Header,
    Move,
    Pin,
    Put,
    SettingsChange,
)
from recallscope.store.level_arrays import Fetch, LevelArrays


@dataclass
class Catalog:
    """All that has happened to a store. Everything here only grows, so snapshots are cheap."""

    header: Header
    fetch: Fetch
    position: int = 0
    turns: list[tuple[int, TurnRecord]] = field(default_factory=list)
    pins: list[tuple[int, Pin]] = field(default_factory=list)
    settings: list[tuple[int, SettingsChange]] = field(default_factory=list)
    erasures: list[tuple[int, Erasure]] = field(default_factory=list)
    # How many pairs the owner's `trash_size` deleted at each position.
    overflows: list[tuple[int, int]] = field(default_factory=list)
    prune_times: dict[int, datetime] = field(default_factory=dict)  # by position
    # By kind, then id: each version with its position; None where it was dropped.
    notes: dict[str, dict[str, list[tuple[int, Any]]]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.pairs: LevelArrays[Pair] = LevelArrays(self.header.dimension, self.fetch)
        self.summaries: LevelArrays[Summary] = LevelArrays(self.header.dimension)
        self.megasummaries: LevelArrays[Summary] = LevelArrays(self.header.dimension)
        self.profile: LevelArrays[Statement] = LevelArrays(self.header.dimension)

    def apply(self, position: int, entry: Entry) -> None:
        """Fold one entry in."""
        match entry:
            case Put():
                self._put(position, entry)
            case Embedding():
                owner = self.pairs if entry.id in self.pairs.latest else self.profile
                owner.embed(position, owner.latest[entry.id], entry.side, entry.vectors)
            case Statement():
                self.profile.add(position, entry, self._vectors_for(entry))
            case Move():
                self._move(position, entry)
            case Pin():
                self.pins.append((position, entry))
            case SettingsChange():
                self.settings.append((position, entry))
            case Erasure():
                self.erasures.append((position, entry))
            case TurnRecord():
                # Every turn names its persona, which may be pages long; one copy serves all.
                self.turns.append((position, replace(entry, persona=intern(entry.persona))))
                if (row := self.pairs.latest.get(entry.id)) is not None:
                    self.pairs.said_here.values[row] = True
            case PairReading():
                self._note(position, KIND_OF[PairReading], entry.id, entry)
                row = self.pairs.latest.get(entry.id)
                if row is not None and self.pairs.asking.values[row] != entry.asking:
                    self.pairs.asking.values[row] = entry.asking
                    self.pairs.read_at.values[row] = position
            case Drop():
                self._note(position, entry.kind, entry.id, None)
            case (
                Conversation()
                | Check()
                | SummaryFailure()
                | PluginState()
                | ProfileMark()
                | Trait()
                | ProxyState()
            ):
                self._note(position, KIND_OF[type(entry)], entry.id, entry)
            case Header() | Trace():
                pass
            case _:
                assert_never(entry)
        self.position = position

    def _put(self, position: int, put: Put) -> None:
        item = put.item
        if isinstance(item, Pair):
            self.pairs.add(position, item, put.vectors)
            return
        arrays = self.summaries if item.kind == "summary" else self.megasummaries
        below = self.pairs if item.kind == "summary" else self.summaries
        row = arrays.add(position, item, put.vectors)
        firsts = below.first.values
        for source in item.sources:
            if source in below.latest:
                arrays.link(row, firsts[below.latest[source]])

    def _move(self, position: int, move: Move) -> None:
        ids, pairs = move.ids, self.pairs
        if move.by_limit:
            rows = {i: pairs.latest[i] for i in ids if i in pairs.latest}
            if self.settings and self.settings[-1][1].settings.trash_size is not None:
                pruned = pairs.state.values[list(rows.values())] == State.PRUNED
                self.overflows.append((position, int(pruned.sum())))
            else:  # the default limit of formats 1 and 2: what still has its text stays restorable
                ids = tuple(i for i, row in rows.items() if not pairs.has_text.values[row])
        for arrays in (pairs, self.summaries, self.megasummaries):
            for item_id in ids:
                if item_id in arrays.latest:
                    arrays.move(position, item_id, move.state)
        if move.state == State.PRUNED:
            pairs.unload_trash()
        if move.time:
            self.prune_times[position] = move.time

    def _vectors_for(self, statement: Statement) -> NDArray[np.float32]:
        """A decision on an entry leaves its text, and so its vector, as they were."""
        arrays, row = self.profile, self.profile.latest.get(statement.id)
        old = None if row is None else arrays.items[row]
        if old is None or old.text != statement.text:
            return NO_VECTORS
        return np.asarray(arrays.vectors.values[arrays.vector_rows.values == row])

    def _note(self, position: int, kind: str, note_id: str, note: object) -> None:
        self.notes.setdefault(kind, {}).setdefault(note_id, []).append((position, note))
