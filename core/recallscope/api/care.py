"""Summarising, checking, backing up and re-embedding."""

from recallscope.api.base import Base
from recallscope.curation.background import Pending
from recallscope.curation.vectors import fill_vectors
from recallscope.records.progress import OnProgress, ignore_progress
from recallscope.tree.grow import grow


class CareMethods(Base):
    """Summarising, checking, backing up and re-embedding."""

    def pending(self) -> Pending:
        """The summaries and vectors that are still to be made, and what holds them up."""
        return self._background.pending()

    def summarise(self, *, extractive: bool = False, progress: OnProgress = ignore_progress) -> int:
        """Write the summaries that are due now, and return how many. `extractive` asks no model."""
        with self._runtime.store.locks.hold("summarise"):
            fill_vectors(self._runtime)
            return grow(self._runtime, extractive=extractive, progress=progress)
