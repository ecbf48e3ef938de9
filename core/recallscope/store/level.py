"""An immutable view of one level of the tree, as arrays that line up by row."""

from collections.abc import Callable, Iterable, Mapping, Sized
from functools import cached_property
from threading import Lock
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from recallscope.records.memory import State
from recallscope.records.sides import Side
from recallscope.store.level_arrays import Column, ItemT, LevelArrays
from recallscope.store.level_arrays import Rows as Rows
from recallscope.store.time_order import effective_times

T = TypeVar("T")
SizedT = TypeVar("SizedT", bound=Sized)
_BY_FULLNESS = (Side.SAID, Side.OPENING, Side.WHOLE)
_BATCH_ROWS = 4096
_PAGE_ROWS = 256


class Level(Generic[ItemT]):
    """Pairs, summaries or megasummaries as they stood at one position.

    A row is one version of an item, so mask with `live` or `in_state`. Rows never move while the
    store stays loaded, and a later position only has more of them.
    """

    def __init__(
        self, arrays: LevelArrays[ItemT], position: int, below: "Level[Any] | None" = None
    ) -> None:
        self._below = below
        self._arrays: LevelArrays[ItemT] = arrays
        self._position = position
        self._cache: dict[str, Any] = {}
        size = self.size = int(np.searchsorted(arrays.log_position.values, position, side="right"))
        self.log_position: NDArray[np.int64] = arrays.log_position.values[:size]
        # The row of the item's first version: its place in the order of arrival.
        self.first: NDArray[np.int32] = arrays.first.values[:size]
        # Equal for rows of the same conversation.
        self.conversation: NDArray[np.int32] = arrays.conversation.values[:size]
        # The ordinal of the date on the speaker's clock; 0 where unknown.
        self.day: NDArray[np.int32] = arrays.day.values[:size]
        # The `instant` that the item is dated; -inf where unknown. To sort, use `effective_time`.
        self.time: NDArray[np.float64] = arrays.time.values[:size]
        # True for the first version of a turn or a fact that was made here, and not imported.
        self.said_here: NDArray[np.bool_] = arrays.said_here.values[:size]
        # Whether it is a long pair, whose input and reply are searched separately.
        self.long: NDArray[np.bool_] = arrays.long.values[:size]
        # Row `link_rows[i]` has the source whose `first` is `link_sources[i]`, one level down.
        links = np.searchsorted(arrays.link_rows.values, np.int32(size))
        self.link_rows: NDArray[np.int32] = arrays.link_rows.values[:links]
        self.link_sources: NDArray[np.int32] = arrays.link_sources.values[:links]

        self.state: NDArray[np.uint8] = arrays.state.values[:size].copy()
        for moved_at, row, before in reversed(arrays.moves):
            if moved_at <= position:
                break
            if row < size:
                self.state[row] = before
        self.live: NDArray[np.bool_] = self.state == int(State.LIVE)

        arrays.load(self.state != int(State.PRUNED))
        self._items: list[ItemT | None] = arrays.items
        self._page: dict[int, ItemT] = {}  # the unloaded rows that were last read one by one
        # The row and the side of every chunk.
        chunks = np.searchsorted(arrays.vector_log_position.values, position, side="right")
        self._chunk_rows: NDArray[np.int32] = arrays.vector_rows.values[:chunks]
        self._chunk_sides: NDArray[np.uint8] = arrays.vector_sides.values[:chunks]
        # The unit vectors that are in memory: all but those of pruned pairs.
        loaded = np.searchsorted(arrays.loaded_chunks.values, np.int32(chunks))
        self._loaded: NDArray[np.int32] = arrays.loaded_chunks.values[:loaded]
        self.vectors: NDArray[np.float32] = arrays.vectors.values[:loaded]

    def __getitem__(self, row: int | np.integer[Any]) -> ItemT:
        if not 0 <= row < self.size:
            raise IndexError(row)
        if item := self._items[row] or self._page.get(int(row)):
            return item
        start = int(row) // _PAGE_ROWS * _PAGE_ROWS
        page = self._page = self._read(range(start, min(start + _PAGE_ROWS, self.size)))
        return page.get(int(row)) or self[row]  # unless another thread has just loaded it

    def hide(self, rows: NDArray[np.bool_]) -> None:
        """Mark the masked rows as replaced. Only for a level that nothing has read yet."""
        self.state[rows] = int(State.REPLACED)
        self.live = self.state == int(State.LIVE)

    @cached_property
    def vector_rows(self) -> NDArray[np.int32]:
        """The row of each of `vectors`."""
        return self._chunk_rows[self._loaded]

    @cached_property
    def count(self) -> int:
        """How many items are live."""
        return int(np.count_nonzero(self.live))

    @cached_property
    def asking(self) -> NDArray[np.uint8]:
        """Each pair's `Asking`, by its first reading; 0 until it has one."""
        is_read = self._arrays.read_at.values[: self.size] <= self._position
        return np.where(is_read, self._arrays.asking.values[: self.size], np.uint8(0))

    @cached_property
    def is_first(self) -> NDArray[np.bool_]:
        """A mask of the rows that are an item's first version."""
        return np.asarray(self.first == np.arange(self.size))

    @cached_property
    def current(self) -> Rows:
        """Maps an item's `first` row to the row of its version at this position."""
        current = np.arange(self.size)
        rewritten = np.flatnonzero(~self.is_first)
        np.maximum.at(current, self.first[rewritten], rewritten)
        return current

    @cached_property
    def moved(self) -> NDArray[np.int64]:
        """The position of each row's latest change of state; 0 if it had none."""
        moved = np.zeros(self.size, np.int64)
        for moved_at, row, _ in self._arrays.moves:
            if moved_at <= self._position:
                moved[row] = moved_at
        return moved

    @cached_property
    def effective_time(self) -> NDArray[np.float64]:
        """Seconds to order rows by, with `first` to break ties; -inf where the date is unknown.

        Live turns follow their arrival whatever the clock said, imports keep their dates, and a
        summary has the time of its latest source.
        """
        if self._below is None:
            firsts = np.flatnonzero(self.is_first)
            times = np.empty(self.size)
            times[firsts] = effective_times(self.time[firsts], self.said_here[firsts])
            return times[self.first]
        times = np.full(self.size, -np.inf)
        np.maximum.at(times, self.link_rows, self._below.effective_time[self.link_sources])
        return np.where(times > -np.inf, times, self.time)

    def in_time_order(self, rows: Rows) -> Rows:
        """The rows from the earliest to the latest, by `effective_time` and then by arrival."""
        return rows[np.lexsort((self.first[rows], self.effective_time[rows]))]

    def row(self, item_id: str) -> int | None:
        """The row of an item's version at this position, whatever its state."""
        row = self._arrays.latest.get(item_id)
        while row is not None and row >= self.size:
            row = self._arrays.previous.get(row)
        return row

    def mask(self, ids: Iterable[str]) -> NDArray[np.bool_]:
        """A mask of the rows with these ids. Ids of other levels are ignored."""
        return self.by_row(dict.fromkeys(ids, 1)) > 0

    def by_row(self, counts: Mapping[str, int]) -> NDArray[np.int64]:
        """Counts by id as an array by row, with 0 for the other rows."""
        found = np.zeros(self.size, np.int64)
        for item_id, count in counts.items():
            if (row := self.row(item_id)) is not None:
                found[row] = count
        return found

    def versions(self, item_id: str) -> list[ItemT]:
        """Every version of an item up to this position, oldest first."""
        row, found = self.row(item_id), []
        while row is not None:
            found.append(self[row])
            row = self._arrays.previous.get(row)
        return found[::-1]

    def state_before_withheld(self, row: int) -> State:
        """The state that a withheld summary returns to: a quarantine outlasts a rebuild."""
        first = self.first[row]
        for _, moved, before in reversed(self._arrays.moves):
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
            mask = mask & (self.conversation == self._arrays.codes.get(conversation, -1))
        rows = np.flatnonzero(mask)
        return rows[np.argsort(self.first[rows], kind="stable")]

    def items(self, *states: State, conversation: str | None = None) -> list[ItemT]:
        """The items of `rows`."""
        return self.take(self.rows(*states, conversation=conversation).tolist())

    def take(self, rows: Iterable[Any]) -> list[ItemT]:
        """The items in the given rows."""
        rows = list(rows)
        read = self._read(rows)
        return [self._items[row] or read[row] for row in rows]

    def has(self, side: Side) -> NDArray[np.bool_]:
        """A mask of the rows that have vectors for a side."""
        mask = np.zeros(self.size, np.bool_)
        mask[self._chunk_rows[self._chunk_sides == side]] = True
        return mask

    @cached_property
    def embedded(self) -> NDArray[np.bool_]:
        """A mask of the rows that have any vector."""
        return np.asarray(self._first_chunks < len(self._chunk_rows))

    def vectors_of(self, rows: Any) -> NDArray[np.float32]:
        """The first vector of each of the rows; zeros for those that have none yet."""
        chunks = self._first_chunks[rows]
        found = np.zeros((len(chunks), self.vectors.shape[1]), np.float32)
        held = chunks < len(self._chunk_rows)
        found[held] = self._vectors_at(chunks[held])
        return found

    def chunks(self, row: int) -> NDArray[np.float32]:
        """All the vectors of one row; none if it is not embedded yet."""
        return self._vectors_at(np.flatnonzero(self._chunk_rows == row))

    def cosine(self, query: NDArray[np.float32]) -> NDArray[np.float32]:
        """Each row's similarity to a unit vector, by the best chunk of its fullest side."""
        return self.cosines(query)[0]

    def cosines(
        self, query: NDArray[np.float32], among: NDArray[np.bool_] | None = None
    ) -> tuple[NDArray[np.float32], ...]:
        """`cosine`, and a second array that uses the input's own vectors where a row has them.

        A pruned pair may get 0, unless it is `among` those asked for; then the log is read.
        """
        best = np.full((len(Side), self.size), -np.inf, np.float32)
        # Unlike a matrix product, this rounds a row the same way whichever others are loaded.
        np.maximum.at(best.ravel(), self._loaded_cells, np.vecdot(self.vectors, query))
        if among is not None:
            unloaded = np.setdiff1d(np.flatnonzero(among[self._chunk_rows]), self._loaded)
            for start in range(0, len(unloaded), _BATCH_ROWS):
                chunks = unloaded[start : start + _BATCH_ROWS]
                scores = np.vecdot(self._arrays.read_vectors(chunks), query)
                np.maximum.at(best.ravel(), self._cells(chunks), scores)
        fullest = np.zeros(self.size, np.float32)
        for side in _BY_FULLNESS:
            np.copyto(fullest, best[side], where=best[side] > -np.inf)
        return fullest, np.where(best[Side.SAID] > -np.inf, best[Side.SAID], fullest)

    def column(
        self, name: str, read: Callable[[list[ItemT]], Any], dtype: DTypeLike = np.float32
    ) -> NDArray[Any]:
        """A number for each row. `read` computes them from items, and sees each row only once."""
        column = self.incremental_index(
            name, lambda: Column(dtype), lambda to, items: to.extend(read(items))
        )
        return column.values[: self.size]

    def incremental_index(
        self, name: str, start: Callable[[], SizedT], add: Callable[[SizedT, list[ItemT]], None]
    ) -> SizedT:
        """A lazy index, whose length is the rows it holds. `add` is given those that it lacks."""
        lock, index = self.index(name, lambda: (Lock(), start()))
        with lock:
            for first in range(len(index), self.size, _BATCH_ROWS):
                add(index, self.take(range(first, min(first + _BATCH_ROWS, self.size))))
        return index

    def index(self, name: str, build: Callable[[], T]) -> T:
        """An object shared by all positions and threads, such as a cache.

        It is dropped with the loaded store, so erased text does not live on in it.
        """
        indexes = self._arrays.indexes
        found: T = indexes[name] if name in indexes else indexes.setdefault(name, build())
        return found

    def cached(self, name: str, compute: Callable[[], T]) -> T:
        """Like `index`, but for a value that holds at this position only."""
        if name not in self._cache:
            self._cache[name] = compute()
        found: T = self._cache[name]
        return found

    def _read(self, rows: Iterable[Any]) -> dict[int, ItemT]:
        """Those of the rows that are not in memory, from the log."""
        unloaded = [row for row in rows if self._items[row] is None]
        return self._arrays.read_items(np.unique(unloaded)) if unloaded else {}

    def _vectors_at(self, chunks: Rows) -> NDArray[np.float32]:
        slots = self._slots[chunks]
        found = np.empty((len(chunks), self.vectors.shape[1]), np.float32)
        found[slots >= 0] = self.vectors[slots[slots >= 0]]
        unloaded, places = np.unique(chunks[slots < 0], return_inverse=True)
        found[slots < 0] = self._arrays.read_vectors(unloaded)[places]
        return found

    @cached_property
    def _slots(self) -> Rows:
        """For each chunk, its place in `vectors`; -1 if it is unloaded."""
        slots = np.full(len(self._chunk_rows), -1)
        slots[self._loaded] = np.arange(len(self._loaded))
        return slots

    def _cells(self, chunks: NDArray[Any]) -> Rows:
        """The places of chunks in a flattened table of sides by rows."""
        sides = self._chunk_sides[chunks].astype(np.intp)
        return np.asarray(sides * self.size + self._chunk_rows[chunks])

    @cached_property
    def _loaded_cells(self) -> Rows:
        return self._cells(self._loaded)

    @cached_property
    def _first_chunks(self) -> Rows:
        """For each row, its first chunk, which never changes; past the end if it has none."""
        first = np.full(self.size, len(self._chunk_rows))
        np.minimum.at(first, self._chunk_rows, np.arange(len(self._chunk_rows)))
        return first
