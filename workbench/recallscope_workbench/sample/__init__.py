"""A fictional history with scripted replies and summaries, played through the real pipeline."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from recallscope import Memory
from recallscope.api.base import runtime_of, snapshot_of
from recallscope.errors import EmbedderMismatchError, InputError
from recallscope.records.memory import Pair
from recallscope.records.profile import ProfileMark
from recallscope.records.progress import OnProgress, ignore_progress
from recallscope.runtime import Runtime
from recallscope.store.entries import Entry, Header, Row, SettingsChange, encode
from recallscope.store.snapshot import Snapshot
from recallscope.store.store import Store
from recallscope_workbench.sample.play import add_traces, write_history
from recallscope_workbench.sample.script import read_script

__all__ = ["fill_in_traces", "has_sample", "lacks_traces", "load_history", "load_sample"]


def load_sample(memory: Memory, progress: OnProgress = ignore_progress) -> int:
    """Fill an empty store with the sample and its traces, and return how many pairs that added.

    It needs no chat model. A store that already holds the sample gains only what it lacks, and
    settings that were changed beforehand stay.
    """
    added = load_history(memory, progress)
    fill_in_traces(memory, progress)
    return added


def load_history(memory: Memory, progress: OnProgress = ignore_progress) -> int:
    """The quick part: all but the traces. It lands whole or not at all."""
    if not _wants_sample(snapshot_of(memory)):
        return 0
    runtime = runtime_of(memory)
    with (
        TemporaryDirectory(prefix="recallscope-sample-", ignore_cleanup_errors=True) as folder,
        Memory.open(Path(folder) / "store", embedder=runtime.embedder, background=False) as scratch,
    ):
        write_history(scratch, read_script(), progress)
        return _move(runtime_of(scratch).store, runtime)


def fill_in_traces(memory: Memory, progress: OnProgress = ignore_progress) -> None:
    """The slow part. The store can be used meanwhile."""
    if lacks_traces(memory):
        add_traces(runtime_of(memory), read_script(), progress)


def lacks_traces(memory: Memory) -> bool:
    """Whether the store holds the sample's history, and none of its turns yet."""
    snapshot = snapshot_of(memory)
    pairs = (snapshot.get(turn.id) for turn in snapshot.every_turn)
    is_traced = (isinstance(pair, Pair) and pair.origin == "sample" for pair in pairs)
    # `write_history` ends with this mark. An imported export of the sample lacks it.
    was_played = snapshot.note(ProfileMark, "model") is not None
    return was_played and _began_as_sample(snapshot) and not any(is_traced)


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
    """The played log under the store's own header."""

    def change(position: int, entry: Entry) -> Entry:
        if isinstance(entry, Header):
            return replace(before.header, reembedded_at=0, erased_at=0)
        return entry

    yield from played.rows(change)
    sample = played.snapshot()
    if chosen := before.settings_stack[0].differences(before.settings):
        kept = SettingsChange(sample.settings.changed(**chosen), runtime.clock())
        yield encode(sample.position + 1, kept)
