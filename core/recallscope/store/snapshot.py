"""Memory as it stood at one position. Every stage reads from one of these."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Hashable
from datetime import datetime
from functools import cached_property, lru_cache
from operator import itemgetter
from typing import Any, TypeVar, cast

import numpy as np

from recallscope.errors import NotFoundError
from recallscope.records.masking import masked
from recallscope.records.memory import KINDS, Conversation, Item, Kind, Pair, State, Summary
from recallscope.records.profile import Statement
from recallscope.records.trace import TurnRecord
from recallscope.settings import Settings
from recallscope.store.catalog import Catalog
from recallscope.store.entries import KIND_OF, Drop, Erasure, Note, Placed, Put, SettingsChange
from recallscope.store.level import Level
from recallscope.store.secrets import typed_passwords
from recallscope.store.titles import Titles
from recallscope.text.passwords import Password

T = TypeVar("T")
NoteT = TypeVar("NoteT", bound=Note)

# The states in which a memory is part of the tree and its text can be shown.
KEPT = (State.LIVE, State.PRUNED, State.WITHHELD, State.QUARANTINED)

_MASKED = 4096  # memories whose masked form is remembered


class Snapshot:
    """An immutable view. Later writes, from any thread or process, do not change it."""

    def __init__(self, catalog: Catalog, position: int) -> None:
        self._catalog = catalog
        self._cache: dict[Hashable, Any] = {}
        self.header = catalog.header
        self.position = position
        self.pairs: Level[Pair] = Level(catalog.pairs, position)
        self.summaries: Level[Summary] = Level(catalog.summaries, position, self.pairs)
        self.megasummaries: Level[Summary] = Level(catalog.megasummaries, position, self.summaries)
        self.profile: Level[Statement] = Level(catalog.profile, position)

    def before(self, pair_id: str) -> "Snapshot":
        """Today's memory without a pair, all that is dated after it, and the summaries of those.

        An import lands in one commit, so no position shows memory as it stood at one of its pairs.
        """
        earlier = Snapshot(self._catalog, self.position)
        pairs, row = self.pairs, self.locate(pair_id)[1]
        time, first = pairs.effective_time, pairs.first
        hidden = (time > time[row]) | ((time == time[row]) & (first >= first[row]))
        earlier.pairs.hide(hidden)
        for level in (earlier.summaries, earlier.megasummaries):
            above = np.zeros(level.size, np.bool_)
            above[level.link_rows[hidden[level.link_sources]]] = True
            level.hide(hidden := above)
        return earlier

    def level(self, kind: Kind) -> Level[Any]:
        """The level that holds items of `kind`."""
        levels: tuple[Level[Any], ...] = (self.pairs, self.summaries, self.megasummaries)
        return levels[KINDS.index(kind)]

    def locate(self, item_id: str) -> tuple[Level[Any], int]:
        """The level and row of a memory in any state."""
        for kind in KINDS:
            level = self.level(kind)
            if (row := level.row(item_id)) is not None:
                return level, row
        raise NotFoundError(f"No memory has the id {item_id!r}.")

    def __contains__(self, item_id: str) -> bool:
        return any(self.level(kind).row(item_id) is not None for kind in KINDS)

    def get(self, item_id: str) -> Item:
        """A memory in any state. Forgotten and expired ones have lost their text."""
        level, row = self.locate(item_id)
        item: Item = level[row]
        return item

    def time_key(self, item_id: str) -> tuple[float, int]:
        """Sorts memories of any level from the earliest to the latest; see `effective_time`."""
        level, row = self.locate(item_id)
        return float(level.effective_time[row]), int(level.log_position[level.first[row]])

    def source_of(self, item_id: str) -> str:
        """The id of the pair that a profile's entry rests on; any other id as it is."""
        row = self.profile.row(item_id)
        return item_id if row is None else self.profile[row].source

    def version_at(self, item_id: str, position: int) -> Item:
        """A memory as it read at an earlier position; its first version if it came later."""
        level, row = self.locate(item_id)
        rows = np.flatnonzero(level.first == level.first[row]) if level.first[row] != row else [row]
        then = max((at for at in rows if level.log_position[at] <= position), default=rows[0])
        item: Item = level[then]
        return item

    @cached_property
    def passwords(self) -> tuple[Password, ...]:
        """Those that the user has typed, so that they are masked wherever they recur."""
        return typed_passwords(self.pairs)

    @cached_property
    def _titles(self) -> Titles:
        return Titles(self.pairs, self.passwords)

    def shown(self, item_id: str, settings: Settings, request: str = "") -> Item:
        """A memory as a model is shown it when it answers `request`, the user's current input."""
        item = self.get(item_id)
        if not settings.mask_secrets:
            return item
        remembering = self.pairs.index("masked", lambda: lru_cache(_MASKED)(masked))
        shown: Item = remembering(item, known=self.passwords)
        if shown != item:  # a request only ever unmasks, so most memories are searched just once
            shown = remembering(item, request=request, known=self.passwords)
        return shown

    def conversation_ids(self) -> set[str]:
        """Of every conversation that any record has ever named."""
        catalog = self._catalog
        notes = catalog.notes.get(KIND_OF[Conversation], {})
        return {*catalog.pairs.codes, *catalog.summaries.codes, *notes} - {""}

    def entries(self) -> list[Placed]:
        """Every version of all that can hold text, in order, but for traces. It has no vectors."""
        catalog = self._catalog
        found: list[Placed] = [*catalog.turns, *catalog.settings]
        for level in map(self.level, KINDS):
            puts = map(Put, level.take(range(level.size)))
            found += zip(level.log_position.tolist(), puts, strict=True)
        profile = self.profile
        found += zip(profile.log_position.tolist(), profile.take(range(profile.size)), strict=True)
        for kind, by_id in list(catalog.notes.items()):
            for note_id, history in list(by_id.items()):
                found += [(at, note or Drop(kind, note_id)) for at, note in history]
        return sorted((one for one in found if one[0] <= self.position), key=itemgetter(0))

    def state(self, item_id: str) -> State:
        """Where a memory stands."""
        level, row = self.locate(item_id)
        return State(level.state[row])

    def parents(self, item_id: str) -> list[Summary]:
        """The summaries directly above a memory, withheld and quarantined ones included."""
        level, row = self.locate(item_id)
        if level is self.megasummaries:
            return []
        above = self.summaries if level is self.pairs else self.megasummaries
        rows = above.link_rows[above.link_sources == level.first[row]]
        return above.take(rows[np.isin(above.state[rows], KEPT)])

    def note(self, kind: type[NoteT], note_id: str) -> NoteT | None:
        """One conversation, check, summary failure or plugin state."""
        versions = self._catalog.notes.get(KIND_OF[kind], {}).get(note_id, [])
        count = bisect_right(versions, self.position, key=itemgetter(0))
        note: Any = versions[count - 1][1] if count else None
        if isinstance(note, Conversation):
            note = self._titles.current(note)
        return cast("NoteT | None", note)

    def notes(self, kind: type[NoteT]) -> dict[str, NoteT]:
        """All notes of one kind, by id, oldest first."""

        def gather() -> dict[str, NoteT]:
            ids = list(self._catalog.notes.get(KIND_OF[kind], {}))
            return {note.id: note for note_id in ids if (note := self.note(kind, note_id))}

        return self.cached(("notes", KIND_OF[kind]), gather)

    @cached_property
    def settings_changes(self) -> list[SettingsChange]:
        """Every change of settings, oldest first."""
        return self._until_now(self._catalog.settings)

    @cached_property
    def settings(self) -> Settings:
        """The settings in force."""
        return self.settings_changes[-1].settings if self.settings_changes else Settings()

    @cached_property
    def settings_stack(self) -> list[Settings]:
        """The defaults, then the result of each change that has not been undone."""
        stack = [Settings()]
        for change in self.settings_changes:
            if change.undo:
                stack.pop()
            else:
                stack.append(change.settings)
        return stack

    @property
    def erasures(self) -> list[tuple[int, Erasure]]:
        """The forgets that have begun and not finished, with their positions."""
        return [entry for entry in self._catalog.erasures if entry[0] <= self.position]

    @property
    def erased_at(self) -> int:
        """The position of the latest forget, finished or not; 0 if there was none."""
        return max([self.header.erased_at, *(position for position, _ in self.erasures)])

    @property
    def deleted_by_limit(self) -> int:
        """How many pairs were deleted from the trash because its owner had limited its size."""
        return sum(self._until_now(self._catalog.overflows))

    def pruned_at(self, row: int) -> datetime | None:
        """When the pair in a row of the trash was pruned; None if that was not recorded."""
        return self._catalog.prune_times.get(int(self.pairs.moved[row]))

    @cached_property
    def pinned(self) -> frozenset[str]:
        """Ids of the pairs that are never pruned."""
        ids: set[str] = set()
        for pin in self._until_now(self._catalog.pins):
            if pin.pinned:
                ids.update(pin.ids)
            else:
                ids.difference_update(pin.ids)
        return frozenset(ids)

    @cached_property
    def turns(self) -> list[TurnRecord]:
        """Every chat turn, oldest first, but for regenerated and forgotten ones."""
        gone = self.pairs.in_state(State.REPLACED, State.FORGOTTEN)
        gone_ids = {pair.id for pair in self.pairs.take(np.flatnonzero(gone))}
        return [turn for turn in self.every_turn if turn.id not in gone_ids]

    @property
    def every_turn(self) -> list[TurnRecord]:
        """Every turn, regenerated and forgotten ones too."""
        return self._until_now(self._catalog.turns)

    @property
    def last_turn(self) -> TurnRecord | None:
        """The latest turn, found without listing them all. It may since have been forgotten."""
        return next(iter(self.latest_turns(1)), None)

    def latest_turns(self, most: int) -> list[TurnRecord]:
        """The end of `every_turn`."""
        count = bisect_right(self._catalog.turns, self.position, key=itemgetter(0))
        return [turn for _, turn in self._catalog.turns[max(count - most, 0) : count]]

    @cached_property
    def retrievals(self) -> Counter[str]:
        """How often each memory was recalled into the prompt of a real turn."""
        return Counter(item_id for turn in self.turns for item_id in turn.recalled)

    @cached_property
    def mentions(self) -> Counter[str]:
        """How often each pair was mentioned in brief in the prompt of a real turn."""
        return Counter(item_id for turn in self.turns for item_id in turn.mentioned)

    def cached(self, key: Hashable, compute: Callable[[], T]) -> T:
        """A value derived from this snapshot, computed once."""
        if key not in self._cache:
            self._cache[key] = compute()
        value: T = self._cache[key]
        return value

    def _until_now(self, entries: list[tuple[int, T]]) -> list[T]:
        count = bisect_right(entries, self.position, key=itemgetter(0))
        return [entry for _, entry in entries[:count]]
