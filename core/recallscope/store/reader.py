"""Keeps the catalog up to date with the log, whichever process writes to it."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from threading import RLock
from typing import Any, TypeVar

from recallscope.errors import NotFoundError, StoreError
from recallscope.records.trace import Trace
from recallscope.store.catalog import Catalog
from recallscope.store.entries import Entry, Placed, Row, decode, read_header
from recallscope.store.location import Location
from recallscope.store.log import STORAGE_ERRORS, Log, generations
from recallscope.store.snapshot import Snapshot

T = TypeVar("T")
# Another process may delete files under a read, by cleaning up or by starting a new generation.
_RETRY_PAUSES = (0.0, 0.02, 0.1, 0.3)
_ROWS_AT_ONCE = 512


class Reader:
    """Reads need no file lock, so a read-only store can be inspected."""

    log: Log
    catalog: Catalog

    def __init__(self, location: Location, database: Any) -> None:
        self._location = location
        self._database = database
        self.mutex = RLock()
        self._generations: list[int] | None = None
        self._stamp: object = None
        self._version = -1
        self._latest: Snapshot | None = None

    def snapshot(self, position: int | None = None) -> Snapshot:
        """Memory as it stands now, or as it stood at `position`."""
        with self.mutex:
            self._retry_when_busy(self._catch_up)
            now = self.catalog.position
            if position is not None and position != now:
                if not 0 <= position < now:
                    raise NotFoundError(f"The store has positions 0 to {now}, not {position}.")
                return Snapshot(self.catalog, position)
            if self._latest is None or self._latest.position != now:
                catalog = self.catalog
                snapshot = Snapshot(catalog, now)
                if catalog is not self.catalog:  # it read from the log, and found that rewritten
                    return self.snapshot()
                self._latest = snapshot
            return self._latest

    def traces(self, ids: Sequence[str]) -> dict[str, Trace]:
        """Those of the traces that are still kept, by id."""
        found = self._fetch(Log.traces, ids)
        return {entry.id: entry for _, entry in found if isinstance(entry, Trace)}

    def apply_commit(self, entries: Sequence[tuple[int, Entry]], version: int) -> None:
        """Fold in a commit of this process, which saves reading it back."""
        with self.mutex:
            for position, entry in entries:
                if position > self.catalog.position:
                    self.catalog.apply(position, entry)
            self._version = version

    def _fetch(
        self, select: Callable[[Log, Sequence[T]], list[Row]], keys: Sequence[T]
    ) -> Iterator[Placed]:
        """Entries that are not held in memory, from the log as it is now, a page at a time."""

        def read(page: Sequence[T]) -> list[Placed]:
            with self.mutex:
                self._catch_up()
                log, header = self.log, self.catalog.header
            return [(row.position, decode(row, header)) for row in select(log, page)]

        for at in range(0, len(keys), _ROWS_AT_ONCE):
            yield from self._retry_when_busy(partial(read, keys[at : at + _ROWS_AT_ONCE]))

    def _catch_up(self) -> None:
        found = generations(self._database)
        stamp = self._location.stamp(found[0]) if found else None
        if found != self._generations or len(found) > 1 or stamp != self._stamp:
            self._open_newest(found)
            self._stamp = stamp
        version = self.log.version
        if version != self._version:
            catalog = self.catalog
            for row in self.log.after(catalog.position):
                catalog.apply(row.position, decode(row, catalog.header))
            self._version = version

    def _open_newest(self, found: list[int]) -> None:
        if not found:
            raise StoreError(f"The store at {self._location.uri} has been deleted.")
        try:
            log = Log(self._database, found[0])
        except STORAGE_ERRORS:
            if len(found) == 1:
                raise
            log = Log(self._database, found[1])  # the newest is still being written
        header = read_header(log.first(), f"The store at {self._location.uri}")
        known = self._generations is not None and self.log.generation == log.generation
        if not known or header != self.catalog.header:
            self.catalog = Catalog(header, partial(self._fetch, Log.at))
            self._latest, self._version = None, -1
        self.log, self._generations = log, found

    def _retry_when_busy(self, read: Callable[[], T]) -> T:
        pauses = list(_RETRY_PAUSES)
        while True:
            try:
                return read()
            except (*STORAGE_ERRORS, KeyError) as error:
                if not pauses:
                    raise self._location.failure("read", error) from error
                if self._generations is not None:
                    self._generations = []  # open the table afresh
                time.sleep(pauses.pop(0))
