"""The formats that can be imported. Each file here defines a `READER`, and is found by itself."""

import pkgutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any

from recallscope.formats.drafts import Parsed
from recallscope.formats.files.rows import Record


@dataclass(frozen=True, kw_only=True)
class Reader:
    """One format. `read` is given each run of records that `matches`, and raises `ShapeError`."""

    name: str
    matches: Callable[[dict[str, Any]], bool]
    read: Callable[[Iterator[Record]], Iterator[Parsed]]
    by_conversation: bool = False  # each record is a conversation, so a bad one can be skipped
    generic: bool = False  # its shape is so common that the other readers are asked first
    open_ended: bool = False  # it has no fixed schema, so an unknown key may hold a message


@cache
def readers() -> tuple[Reader, ...]:
    """Every reader, in the order in which they are asked."""
    modules = (import_module(f"{__name__}.{each.name}") for each in pkgutil.iter_modules(__path__))
    return tuple(sorted((module.READER for module in modules), key=lambda reader: reader.generic))


def reader_for(value: object) -> Reader | None:
    """The reader that knows a record's shape."""
    if not isinstance(value, dict):
        return None
    return next((reader for reader in readers() if reader.matches(value)), None)
