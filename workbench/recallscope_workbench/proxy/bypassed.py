"""The requests that went straight to the model, for the workbench to list. No text is kept."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256
from pathlib import Path

from filelock import FileLock
from pydantic import TypeAdapter

from recallscope.paths import cache_folder
from recallscope.permissions import FILE_MODE, make_private_folder, write_private

KEPT = 200


@dataclass(frozen=True, kw_only=True)
class Bypass:
    """One request that had no recall and was not stored."""

    time: datetime
    reason: str
    model: str
    characters: int  # of its last message


_LIST = TypeAdapter(list[Bypass])


def bypassed(store_id: str) -> list[Bypass]:
    """The latest, oldest first."""
    try:
        return _LIST.validate_json(_path(store_id).read_bytes())
    except (OSError, ValueError):
        return []


def note_bypass(store_id: str, bypass: Bypass) -> None:
    """Add one. They are kept out of the store's log, since a client may send several a turn."""
    path = _path(store_id)
    with suppress(OSError):
        make_private_folder(path.parent)
        with FileLock(path.with_suffix(".lock"), timeout=5, mode=FILE_MODE):
            partial = path.with_suffix(".new")
            write_private(partial, _LIST.dump_json([*bypassed(store_id), bypass][-KEPT:]))
            partial.replace(path)


def _path(store_id: str) -> Path:
    return cache_folder() / "bypassed" / f"{sha256(store_id.encode()).hexdigest()[:32]}.json"
