"""The one way in which the workbench reads a store. Nothing here writes.

It is for this project's own front ends, and may change in any release.
"""

from collections.abc import Sequence
from datetime import datetime

from recallscope.api.base import Base, runtime_of, snapshot_of
from recallscope.models.embedder import Embedder
from recallscope.records.trace import Trace
from recallscope.settings import Settings
from recallscope.store.entries import Header
from recallscope.store.level import Level, Rows
from recallscope.store.location import Location
from recallscope.store.snapshot import KEPT, Snapshot

__all__ = ["KEPT", "Header", "Level", "Rows", "Snapshot", "StoreView", "lacks_store", "snapshot_of"]


class StoreView:
    """What an open `Memory` holds, beyond what its public methods return."""

    def __init__(self, memory: Base) -> None:
        self._runtime = runtime_of(memory)

    def snapshot(self, position: int | None = None) -> Snapshot:
        """Memory as it stands now, or as it stood at `position`."""
        return self._runtime.store.snapshot(position)

    def traces(self, ids: Sequence[str]) -> dict[str, Trace]:
        """Those of the traces that are still kept, by id."""
        return self._runtime.store.traces(ids)

    @property
    def embedder(self) -> Embedder:
        """The embedder that the store's vectors came from."""
        return self._runtime.embedder

    def now(self) -> datetime:
        """The time by the memory's clock."""
        return self._runtime.clock()

    def model_name(self, settings: Settings) -> str:
        """The name of the chat model that would answer under `settings`."""
        return self._runtime.chat_model(settings).name

    def size(self) -> int | None:
        """Bytes on disk, where that can be known."""
        return self._runtime.store.location.size()

    def is_being_summarised(self) -> bool:
        """Whether another thread or process is writing summaries."""
        if lock := self._runtime.store.locks.take("summarise"):
            lock.release()
        return lock is None


def lacks_store(path: str) -> bool:
    """Whether `path` is a folder in which no store has been made."""
    location = Location(path)
    return bool(location.folder) and not location.has_log()
