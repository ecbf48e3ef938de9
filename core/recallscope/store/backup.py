"""The whole log in one Parquet file, and back."""

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

import pyarrow.parquet as pq

from recallscope.errors import FormatError, InputError, StoreError
from recallscope.permissions import open_private
from recallscope.records.memory import new_id
from recallscope.store.arrow import SCHEMA, from_batch, to_batch
from recallscope.store.entries import Row, decode, encode, read_header
from recallscope.store.location import Location
from recallscope.store.log import STORAGE_ERRORS
from recallscope.store.migrations import FORMAT_VERSION
from recallscope.store.store import Store

_PAGE_ROWS = 512


def write_backup(store: Store, file: Path) -> None:
    """Write the backup beside `file` and rename it, so that a failure spoils no earlier one."""
    refuse_inside(store.location, file, "A backup")
    if file.exists() and not is_backup(file):
        raise InputError(f"{file} exists and is not a Recallscope backup; choose another name.")
    if file.exists() and _owner(file) not in (None, store.snapshot().header.id):
        raise InputError(f"{file} is the backup of another store; choose another name.")
    draft = file.with_name(f".{file.name}.{new_id()}")
    try:
        with open_private(draft) as stream:
            with store.still(), pq.ParquetWriter(stream, SCHEMA, compression="zstd") as writer:
                rows = store.rows()
                while page := list(islice(rows, _PAGE_ROWS)):
                    writer.write_batch(to_batch(page))
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(file)
    except OSError as error:
        raise StoreError(
            f"The backup {file} cannot be written: {error.strerror or error}."
        ) from error
    finally:
        draft.unlink(missing_ok=True)


def restore_backup(file: Path, location: Location) -> None:
    """Make the store at `location` from a backup, unless one that holds memories is there."""
    rows = _read(file)
    header = read_header(next(rows), f"The backup {file}")
    for _ in rows:  # a damaged file is refused before anything is made
        pass
    store = Store(location, lambda: header)
    try:
        with store.frozen() as snapshot:
            if snapshot.pairs.size or snapshot.summaries.size:
                raise StoreError(
                    f"The store at {location.uri} already holds memories; restore into a new one."
                )
            store.replace(_read(file))
    finally:
        store.close()


def refuse_inside(location: Location, file: Path, what: str) -> None:
    """A forget cannot reach a copy, so none may lie in the store's folder."""
    if location.folder and file.resolve().is_relative_to(location.folder):
        raise InputError(
            f"{what} inside the store would keep forgotten text there; put it elsewhere."
        )


def _owner(file: Path) -> str | None:
    with suppress(FormatError):
        return next(_read(file)).id
    return None


def is_backup(file: Path) -> bool:
    """Whether the file is a backup of any store."""
    try:
        return bool(pq.read_schema(file).names == SCHEMA.names)
    except STORAGE_ERRORS:
        return False


def _read(file: Path) -> Iterator[Row]:
    if not file.is_file():
        raise FormatError(f"There is no file {file}.")
    if not is_backup(file):
        raise FormatError(f"{file} is not a Recallscope backup, or it was cut short.")
    try:
        with pq.ParquetFile(file) as source:
            rows = (row for batch in source.iter_batches(_PAGE_ROWS) for row in from_batch(batch))
            first = next(rows, None)
            if first is None:
                raise ValueError("it is empty")
            header = read_header(first, f"The backup {file}")
            for row in chain([first], rows):
                entry = decode(row, header)
                yield row if header.format == FORMAT_VERSION else encode(row.position, entry)
    except (*STORAGE_ERRORS, KeyError) as error:
        raise FormatError(f"The backup {file} is damaged: {error!s:.120}.") from error
