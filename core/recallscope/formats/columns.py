"""Finding columns by name, however the name is spelled."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

Columns = Mapping[str, Sequence[str]]


@lru_cache(maxsize=1024)
def plain_name(name: str) -> str:
    """`Created At (UTC)`, `created_at` and `createdAt` are one name."""
    return re.sub(r"\(.*\)|[\W_]", "", unicodedata.normalize("NFKC", name[:100])).casefold()


class Layout:
    """Maps each column to the other names that it may have, most likely first."""

    def __init__(self, columns: Columns) -> None:
        self._columns = columns
        # The rows of a file have the same names, so each set of them is looked up once.
        self._found = lru_cache(maxsize=32)(self._find)

    def find(self, names: Iterable[str]) -> Mapping[str, str]:
        """For each column that is present, the name under which it stands."""
        return self._found(tuple(names))

    def pick(self, record: Mapping[str, Any]) -> dict[str, Any]:
        """The record's values under the columns' own names."""
        return {column: record[name] for column, name in self.find(record).items()}

    def _find(self, names: tuple[str, ...]) -> dict[str, str]:
        present = {plain_name(name): name for name in reversed(names)}
        found = {}
        for column, others in self._columns.items():
            for name in (column, *others):
                if (key := plain_name(name)) in present:
                    found[column] = present.pop(key)
                    break
        return found
