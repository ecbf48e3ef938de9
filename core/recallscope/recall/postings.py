"""Which rows hold which term: a compact index that grows with a level and never changes a row."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from recallscope.records.memory import Item
from recallscope.records.sides import said
from recallscope.store.level import Level
from recallscope.text.words import words

_MERGED_POSTINGS = 1 << 19  # larger segments are left alone, so no turn pays for a long merge
Ints = NDArray[np.int32]


@dataclass(frozen=True)
class Field:
    """The text of each item that an index is made from."""

    name: str
    text: Callable[[Item], str]


WHOLE = Field("whole", lambda item: item.text)
SAID = Field("said", said)


@dataclass(frozen=True)
class _Segment:
    """The postings of consecutive rows, by term and then by row."""

    terms: Ints  # each once, ascending
    starts: Ints  # one more than `terms`
    rows: Ints
    counts: NDArray[np.uint8]

    @classmethod
    def of(cls, terms: Ints, rows: Ints, counts: NDArray[np.uint8]) -> "_Segment":
        starts = np.flatnonzero(np.diff(terms, prepend=-1))
        return cls(terms[starts], np.append(starts, len(terms)).astype(np.int32), rows, counts)

    def span(self, term: int) -> slice:
        at = int(self.terms.searchsorted(np.int32(term)))
        if at == len(self.terms) or self.terms[at] != term:
            return slice(0, 0)
        return slice(self.starts[at], self.starts[at + 1])

    def followed_by(self, later: "_Segment") -> "_Segment":
        both = (self, later)
        terms = np.concatenate([part.terms.repeat(np.diff(part.starts)) for part in both])
        order = np.argsort(terms, kind="stable")
        rows = np.concatenate([part.rows for part in both])
        counts = np.concatenate([part.counts for part in both])
        return _Segment.of(terms[order], rows[order], counts[order])


class Postings:
    """Shared by all positions and threads. Readers name the rows they can see."""

    def __init__(self) -> None:
        self._ids: dict[str, int] = {}
        self._segments: list[_Segment] = []
        self._lengths: NDArray[np.float32] = np.zeros(0, np.float32)

    @classmethod
    def of(cls, level: Level[Any], field: Field = WHOLE) -> "Postings":
        """The level's index, holding at least its rows."""
        field = WHOLE if field is SAID and not level.long.any() else field
        spellings: dict[str, list[int]] = {}
        return level.incremental_index(
            f"postings of {field.name}",
            cls,
            lambda index, items: index._add([field.text(item) for item in items], spellings),
        )

    def __len__(self) -> int:
        return len(self._lengths)

    def vocabulary(self) -> list[str]:
        """Every term, also those of rows that a reader cannot see."""
        return list(self._ids)

    def holdings(self, size: int) -> tuple[Ints, Ints]:
        """Every term's number beside each row below `size` that holds it."""
        none, segments = np.zeros(0, np.int32), self._segments
        terms = np.concatenate([none, *(s.terms.repeat(np.diff(s.starts)) for s in segments)])
        rows = np.concatenate([none, *(segment.rows for segment in segments)])
        return terms[rows < size], rows[rows < size]

    def lengths(self, size: int) -> NDArray[np.float32]:
        """How many terms each of the first `size` rows has."""
        return self._lengths[:size]

    def find(self, term: str, size: int) -> tuple[Ints, NDArray[np.uint8]]:
        """The rows below `size` that hold a term, ascending, and how often each does."""
        if (term_id := self._ids.get(term)) is None:
            return np.zeros(0, np.int32), np.zeros(0, np.uint8)
        spans = [(segment, segment.span(term_id)) for segment in self._segments]
        rows = np.concatenate([np.zeros(0, np.int32), *(part.rows[at] for part, at in spans)])
        counts = np.concatenate([np.zeros(0, np.uint8), *(part.counts[at] for part, at in spans)])
        end = rows.searchsorted(np.int32(size))
        return rows[:end], counts[:end]

    def _add(self, texts: Sequence[str], spellings: dict[str, list[int]]) -> None:
        terms, rows = self._terms(texts, spellings)
        keys, counts = np.unique(terms << 32 | (rows + len(self._lengths)), return_counts=True)
        segment = _Segment.of(
            (keys >> 32).astype(np.int32),
            (keys & 0xFFFFFFFF).astype(np.int32),
            np.minimum(counts, 255).astype(np.uint8),
        )
        segments = list(self._segments)
        while segments and len(segments[-1].rows) <= min(2 * len(segment.rows), _MERGED_POSTINGS):
            segment = segments.pop().followed_by(segment)
        added = np.bincount(rows, minlength=len(texts))
        lengths = np.concatenate([self._lengths, added], dtype=np.float32)
        # In one step, so that an interrupted notebook cell cannot leave rows half indexed.
        self._segments, self._lengths = [*segments, segment], lengths

    def _terms(
        self, texts: Sequence[str], spellings: dict[str, list[int]]
    ) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Every term and its text's index. Arrow splits, so Python sees each spelling only once."""
        pieces = pc.ascii_split_whitespace(pa.array(texts, pa.large_string()))
        coded = pieces.values.dictionary_encode()
        distinct = coded.dictionary.to_pylist()
        ids = self._ids
        for piece in distinct:
            if piece not in spellings:
                spellings[piece] = [ids.setdefault(term, len(ids)) for term in words(piece)]
        lists = [spellings[piece] for piece in distinct]
        sizes = np.fromiter(map(len, lists), np.int64, len(lists))
        flat = np.fromiter(chain.from_iterable(lists), np.int64)
        codes = coded.indices.to_numpy()
        repeats = sizes[codes]
        shifts = (np.cumsum(sizes)[codes] - np.cumsum(repeats)).repeat(repeats)
        rows = np.arange(len(texts)).repeat(np.diff(pieces.offsets.to_numpy()))
        return flat[shifts + np.arange(len(shifts))], rows.repeat(repeats)
