"""One level of the tree in memory: every version of every item, in columns that only grow.

The text and vectors of pruned pairs are the exception. They are unloaded, and read from the log
when they are asked for.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from recallscope.errors import EmbedderMismatchError
from recallscope.records.memory import Pair, State, Summary, instant
from recallscope.records.profile import Statement
from recallscope.records.sides import Side, is_long
from recallscope.store.entries import Embedding, Placed, Put

ItemT = TypeVar("ItemT", Pair, Summary, Statement)
Fetch = Callable[[Sequence[int]], Iterator[Placed]]  # reads the log at ascending positions
Rows = NDArray[np.intp]
# Unloading copies the vectors that stay, so pruned pairs go this many at a time.
UNLOAD_BATCH = 256


class Column:
    """An array that grows at its end. Views taken earlier stay valid."""

    def __init__(self, dtype: DTypeLike, *width: int) -> None:
        self._data: NDArray[Any] = np.zeros((64, *width), dtype)
        self._size = 0

    @classmethod
    def of(cls, values: NDArray[Any]) -> "Column":
        column = cls(values.dtype, *values.shape[1:])
        column._data, column._size = values, len(values)
        return column

    def __len__(self) -> int:
        return self._size

    @property
    def values(self) -> NDArray[Any]:
        return self._data[: self._size]

    def reserve(self, size: int) -> None:
        """Make room for `size` rows. Untouched zero pages cost no memory."""
        if size > len(self._data):
            data = np.zeros((size * 3 // 2, *self._data.shape[1:]), self._data.dtype)
            data[: self._size] = self.values
            self._data = data

    def append(self, value: Any) -> None:
        if self._size == len(self._data):
            self.reserve(self._size + 1)
        self._data[self._size] = value
        self._size += 1

    def extend(self, values: Sequence[Any]) -> None:
        end = self._size + len(values)
        self.reserve(end)
        self._data[self._size : end] = values
        self._size = end


@dataclass
class LevelArrays(Generic[ItemT]):
    """Rows are versions, in the order they were written; `Level` is the view at one position."""

    dimension: int
    fetch: Fetch = lambda positions: iter(())
    # None where unloaded. Unloading makes a new list, so that a `Level` keeps what it had.
    items: list[ItemT | None] = field(default_factory=list)
    latest: dict[str, int] = field(default_factory=dict)
    previous: dict[int, int] = field(default_factory=dict)
    codes: dict[str, int] = field(default_factory=dict)
    # (position, row, state before), so that the past is reached by undoing.
    moves: list[tuple[int, int, int]] = field(default_factory=list)
    indexes: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.log_position = Column(np.int64)
        self.first = Column(np.int32)
        self.state = Column(np.uint8)
        self.conversation = Column(np.int32)
        self.day = Column(np.int32)
        self.time = Column(np.float64)
        self.said_here = Column(np.bool_)
        self.long = Column(np.bool_)
        self.asking = Column(np.uint8)
        self.read_at = Column(np.int64)  # the position of the reading that set `asking`
        self.has_text = Column(np.bool_)
        self.unloaded = Column(np.bool_)
        # Vectors may come long after their row, so their chunks have a table of their own.
        self.vector_rows = Column(np.int32)
        self.vector_sides = Column(np.uint8)
        self.vector_log_position = Column(np.int64)
        # The vectors that are in memory, and the chunk that each belongs to, ascending.
        self.vectors = Column(np.float32, self.dimension)
        self.loaded_chunks = Column(np.int32)
        self.link_rows = Column(np.int32)
        self.link_sources = Column(np.int32)

    def add(self, position: int, item: ItemT, vectors: NDArray[np.float32]) -> int:
        """Add an item, or a new version of one, which takes over its place and its state."""
        row = first = len(self.items)
        state = int(State.LIVE)
        if (old := self.latest.get(item.id)) is not None:
            first, state = int(self.first.values[old]), int(self.state.values[old])
            self.move(position, item.id, State.SUPERSEDED)
            self.previous[row] = old
        self.log_position.append(position)
        self.first.append(first)
        self.state.append(state)
        self.conversation.append(self.codes.setdefault(item.conversation, len(self.codes)))
        self.day.append(item.time.toordinal() if item.time else 0)
        self.time.append(instant(item.time) if item.time else -np.inf)
        self.said_here.append(isinstance(item, Pair) and item.added_here)
        self.long.append(is_long(item))
        self.asking.append(0)
        self.read_at.append(0)
        self.has_text.append(bool(item.text))
        self.unloaded.append(False)
        self.embed(position, row, Side.WHOLE, vectors)
        self.items.append(item)
        self.latest[item.id] = row
        return row

    def embed(self, position: int, row: int, side: Side, vectors: NDArray[np.float32]) -> None:
        """Add the vectors of one side of a row, one for each chunk."""
        for vector in vectors:
            self.vectors.append(vector)
            self.loaded_chunks.append(len(self.vector_rows))
            self.vector_rows.append(row)
            self.vector_sides.append(side)
            self.vector_log_position.append(position)

    def link(self, row: int, source_row: int) -> None:
        """Note a summary's source, by the first row of that source on the arrays below."""
        self.link_rows.append(row)
        self.link_sources.append(source_row)

    def move(self, position: int, item_id: str, state: State) -> None:
        """Change the state of an item's latest version."""
        row = self.latest[item_id]
        self.moves.append((position, row, int(self.state.values[row])))
        self.state.values[row] = state

    def unload_trash(self) -> None:
        """Drop the text and vectors of pruned pairs from memory, once enough have gathered."""
        going = (self.state.values == State.PRUNED) & self.has_text.values & ~self.unloaded.values
        if np.count_nonzero(going) < UNLOAD_BATCH:
            return
        self.items = self.items.copy()
        for row in np.flatnonzero(going).tolist():
            self.items[row] = None
        self.unloaded.values[going] = True
        staying = ~going[self.vector_rows.values[self.loaded_chunks.values]]
        self.vectors = Column.of(self.vectors.values[staying])
        self.loaded_chunks = Column.of(self.loaded_chunks.values[staying])

    def load(self, wanted: NDArray[np.bool_]) -> None:
        """Bring the rows in a mask back into memory."""
        # Reading folds in the latest commits, which may unload more rows.
        while len(rows := np.flatnonzero(wanted & self.unloaded.values[: len(wanted)])):
            chunks = np.flatnonzero(np.isin(self.vector_rows.values, rows))
            chunks = np.setdiff1d(chunks, self.loaded_chunks.values).astype(np.int32)
            items, vectors = self.read_items(rows), self.read_vectors(chunks)
            for row, item in items.items():
                self.items[row] = item
            self.unloaded.values[rows] = False
            at = np.searchsorted(self.loaded_chunks.values, chunks)
            self.vectors = Column.of(np.insert(self.vectors.values, at, vectors, axis=0))
            self.loaded_chunks = Column.of(np.insert(self.loaded_chunks.values, at, chunks))

    def read_items(self, rows: Rows) -> dict[int, Any]:
        """The items of ascending rows, from the log."""
        row_at = dict(zip(self.log_position.values[rows].tolist(), rows.tolist(), strict=True))
        return {
            row_at[at]: put.item for at, put in self.fetch(list(row_at)) if isinstance(put, Put)
        }

    def read_vectors(self, chunks: NDArray[Any]) -> NDArray[np.float32]:
        """The vectors of ascending chunks, from the log; zeros for any that were erased since."""
        found = np.zeros((len(chunks), self.dimension), np.float32)
        positions = self.vector_log_position.values[chunks]
        within = chunks - np.searchsorted(self.vector_log_position.values, positions)
        for position, entry in self.fetch(np.unique(positions).tolist()):
            if isinstance(entry, Put | Embedding) and len(entry.vectors):
                span = slice(*np.searchsorted(positions, [position, position + 1]))
                if entry.vectors.shape[1] != self.dimension:
                    raise EmbedderMismatchError("The store has changed its embedder; try again.")
                found[span] = entry.vectors[within[span]]
        return found
