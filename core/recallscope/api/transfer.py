"""Import and export."""

import os
from pathlib import Path

from recallscope.api.base import Base
from recallscope.formats.importing import ImportReport, import_file
from recallscope.records.progress import OnProgress, ignore_progress


class TransferMethods(Base):
    """Import and export."""

    def import_file(
        self, path: str | os.PathLike[str], *, progress: OnProgress = ignore_progress
    ) -> ImportReport:
        """Add what is new in a chat history, with extractive summaries. Needs no chat model."""
        return import_file(self._runtime, Path(path), progress)
