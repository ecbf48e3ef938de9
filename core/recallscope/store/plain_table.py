"""Writing an ordinary LanceDB table, which is no store, for the user's own code."""

import re
from pathlib import Path

import pyarrow as pa

from recallscope.errors import InputError

SUFFIX = ".lance"


def write_table(table: pa.Table, path: Path) -> Path:
    """`folder/name.lance` is the table `name` of the database `folder`. Returns where it lies."""
    import lance

    path = path if path.suffix == SUFFIX else path / f"memories{SUFFIX}"
    if not re.fullmatch(r"[\w.-]+", path.stem, re.ASCII):
        raise InputError(
            f"LanceDB cannot open a table named {path.stem!r}; use only a to z, digits, - and _."
        )
    if path.exists():
        raise InputError(f"{path} is there already, and a table is never written over.")
    try:
        lance.write_dataset(table, str(path))
    except (OSError, ValueError) as error:
        raise InputError(f"{path} cannot be written ({error!s:.200}).") from error
    return path
