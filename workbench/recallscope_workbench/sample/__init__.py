"""A fictional history with scripted replies and summaries, played through the real pipeline."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from recallscope import Memory
from recallscope.api.base import runtime_of, snapshot_of
from recallscope.errors import EmbedderMismatchError, InputError
from recallscope.records.memory import Pair
from recallscope.records.progress import OnProgress, ignore_progress
from recallscope.runtime import Runtime
from recallscope.store.entries import Entry, Header, Put, Row, SettingsChange, encode
from recallscope.store.snapshot import Snapshot
from recallscope.store.store import Store
from recallscope_workbench.sample.play import Player
from recallscope_workbench.sample.script import read_script

__all__ = ["has_sample", "load_sample"]


def load_sample(memory: Memory, progress: OnProgress = ignore_progress) -> int:
    """Fill an empty store with the sample, and return how many pairs that added.

    It needs no chat model. The sample is played in a scratch store and lands whole or not at all;
    a store that already holds it is left as it is. Settings that were changed beforehand stay.
    """
    if not _wants_sample(snapshot_of(memory)):
        return 0
    runtime = runtime_of(memory)
    with TemporaryDirectory(prefix="recallscope-sample-", ignore_cleanup_errors=True) as folder:
        player = Player(Path(folder) / "store", runtime.embedder)
        with player.memory:
            player.play(read_script(), progress)
            return _move(runtime_of(player.memory).store, runtime)


def has_sample(memory: Memory) -> bool:
    """Whether the store began as the sample."""
    return _began_as_sample(snapshot_of(memory))


def _began_as_sample(snapshot: Snapshot) -> bool:
    return snapshot.pairs.size > 0 and snapshot.pairs[0].origin == "sample"


def _wants_sample(snapshot: Snapshot) -> bool:
    if snapshot.pairs.size and not _began_as_sample(snapshot):
        raise InputError(
            "This store already holds memories, and the sample would mix fiction into them; "
            "load it into a new store."
        )
    return not snapshot.pairs.size


def _move(played: Store, runtime: Runtime) -> int:
    with runtime.store.frozen() as before, played.frozen() as sample:
        if not _wants_sample(before):
            return 0
        if before.header.embedder != sample.header.embedder:
            raise EmbedderMismatchError("The store's embedder changed meanwhile; try again.")
        runtime.store.replace(_rows(played, before, runtime))
    return sample.pairs.size


def _rows(played: Store, before: Snapshot, runtime: Runtime) -> Iterator[Row]:
    """The played log under the store's own header, its pairs marked as the sample's."""

    def change(position: int, entry: Entry) -> Entry:
        if isinstance(entry, Header):
            return replace(before.header, reembedded_at=0, erased_at=0)
        if isinstance(entry, Put) and isinstance(entry.item, Pair):
            return replace(entry, item=replace(entry.item, origin="sample"))
        return entry

    yield from played.rows(change)
    sample = played.snapshot()
    if chosen := before.settings_stack[0].differences(before.settings):
        kept = SettingsChange(sample.settings.changed(**chosen), runtime.clock())
        yield encode(sample.position + 1, kept)
