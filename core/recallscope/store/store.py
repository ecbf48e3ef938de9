"""Opening a store, reading snapshots and committing to it."""

import math
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field

import numpy as np

from recallscope.errors import EmbedderMismatchError, NotFoundError, StoreError
from recallscope.records.messages import PluginState
from recallscope.records.trace import Trace
from recallscope.store.entries import Embedding, Entry, Header, Placed, Put, Row, decode, encode
from recallscope.store.files import orphans
from recallscope.store.lease import Lease
from recallscope.store.location import Location
from recallscope.store.locks import Locks
from recallscope.store.log import STORAGE_ERRORS, Log, drop, generations, has_version
from recallscope.store.migrations import FORMAT_VERSION
from recallscope.store.reader import Reader
from recallscope.store.snapshot import Snapshot
from recallscope.text.clean import clean_text
from recallscope.text.plural import counted

Change = Callable[[int, Entry], Entry | None]  # gives back the same object for no change
COMMITS_BETWEEN_UPKEEP = 50
_SPARE_BYTES = 2_000_000  # for the commits that come before and after a copy of the log


@dataclass
class Transaction:
    """The latest state, which no other writer can change, and what is to be added to it."""

    snapshot: Snapshot
    entries: list[Entry] = field(default_factory=list)

    def add(self, *entries: Entry) -> None:
        self.entries += entries


class Store:
    """Safe to share between threads, and to open in many processes at once."""

    def __init__(self, location: Location, new_header: Callable[[], Header]) -> None:
        """Open the store at `location`, or make one that starts with `new_header()`."""
        self.location = location
        self.locks = Locks(location)
        self.on_commit: Callable[[], None] = lambda: None
        # Returns entries derived from a commit's own, such as readings, to commit with them.
        self.derive: Callable[[Snapshot, Sequence[Entry]], list[Entry]] = lambda *_: []
        # Asked for first, so that an embedder that cannot be loaded leaves no folder behind.
        header = new_header() if location.folder and not location.has_log() else None
        self._database = location.connect()
        self._lease = None if location.folder else Lease(self._database, location.uri)
        self._reader = Reader(location, self._database)
        self._closed = self._is_whole = False
        with self._storage("opened"):
            if not self._exists():
                self._create(header or new_header())
        self._compacted_version: int | None = None
        self.snapshot()

    @property
    def known_embedder(self) -> str:
        """The embedder's name as of the latest read."""
        return self._reader.catalog.header.embedder

    def snapshot(self, position: int | None = None) -> Snapshot:
        """Memory as it stands now, or as it stood at `position`."""
        if self._closed:
            raise StoreError(f"The store at {self.location.uri} has been closed.")
        return self._reader.snapshot(position)

    def traces(self, ids: Sequence[str]) -> dict[str, Trace]:
        """Those of the traces that are still kept, by id."""
        return self._reader.traces(ids)

    def trace(self, turn_id: str) -> Trace:
        """One turn's trace."""
        turn_id = clean_text(turn_id)
        if trace := self.traces([turn_id]).get(turn_id):
            return trace
        snapshot = self.snapshot()
        if not any(turn.id == turn_id for turn in snapshot.turns):
            raise NotFoundError(f"No turn has the id {turn_id!r}.")
        raise NotFoundError(
            "That turn's trace is gone: its own text was forgotten, or it was deleted under a "
            "limit on the traces that are kept (keep_traces)."
        )

    @contextmanager
    def transaction(self) -> Iterator[Transaction]:
        """Read and write as the only writer. All entries land together, or none does."""
        with self._writing():
            transaction = Transaction(self.snapshot())
            yield transaction
            if not transaction.entries:
                return
            transaction.add(*self.derive(transaction.snapshot, transaction.entries))
            self._check_vectors(transaction)
            _drop_erased_quotes(transaction)
            placed = list(enumerate(transaction.entries, transaction.snapshot.position + 1))
            # A closing trace would be skipped on loading, and its position used twice.
            assert not isinstance(transaction.entries[-1], Trace)
            rows = [encode(*entry) for entry in placed]
            with self._storage("written"):
                if self._lease:
                    self._lease.renew()
                self._reader.apply_commit(placed, self._reader.log.append(rows))
        self.on_commit()

    def commit(self, *entries: Entry) -> None:
        """Add entries that do not depend on the latest state."""
        with self.transaction() as transaction:
            transaction.add(*entries)

    def entries(self) -> Iterator[Placed]:
        """The whole log from disk, header and traces included. Use inside `still` or `frozen`."""
        header = self.snapshot().header
        with self._storage("read"):
            for row in self._reader.log.after(-1, traces=True):
                yield row.position, decode(row, header)

    def rows(self, change: Change = lambda position, entry: entry) -> Iterator[Row]:
        """The log after `change`. Other rows are copied, with any field of a later release."""
        header = self.snapshot().header
        with self._storage("read"):
            for row in self._reader.log.after(-1, traces=True):
                old = decode(row, header)
                if (new := change(row.position, old)) is old and header.format == FORMAT_VERSION:
                    yield row
                elif new is not None:
                    yield encode(row.position, new)

    def lost_commits(self) -> str:
        """A sentence, if there are data files of commits that the table no longer lists."""
        if (folder := self.location.folder) is None:
            return ""
        with self._storage("read"):
            table = folder / f"log_{self._reader.log.generation}.lance"
            count = orphans(table, lambda: (self.snapshot().position, self._reader.log.version))
        if not count:
            return ""
        files = counted(count, "orphaned data file is", "orphaned data files are")
        return (
            f"The store's newest list of versions is lost, so {files} not read; "
            f"{self.location.salvage_advice}."
        )

    @contextmanager
    def frozen(self) -> Iterator[Snapshot]:
        """Keep all writers and upkeep out."""
        with self.locks.hold("upkeep"), self._writing():
            yield self.snapshot()

    @contextmanager
    def still(self) -> Iterator[None]:
        """Keep files from being deleted under a long read. Turns may go on."""
        with ExitStack() as stack:
            with suppress(StoreError):  # a read-only folder cannot be locked, and needs no lock
                stack.enter_context(self.locks.hold("upkeep"))
            yield

    def require_space(self) -> None:
        """Refuse to begin a copy of the log for which the disk has no room."""
        if self.location.folder is None:
            return
        needed = (self.location.size() or 0) + _SPARE_BYTES
        if (free := shutil.disk_usage(self.location.folder).free) < needed:
            raise StoreError(
                f"The disk is too full to rewrite the store at {self.location.uri}. That needs "
                f"{needed / 1e6:,.1f} MB of free space, and there is {free / 1e6:,.1f} MB; free "
                f"{math.ceil((needed - free) / 1e6):,} MB more and try again."
            )

    def replace(self, rows: Iterable[Row]) -> None:
        """Swap the log for `rows` atomically, and delete every old file. Use inside `frozen`."""
        self.require_space()
        old = self._reader.log.generation

        def renewing() -> Iterator[Row]:
            for row in rows:
                if self._lease:
                    self._lease.renew()
                yield row

        with self._storage("written"):
            try:
                Log.create(self._database, old + 1, renewing())
            finally:
                self._drop_other_generations()
        self._compacted_version = None

    def upkeep(self, *, force: bool = False) -> bool:
        """Expire traces, merge small files and free old versions, if enough commits gathered."""
        if not (force or self._upkeep_due()):
            return False
        lock = self.locks.take("upkeep", 600 if force else 0)
        if lock is None:
            return False
        try:
            self.commit()  # refuses a store that has lost commits
            keep = self.snapshot().settings.keep_traces
            with self._storage("compacted"):
                if self._lease:
                    self._lease.renew()
                log = Log(self._database, self._reader.log.generation)
                if keep is not None:
                    log.expire_traces(keep)
                log.compact()
                with self._writing():
                    log.clean()
                self._compacted_version = log.version
        finally:
            lock.release()
        return True

    def upgrade(self) -> None:
        """Copy a log of an earlier format in the current one, as any write would first do."""
        if self._is_old():
            with self.frozen():
                pass

    def drop_leftovers(self) -> None:
        """Delete the log that a crash left beside this one; it may hold forgotten text."""
        with self._storage("read"):
            several = len(generations(self._database)) > 1
        # Whoever is writing a new log at this moment holds the lock, and cleans up.
        if several and (lock := self.locks.take("write")):
            lock.release()
            self.commit()

    def close(self) -> None:
        """Give up a remote store's lease."""
        self._closed = True
        if self._lease:
            with suppress(*STORAGE_ERRORS):  # it runs out by itself
                self._lease.release()

    def _upkeep_due(self) -> bool:
        self.snapshot()
        with self._storage("read"):
            log = self._reader.log
            if self._compacted_version is None or self._compacted_version > log.version:
                self._compacted_version = log.version - log.version_count()
            return log.version - self._compacted_version >= COMMITS_BETWEEN_UPKEEP

    def _exists(self) -> bool:
        found = generations(self._database)
        if found != [1]:
            return bool(found)
        # A first log with no version was cut off, or is being made by another process.
        if self.location.folder is None:
            return has_version(self._database, 1)
        return any((self.location.folder / "log_1.lance").glob("_versions/*.manifest"))

    def _create(self, header: Header) -> None:
        with self.locks.hold("write"):
            if self._lease:
                self._lease.renew()
            if self._exists():
                return
            if self.location.folder:
                data = list(self.location.folder.glob("log_1.lance/data/*.lance"))
                if len(data) > 1 or any(path.stat().st_size > 4096 for path in data):
                    raise self.location.failure("read", OSError("its list of versions is gone"))
            Log.create(self._database, 1, [encode(0, header)])

    @contextmanager
    def _writing(self) -> Iterator[None]:
        with self.locks.hold("write"):
            # A new commit would reuse the positions of lost ones, and upkeep would delete them.
            if not self._is_whole and (lost := self.lost_commits()):
                raise StoreError(f"Nothing is written to this store. {lost}")
            self._is_whole = True
            with self._storage("written"):
                if self._lease:
                    self._lease.renew()
                self._drop_other_generations()
            if self._reader.catalog.header.format < FORMAT_VERSION and self._is_old():
                self.replace(self.rows())
            yield

    def _is_old(self) -> bool:
        return self.snapshot().header.format < FORMAT_VERSION

    def _drop_other_generations(self) -> None:
        found = generations(self._database)
        if len(found) > 1:
            self.snapshot()
            for generation in found:
                if generation != self._reader.log.generation:
                    drop(self._database, generation)

    def _check_vectors(self, transaction: Transaction) -> None:
        header = transaction.snapshot.header
        for entry in transaction.entries:
            if not isinstance(entry, Put | Embedding) or not len(entry.vectors):
                continue
            if entry.embedder not in ("", header.embedder):
                raise EmbedderMismatchError(
                    f"The store was moved to {header.embedder} while this was embedded with "
                    f"{entry.embedder}; try again."
                )
            if entry.vectors.shape[1] != header.dimension or not np.isfinite(entry.vectors).all():
                raise StoreError(f"A vector must be {header.dimension} finite numbers.")

    @contextmanager
    def _storage(self, verb: str) -> Iterator[None]:
        try:
            yield
        except STORAGE_ERRORS as error:
            raise self.location.failure(verb, error) from error


def _drop_erased_quotes(transaction: Transaction) -> None:
    """A turn that began before a forget may quote the forgotten text, so it keeps no trace."""
    erased_at = transaction.snapshot.erased_at
    entries = transaction.entries
    if any(isinstance(entry, Trace) and entry.search.position < erased_at for entry in entries):
        entries[:] = [entry for entry in entries if not isinstance(entry, Trace | PluginState)]
