"""An immutable view of one level of the tree, as arrays that line up by row."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from recallscope.records.memory import State
from recallscope.store.shelf import ItemT, Shelf

T = TypeVar("T")
Rows = NDArray[np.intp]


class Level(Generic[ItemT]):
    """Pairs, summaries or megasummaries as they stood at one position.

    A row is one version of an item, so mask with `live` or `in_state`. Rows never move while the
    store stays loaded, and a later position only has more of them.
    """

    def __init__(self, shelf: Shelf[ItemT], position: int) -> None:
        self._shelf: Shelf[ItemT] = shelf
        self._position = position
        size = self.size = int(np.searchsorted(shelf.came.values, position, side="right"))
        self.came: NDArray[np.int64] = shelf.came.values[:size]
        # The row of the item's first version: its place in the order of arrival.
        self.first: NDArray[np.int32] = shelf.first.values[:size]
        # Equal for rows of the same conversation.
        self.conversation: NDArray[np.int32] = shelf.conversation.values[:size]
        # The ordinal of the date on the speaker's clock; 0 where unknown.
        self.day: NDArray[np.int32] = shelf.day.values[:size]
        # Each row's first chunk, of unit length; zeros until it is `embedded`.
        self.vectors: NDArray[np.float32] = shelf.vectors.values[:size]
        self.embedded: NDArray[np.bool_] = shelf.embedded.values[:size]
        # Further chunks of long texts, and the rows they belong to.
        extras = np.searchsorted(shelf.extra_rows.values, np.int32(size))
        self.extra_rows: NDArray[np.int32] = shelf.extra_rows.values[:extras]
        self.extra_vectors: NDArray[np.float32] = shelf.extra_vectors.values[:extras]
        # Row `link_rows[i]` has the source whose `first` is `link_sources[i]`, one level down.
        links = np.searchsorted(shelf.link_rows.values, np.int32(size))
        self.link_rows: NDArray[np.int32] = shelf.link_rows.values[:links]
        self.link_sources: NDArray[np.int32] = shelf.link_sources.values[:links]

        self.state: NDArray[np.uint8] = shelf.state.values[:size].copy()
        for moved_at, row, before in reversed(shelf.moves):
            if moved_at <= position:
                break
            if row < size:
                self.state[row] = before
        self.live: NDArray[np.bool_] = self.state == int(State.LIVE)

    def __getitem__(self, row: int | np.integer[Any]) -> ItemT:
        if not 0 <= row < self.size:
            raise IndexError(row)
        return self._shelf.items[row]

    @cached_property
    def count(self) -> int:
        """How many items are live."""
        return int(np.count_nonzero(self.live))

    @cached_property
    def current(self) -> Rows:
        """Maps an item's `first` row to the row of its version at this position."""
        current = np.arange(self.size)
        rewritten = np.flatnonzero(self.first != current)
        np.maximum.at(current, self.first[rewritten], rewritten)
        return current

    @cached_property
    def moved(self) -> NDArray[np.int64]:
        """The position of each row's latest change of state; 0 if it had none."""
        moved = np.zeros(self.size, np.int64)
        for moved_at, row, _ in self._shelf.moves:
            if moved_at <= self._position:
                moved[row] = moved_at
        return moved

    def row(self, item_id: str) -> int | None:
        """The row of an item's version at this position, whatever its state."""
        row = self._shelf.latest.get(item_id)
        while row is not None and row >= self.size:
            row = self._shelf.previous.get(row)
        return row

    def versions(self, item_id: str) -> list[ItemT]:
        """Every version of an item up to this position, oldest first."""
        row, found = self.row(item_id), []
        while row is not None:
            found.append(self[row])
            row = self._shelf.previous.get(row)
        return found[::-1]

    def state_before_withheld(self, row: int) -> State:
        """The state that a withheld summary returns to: a quarantine outlasts a rebuild."""
        first = self.first[row]
        for _, moved, before in reversed(self._shelf.moves):
            if moved < self.size and self.first[moved] == first and before != State.WITHHELD:
                return State(before)
        return State.LIVE

    def in_state(self, *states: State) -> NDArray[np.bool_]:
        """A mask of the rows in any of `states`."""
        mask = np.zeros(self.size, np.bool_)
        for state in states:
            mask |= self.state == int(state)
        return mask

    def rows(self, *states: State, conversation: str | None = None) -> Rows:
        """The rows in `states` (live ones by default), in order of arrival."""
        mask = self.in_state(*states) if states else self.live
        if conversation is not None:
            mask = mask & (self.conversation == self._shelf.codes.get(conversation, -1))
        rows = np.flatnonzero(mask)
        return rows[np.argsort(self.first[rows], kind="stable")]

    def items(self, *states: State, conversation: str | None = None) -> list[ItemT]:
        """The items of `rows`."""
        return self.take(self.rows(*states, conversation=conversation).tolist())

    def take(self, rows: Iterable[Any]) -> list[ItemT]:
        """The items in the given rows."""
        items = self._shelf.items
        return [items[row] for row in rows]

    def chunks(self, row: int) -> NDArray[np.float32]:
        """All the vectors of one row; none if it is not embedded yet."""
        if not self.embedded[row]:
            return self.vectors[:0]
        start, end = np.searchsorted(self.extra_rows, np.array([row, row + 1], np.int32))
        return np.vstack([self.vectors[row], self.extra_vectors[start:end]])

    def cosine(self, query: NDArray[np.float32]) -> NDArray[np.float32]:
        """Each row's similarity to a unit vector, by its best chunk."""
        scores: NDArray[np.float32] = self.vectors @ query
        if len(self.extra_rows):
            np.maximum.at(scores, self.extra_rows, self.extra_vectors @ query)
        return scores

    def index(self, name: str, build: Callable[[], T]) -> T:
        """An object shared by all positions and threads, such as an index that grows with the rows.

        It is dropped with the loaded store, so erased text does not live on in it.
        """
        indexes = self._shelf.indexes
        found: T = indexes[name] if name in indexes else indexes.setdefault(name, build())
        return found
