"""Import and export."""

import os
from pathlib import Path
from typing import IO

import pyarrow as pa

from recallscope.api.base import Base
from recallscope.errors import InputError
from recallscope.formats.arrow import to_arrow
from recallscope.formats.export import ExportFormat, export
from recallscope.formats.first_pass import read_history
from recallscope.formats.importing import import_history, preview_history
from recallscope.formats.report import ImportReport
from recallscope.records.progress import OnProgress, ignore_progress
from recallscope.store.backup import is_backup, refuse_inside
from recallscope.store.plain_table import SUFFIX, write_table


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
        `encoding` names that of files that are not UTF-8 and have no byte order mark.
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

        The format is that of the path's suffix, or else JSON Lines. `lance` writes `to_arrow` as a
        LanceDB table: `folder/name.lance`, or `memories` in any other folder.
        """
        if format == "lance" and not isinstance(file, str | os.PathLike):
            raise InputError("A LanceDB table is a folder, so give its path.")
        if isinstance(file, str | os.PathLike):
            path = Path(file).expanduser()
            refuse_inside(self._runtime.store.location, path, "An export")
            if format == "lance" or (format is None and path.suffix == SUFFIX):
                write_table(table := self.to_arrow(), path)
                return len(table)
            if path.is_file() and is_backup(path):
                raise InputError(
                    f"{path} is a backup, which holds more than an export; choose another name."
                )
        return export(self._runtime.store.snapshot(), file, format)

    def to_arrow(self) -> pa.Table:
        """The live memories of all levels, with typed columns and a fixed-size `vector`."""
        return to_arrow(self._runtime.store.snapshot())
