"""Import and export."""

import os
from pathlib import Path
from typing import IO

from recallscope.api.base import Base
from recallscope.errors import InputError
from recallscope.formats.export import ExportFormat, export
from recallscope.formats.history import read_history
from recallscope.formats.importing import import_history, preview_history
from recallscope.formats.report import ImportReport
from recallscope.records.progress import OnProgress, ignore_progress
from recallscope.store.backup import is_backup, refuse_inside


class TransferMethods(Base):
    """Import and export."""

    def import_file(
        self,
        file: str | os.PathLike[str] | IO[bytes],
        *,
        preview: bool = False,
        day_first: bool | None = None,
        timezone: str | None = None,
        encoding: str | None = None,
        include_forgotten: bool = False,
        wait: bool = True,
        progress: OnProgress = ignore_progress,
    ) -> ImportReport:
        """Add what is new in a file, zip or folder, with extractive summaries and no chat model.

        With `preview`, report what would be added and write nothing. A broken file raises
        `FormatError` and changes nothing; an interrupted import goes on when it is run again.
        `day_first` settles dates such as 01/02/2024. `timezone` is for times that have no local
        offset. Pairs that were forgotten, or pruned for good, need `include_forgotten`.
        With `wait=False` it returns once the text is searchable by keyword, and vectors and
        summaries follow in the background: see `pending`.
        """
        history = read_history(
            file, day_first=day_first, timezone=timezone, encoding=encoding, progress=progress
        )
        if preview:
            snapshot = self._runtime.store.snapshot()
            return preview_history(snapshot, history, include_forgotten=include_forgotten)
        return import_history(
            self._runtime,
            history,
            include_forgotten=include_forgotten,
            wait=wait,
            progress=progress,
        )

    def export(
        self, file: str | os.PathLike[str] | IO[bytes], *, format: ExportFormat | None = None
    ) -> int:
        """Write the live pairs and the tree above them, and return the number of rows.

        The format is that of the path's suffix, or else JSON Lines.
        """
        if isinstance(file, str | os.PathLike):
            path = Path(file).expanduser()
            refuse_inside(self._runtime.store.location, path, "An export")
            if path.is_file() and is_backup(path):
                raise InputError(
                    f"{path} is a backup, which holds more than an export; choose another name."
                )
        return export(self._runtime.store.snapshot(), file, format)
