"""Summarising, checking, backing up and re-embedding."""

import os
from collections.abc import Sequence
from pathlib import Path

from recallscope.api.base import Base, id_list
from recallscope.forget.rewrite import erase_expired
from recallscope.models.embedder import Embedder, as_embedder
from recallscope.profile import close_reading
from recallscope.records.progress import OnProgress, ignore_progress
from recallscope.store.backup import write_backup
from recallscope.tree.commit import reset_attempts
from recallscope.tree.grow import grow
from recallscope.tree.rebuild import retire_cut_short
from recallscope.tree.rewrite import rewrite
from recallscope.upkeep.background import Pending
from recallscope.upkeep.reembed import reembed
from recallscope.upkeep.vectors import fill_vectors
from recallscope.upkeep.verify import Health, verify


class MaintenanceMethods(Base):
    """Summarising, checking, backing up and re-embedding."""

    def pending(self) -> Pending:
        """The summaries and vectors that are still to be made, and what holds them up."""
        return self._background.pending()

    def summarise(
        self,
        *,
        extractive: bool = False,
        retry: bool = False,
        progress: OnProgress = ignore_progress,
    ) -> int:
        """Make the vectors, readings and summaries that are due; return how many summaries.

        `extractive` asks no model. `retry` gives windows that failed too often new attempts.
        """
        with self._runtime.store.locks.hold("summarise"):
            if retry:
                reset_attempts(self._runtime)
            fill_vectors(self._runtime, progress)
            snapshot = self._runtime.store.snapshot()
            pairs = [] if extractive else close_reading.due(snapshot)
            if pairs and self._runtime.is_ready(snapshot.settings):
                close_reading.read_closely(self._runtime, pairs, progress=progress)
            return grow(self._runtime, extractive=extractive, progress=progress)

    def rewrite_summaries(
        self, ids: str | Sequence[str] | None = None, *, progress: OnProgress = ignore_progress
    ) -> int:
        """Have the model rewrite these summaries, or all extractive ones; return how many."""
        return rewrite(self._runtime, None if ids is None else id_list(ids), progress)

    def rebuild_tree(self, *, progress: OnProgress = ignore_progress) -> int:
        """Replace the summaries whose windows were cut short; return how many were written.

        The new ones are extractive, and `rewrite_summaries` has the model write them. Summaries
        that you edited or quarantined stay, and so do those above pruned pairs.
        """
        runtime = self._runtime
        with runtime.store.locks.hold("summarise"):
            if not (conversations := retire_cut_short(runtime)):
                return 0
            return grow(runtime, extractive=True, conversations=conversations, progress=progress)

    def check(self) -> Health:
        """Read the whole store from disk and verify it."""
        return verify(self._runtime.store)

    def compact(self) -> None:
        """Free now what upkeep would free in time: old versions, and what your limits let go."""
        erase_expired(self._runtime.store, force=True)
        self._runtime.store.upkeep(force=True)

    def backup(self, file: str | os.PathLike[str]) -> None:
        """Write everything, traces and settings included, to one file for `Memory.restore`."""
        write_backup(self._runtime.store, Path(file).expanduser())

    def reembed(
        self,
        embedder: str | Embedder,
        *,
        prefixes: tuple[str, str] | None = None,
        progress: OnProgress = ignore_progress,
    ) -> int:
        """Move the store to another embedder; return the texts embedded. Safe to interrupt.

        `prefixes` go before queries and before passages, in place of the model's own.
        """
        chosen = as_embedder(embedder, prefixes, self._runtime.servers.ollama)
        count = reembed(self._runtime.store, chosen, progress)
        self._runtime.own_embedder = chosen
        return count
