"""Writing an ordinary LanceDB table, which is no store, for the user's own code."""

import re
from contextlib import suppress
from pathlib import Path

import pyarrow as pa

from recallscope.errors import InputError
from recallscope.permissions import make_private_folder, restrict
from recallscope.store.location import LOG_FOLDER

SUFFIX = ".lance"


def write_table(table: pa.Table, path: Path) -> Path:
    """`folder/name.lance` is the table `name` of the database `folder`. Returns where it lies."""
    import lance

    path = path if path.suffix == SUFFIX else path / f"memories{SUFFIX}"
    if not re.fullmatch(r"[\w.-]+", path.stem, re.ASCII):
        raise InputError(
            f"LanceDB cannot open a table named {path.stem!r}; use only a to z, digits, - and _."
        )
    if LOG_FOLDER.fullmatch(path.name):
        raise InputError(f"{path.name} would be taken for a store's log; choose another name.")
    for folder in path.resolve().parents:
        if any(LOG_FOLDER.fullmatch(table.name) for table in folder.glob(f"*{SUFFIX}")):
            raise InputError(f"{folder} holds a store; put the table in a folder of its own.")
    if path.exists():
        raise InputError(f"{path} is there already, and a table is never written over.")
    try:
        make_private_folder(path)
        lance.write_dataset(table, str(path))
    except (OSError, ValueError) as error:
        with suppress(OSError):  # an empty folder would stand in the way of the next try
            path.rmdir()
        raise InputError(f"{path} cannot be written ({error!s:.200}).") from error
    restrict(path, recursive=True)
    return path
