"""Keeping what Recallscope writes from the machine's other accounts, whatever the umask."""

import os
import stat
import sys
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

FILE_MODE = 0o600
FOLDER_MODE = 0o700
OTHERS = 0o077  # the bits of the group and of everyone else


def make_private_folder(folder: Path) -> None:
    """Make the folder and its missing parents for the owner alone. Existing ones stay as is."""
    if not folder.parent.exists() and folder.parent != folder:
        make_private_folder(folder.parent)
    folder.mkdir(FOLDER_MODE, exist_ok=True)


def open_private(file: Path) -> BinaryIO:
    """Open a file for writing from its start, so that only the owner can read it."""
    stream = open(file, "wb", opener=lambda path, flags: os.open(path, flags, FILE_MODE))  # noqa: SIM115
    if file.is_file():  # it may have existed; a pipe or a terminal is not ours to change
        restrict(file.resolve())
    return stream


def write_private(file: Path, content: bytes) -> None:
    """Write a whole file that only the owner can read."""
    with open_private(file) as stream:
        stream.write(content)


def restrict(path: Path, *, recursive: bool = False) -> None:
    """Take all access from other accounts. Links, and what another account owns, are skipped."""
    if sys.platform == "win32":  # there a file inherits its folder's access list
        return
    # A file may be deleted meanwhile, and some file systems have no modes.
    with suppress(OSError):
        status = path.lstat()
        if stat.S_ISLNK(status.st_mode):
            return
        is_shared_folder = status.st_mode & stat.S_ISVTX  # such as /tmp
        if status.st_mode & OTHERS and status.st_uid == os.geteuid() and not is_shared_folder:
            path.chmod(stat.S_IMODE(status.st_mode) & ~OTHERS)
        if recursive and stat.S_ISDIR(status.st_mode):
            for entry in path.iterdir():
                restrict(entry, recursive=True)
