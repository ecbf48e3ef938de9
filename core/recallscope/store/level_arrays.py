"""One level of the tree in memory: every version of every item, in columns that only grow."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from recallscope.records.memory import Pair, State, Summary, instant
from recallscope.records.profile import Statement
from recallscope.records.sides import Side, is_long

ItemT = TypeVar("ItemT", Pair, Summary, Statement)


class Column:
    """An array that grows at its end. Views taken earlier stay valid."""

    def __init__(self, dtype: DTypeLike, *width: int) -> None:
        self._data: NDArray[Any] = np.zeros((64, *width), dtype)
        self._size = 0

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
    items: list[ItemT] = field(default_factory=list)
    latest: dict[str, int] = field(default_factory=dict)
    previous: dict[int, int] = field(default_factory=dict)
    codes: dict[str, int] = field(default_factory=dict)
    # (position, row, state before), so that the past is reached by undoing.
    moves: list[tuple[int, int, int]] = field(default_factory=list)
    indexes: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.came = Column(np.int64)
        self.first = Column(np.int32)
        self.state = Column(np.uint8)
        self.conversation = Column(np.int32)
        self.day = Column(np.int32)
        self.time = Column(np.float64)
        self.said_here = Column(np.bool_)
        self.long = Column(np.bool_)
        # Vectors may come long after their row, so they have a table of their own.
        self.vectors = Column(np.float32, self.dimension)
        self.vector_rows = Column(np.int32)
        self.vector_sides = Column(np.uint8)
        self.vector_came = Column(np.int64)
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
        self.came.append(position)
        self.first.append(first)
        self.state.append(state)
        self.conversation.append(self.codes.setdefault(item.conversation, len(self.codes)))
        self.day.append(item.time.toordinal() if item.time else 0)
        self.time.append(instant(item.time) if item.time else -np.inf)
        self.said_here.append(isinstance(item, Pair) and item.added_here)
        self.long.append(is_long(item))
        self.embed(position, row, Side.WHOLE, vectors)
        self.items.append(item)
        self.latest[item.id] = row
        return row

    def embed(self, position: int, row: int, side: Side, vectors: NDArray[np.float32]) -> None:
        """Add the vectors of one side of a row, one for each chunk."""
        for vector in vectors:
            self.vectors.append(vector)
            self.vector_rows.append(row)
            self.vector_sides.append(side)
            self.vector_came.append(position)

    def link(self, row: int, source_row: int) -> None:
        """Note a summary's source, by the first row of that source on the arrays below."""
        self.link_rows.append(row)
        self.link_sources.append(source_row)

    def move(self, position: int, item_id: str, state: State) -> None:
        """Change the state of an item's latest version."""
        row = self.latest[item_id]
        self.moves.append((position, row, int(self.state.values[row])))
        self.state.values[row] = state
