"""Finding columns by name, however the name is spelled."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

# Each column with its other names, the likelier first.
Columns = Mapping[str, Sequence[str]]


@lru_cache(maxsize=1024)
def plain_name(name: str) -> str:
    """`Created At (UTC)`, `created_at` and `createdAt` are one name."""
    return re.sub(r"\(.*\)|[\W_]", "", unicodedata.normalize("NFKC", name[:100])).casefold()


def find_columns(names: Sequence[str], columns: Columns) -> dict[str, str]:
    """For each column that is present, the name under which it stands."""
    present = {plain_name(name): name for name in reversed(names)}
    found = {}
    for column, others in columns.items():
        for name in (column, *others):
            if (key := plain_name(name)) in present:
                found[column] = present.pop(key)
                break
    return found


def pick(record: Mapping[str, Any], columns: Columns) -> dict[str, Any]:
    """The record's values under the columns' own names."""
    return {column: record[name] for column, name in find_columns(list(record), columns).items()}
