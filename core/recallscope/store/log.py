"""The log as a LanceDB table.

One `add` is atomic and nothing spans tables, so the whole store is one table. To erase text, the
log is copied without it into the next generation, `log_2` after `log_1`, and the old one goes.
"""

import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta
from itertools import islice
from typing import Any

import pyarrow as pa
from lancedb.expr import col, lit

from recallscope.store.arrow import SCHEMA, from_batch, to_batch
from recallscope.store.entries import Row

# What LanceDB and Arrow raise for storage that is full, read-only, damaged or gone.
STORAGE_ERRORS = (OSError, RuntimeError, ValueError, pa.ArrowException)

# `clean` runs under the write lock, and readers retry.
warnings.filterwarnings("ignore", message=r"optimize\(.*(cleanup_older_than|delete_unverified)")

_NAME = re.compile(r"log_(\d+)")
_PAGE_ROWS = 4096
# Compaction copies the last fragment each time, so a small one keeps it cheap.
_FRAGMENT_ROWS = 1024
_NEVER = timedelta(days=36_500)


def generations(database: Any) -> list[int]:
    """The numbers of the logs in a database, newest first. One may be unfinished."""
    matches = map(_NAME.fullmatch, database.list_tables().tables)
    return sorted((int(match[1]) for match in matches if match), reverse=True)


def has_version(database: Any, generation: int) -> bool:
    """Whether a log's first commit was ever finished."""
    try:
        database.open_table(f"log_{generation}")
    except STORAGE_ERRORS as error:
        if "was not found" not in str(error):
            raise
        return False
    return True


def drop(database: Any, generation: int) -> None:
    """Delete a log with all its files."""
    database.drop_table(f"log_{generation}", ignore_missing=True)


class Log:
    """One generation of the log."""

    def __init__(self, database: Any, generation: int) -> None:
        self.generation = generation
        self._table = database.open_table(f"log_{generation}")

    @classmethod
    def create(cls, database: Any, generation: int, rows: Iterable[Row]) -> "Log":
        """Write a new log in one commit; it cannot be opened until it is whole."""
        failures: list[BaseException] = []

        def batches() -> Iterator[pa.RecordBatch]:
            remaining = iter(rows)
            try:
                while page := list(islice(remaining, _FRAGMENT_ROWS)):
                    yield to_batch(page)
            except BaseException as error:
                failures.append(error)
                raise

        try:
            reader = pa.RecordBatchReader.from_batches(SCHEMA, batches())
            database.create_table(f"log_{generation}", reader, schema=SCHEMA)
        except STORAGE_ERRORS:
            # An error in `rows` comes back from Rust as a string; raise the original.
            if failures:
                raise failures[0] from None
            raise
        return cls(database, generation)

    @property
    def version(self) -> int:
        """Changes whenever any process commits or compacts."""
        return int(self._table.version)

    def append(self, rows: Sequence[Row]) -> int:
        """Add rows atomically, and return the new version."""
        return int(self._table.add(pa.Table.from_batches([to_batch(rows)])).version)

    def first(self) -> Row:
        """The header row."""
        (row,) = self._read(col("position") == lit(0))
        return row

    def after(self, position: int, *, traces: bool = False) -> Iterator[Row]:
        """The rows past `position`, in order, a page at a time."""
        wanted = col("position") > lit(position)
        if not traces:
            wanted = wanted & (col("kind") != lit("trace"))
        positions = self._positions(wanted)
        step = _PAGE_ROWS // 8 if traces else _PAGE_ROWS
        for start in range(0, len(positions), step):
            page = positions[start : start + step]
            inside = (col("position") >= lit(page[0])) & (col("position") <= lit(page[-1]))
            yield from self._read(wanted & inside)

    def at(self, positions: Sequence[int]) -> list[Row]:
        """The rows at these positions, in order."""
        inside = (col("position") >= lit(min(positions))) & (col("position") <= lit(max(positions)))
        return self._read(inside & col("position").isin(list(positions)))

    def traces(self, ids: Sequence[str]) -> list[Row]:
        """The trace rows that have these ids."""
        return self._read((col("kind") == lit("trace")) & col("id").isin(list(ids)))

    def expire_traces(self, keep: int) -> None:
        """Delete all but the newest `keep` traces."""
        positions = self._positions(col("kind") == lit("trace"))
        if len(positions) > keep:
            self._table.delete(f"kind = 'trace' AND position < {positions[-keep]:d}")

    def version_count(self) -> int:
        """How many versions the table has kept since the last clean-up."""
        return len(self._table.list_versions())

    def compact(self) -> None:
        """Merge small files. Safe beside a writer, since it deletes nothing."""
        options = {"target_rows_per_fragment": _FRAGMENT_ROWS}
        self._table.optimize(cleanup_older_than=_NEVER, compaction_options=options)

    def clean(self) -> None:
        """Delete old versions and the leftovers of crashes. No writer may be at work."""
        self._table.optimize(
            cleanup_older_than=timedelta(0),
            delete_unverified=True,
            compaction_options={"target_rows_per_fragment": 1, "materialize_deletions": False},
        )

    def _positions(self, wanted: Any) -> list[int]:
        found = self._table.search().where(wanted).select(["position"]).limit(None).to_arrow()
        return sorted(found["position"].to_pylist())

    def _read(self, wanted: Any) -> list[Row]:
        found = self._table.search().where(wanted).limit(None).to_arrow()
        rows = [row for batch in found.to_batches() for row in from_batch(batch)]
        return sorted(rows, key=lambda row: row.position)
