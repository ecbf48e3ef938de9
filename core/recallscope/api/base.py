"""The state that all parts of `Memory` share, and internal access to it."""

from collections.abc import Sequence

from recallscope.runtime import Runtime
from recallscope.store.snapshot import Snapshot
from recallscope.upkeep.background import Background


class Base:
    """The state of an open `Memory`."""

    _runtime: Runtime
    _background: Background


def runtime_of(memory: Base) -> Runtime:
    """For the workbench and benchmarks. Not public: it may change in any release."""
    return memory._runtime


def snapshot_of(memory: Base) -> Snapshot:
    """Memory as it stands, as arrays. Not public: it may change in any release."""
    return memory._runtime.store.snapshot()


def id_list(ids: str | Sequence[str]) -> tuple[str, ...]:
    """One id or several; a lone string is never read as its characters."""
    return (ids,) if isinstance(ids, str) else tuple(ids)
