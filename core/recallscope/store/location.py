"""Where a store lives: a folder, or an s3:// URI."""

import errno
import os
import re
import stat
from collections.abc import Mapping
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import Any

import lancedb

from recallscope.errors import StoreError
from recallscope.paths import restrict_own_folders
from recallscope.permissions import make_private_folder, restrict
from recallscope.store.log import STORAGE_ERRORS

LOCKS = "locks"
LOG_FOLDER = re.compile(r"log_\d+\.lance")
# What file managers leave in a folder that looks empty.
_IGNORED_FILES = {".DS_Store", "Thumbs.db", "desktop.ini", ".gitkeep", ".keep", "lost+found"}


class Location:
    """A place for a store, and the errors that name it."""

    def __init__(
        self, path: str | os.PathLike[str], storage_options: Mapping[str, str] | None = None
    ) -> None:
        text = os.fspath(path)
        scheme = re.match(r"([a-zA-Z][\w+.-]+)://", text)
        if scheme and scheme[1] != "s3":
            raise StoreError(f"A store is a folder or an s3:// URI, not {scheme[0]}.")
        if not text.strip():
            raise StoreError("The store's path is empty.")
        self.folder = None if scheme else Path(text).expanduser().resolve()
        self.uri = str(self.folder or text.rstrip("/"))
        self._options = dict(storage_options) if storage_options else None

    def has_log(self) -> bool:
        """Whether the folder holds a store. Refuses a file, and a folder of other things."""
        assert self.folder is not None
        try:
            names = {entry.name for entry in self.folder.iterdir()}
        except FileNotFoundError:
            return False
        except NotADirectoryError:
            raise StoreError(f"{self.uri} is not a folder, so it cannot hold a store.") from None
        except OSError as error:
            raise self.failure("read", error) from error
        if any(map(LOG_FOLDER.fullmatch, names)):
            return True
        if others := sorted(names - _IGNORED_FILES - {LOCKS}):
            raise StoreError(
                f"{self.uri} is not a Recallscope store: it holds other files, such as "
                f"{others[0]!r}; choose a new or empty folder."
            )
        return False

    def stamp(self, generation: int) -> object:
        """Changes when a log's folder is swapped for another of the same name."""
        if self.folder is None:
            return None
        status = (self.folder / f"log_{generation}.lance").stat()
        return status.st_ino, status.st_mtime_ns

    def connect(self) -> Any:
        """A LanceDB connection whose reads always see the latest commit."""
        try:
            if self.folder:
                make_private_folder(self.folder)
            self.restrict()
            restrict_own_folders()
            return lancedb.connect(
                self.uri,
                read_consistency_interval=timedelta(0),
                storage_options=self._options,
                # Rows are read once, into the catalog; LanceDB's caches would hold them twice.
                session=lancedb.Session(
                    index_cache_size_bytes=1 << 20, metadata_cache_size_bytes=8 << 20
                ),
            )
        except STORAGE_ERRORS as error:
            raise self.failure("opened", error) from error

    def restrict(self) -> None:
        """Close the store to other accounts. One that was made read-only is left as it is.

        LanceDB creates files by the umask, so this follows each write. Until then, the mode of
        the store's folder protects them.
        """
        if self.folder is None:
            return
        with suppress(OSError):  # the next read or write reports it
            if self.folder.stat().st_mode & stat.S_IWUSR:
                restrict(self.folder)
                for entry in self.folder.iterdir():
                    if entry.name == LOCKS or LOG_FOLDER.fullmatch(entry.name):
                        restrict(entry, recursive=True)

    def failure(self, verb: str, error: BaseException) -> StoreError:
        """A storage error as one sentence: the store cannot be `verb`, and why."""
        text = str(error).lower()
        code = getattr(error, "errno", None)
        if code in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) or re.search(
            "no space left|quota exceeded|not enough space|file too large", text
        ):
            cause = "the disk is full; free some space and try again"
        elif code in (errno.EROFS, errno.EACCES, errno.EPERM) or re.search(
            "permission denied|read-only|access is denied|not permitted", text
        ):
            cause = "it is read-only, or permission is denied"
        else:
            detail = re.split(r", (?:location: )?/|\n", str(error))[0][:200].rstrip(". ")
            cause = detail
            if self.folder and verb == "read":
                cause = f"a file is damaged or missing ({detail}); {self.salvage_advice}"
        return StoreError(f"The store at {self.uri} cannot be {verb}: {cause}.")

    @property
    def salvage_advice(self) -> str:
        """What to do about damage."""
        command = f'recallscope salvage --store "{self.uri}" --to NEW_FOLDER'
        return f"restore a backup, or save what can be read with `{command}`"

    def size(self) -> int | None:
        """Bytes on disk, or None for a remote store."""
        if self.folder is None:
            return None
        total = 0
        for path in self.folder.rglob("*"):
            try:
                total += path.stat().st_size if path.is_file() else 0
            except FileNotFoundError:  # cleaned up meanwhile
                continue
        return total
