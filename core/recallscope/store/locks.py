"""Named locks that hold between threads and between processes, and die with their process."""

from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from typing import Literal

from filelock import FileLock, Timeout

from recallscope.errors import StoreError
from recallscope.paths import cache_folder
from recallscope.permissions import FILE_MODE, make_private_folder
from recallscope.store.location import LOCKS, Location

# Take them in this order.
Name = Literal["turn", "summarise", "embed", "upkeep", "write"]
_TIMEOUT_SECONDS = 600


class Locks:
    """The locks of one store. For a remote one they cover this machine; a lease does the rest."""

    def __init__(self, location: Location) -> None:
        self._location = location
        digest = sha256(location.uri.encode("utf-8", "replace")).hexdigest()[:16]
        self._folder = (location.folder or cache_folder() / digest) / LOCKS

    def take(self, name: Name, seconds: float = 0) -> FileLock | None:
        """The lock, to be released from any thread; None if it stays taken for `seconds`."""
        lock = FileLock(self._folder / f"{name}.lock", mode=FILE_MODE, thread_local=False)
        try:
            make_private_folder(self._folder)
            lock.acquire(timeout=seconds, poll_interval=0.003)
        except Timeout:
            return None
        except OSError as error:
            raise self._location.failure("written", error) from error
        return lock

    @contextmanager
    def hold(self, name: Name) -> Iterator[None]:
        """Wait for a lock and hold it. Not re-entrant."""
        lock = self.take(name, _TIMEOUT_SECONDS)
        if lock is None:
            raise StoreError(
                f"The store at {self._location.uri} has been busy in another process for "
                f"{_TIMEOUT_SECONDS // 60} minutes; let that finish and try again."
            )
        try:
            yield
        finally:
            lock.release()
            if name == "write":  # every change to the log's files ends under this lock
                self._location.restrict()
