"""Rows as Arrow batches. LanceDB does not notice a flipped bit, so each row has a checksum."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from zlib import crc32

import numpy as np
import pyarrow as pa

from recallscope.store.entries import Row

SCHEMA = pa.schema(
    [
        ("position", pa.int64()),
        ("kind", pa.string()),
        ("id", pa.string()),
        ("body", pa.large_string()),
        ("vectors", pa.list_(pa.float32())),  # the chunks' vectors, end to end
        ("checksum", pa.uint32()),
    ]
)


def to_batch(rows: Sequence[Row]) -> pa.RecordBatch:
    """The rows as one batch."""
    ends = np.cumsum([0, *(row.vectors.size for row in rows)], dtype=np.int32)
    values = np.concatenate([row.vectors.ravel() for row in rows], dtype=np.float32)
    columns = [pa.array([row[index] for row in rows], SCHEMA[index].type) for index in range(4)]
    sums = pa.array([_checksum(row) for row in rows], pa.uint32())
    return pa.record_batch([*columns, pa.ListArray.from_arrays(ends, values), sums], schema=SCHEMA)


def from_batch(batch: pa.RecordBatch) -> Iterator[Row]:
    """The rows of a batch; `ValueError` at one that is not as it was written."""
    values = batch["vectors"].values.to_numpy(zero_copy_only=False)
    vectors = (values[start:end] for start, end in pairwise(batch["vectors"].offsets.to_pylist()))
    columns = [batch[name].to_pylist() for name in ("position", "kind", "id", "body")]
    for row, checksum in zip(
        map(Row, *columns, vectors), batch["checksum"].to_pylist(), strict=True
    ):
        if _checksum(row) != checksum:
            raise ValueError(f"the checksum of row {row.position} does not match")
        yield row


def _checksum(row: Row) -> int:
    text = f"{row.position} {row.kind} {row.id} {row.body}".encode()
    return crc32(row.vectors.astype("<f4", copy=False).tobytes(), crc32(text))
