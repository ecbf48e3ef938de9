"""A local log's data files, read one by one and without the table's lists of versions."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from recallscope.store.arrow import from_batch
from recallscope.store.entries import Row

_SLICE_ROWS = 16


@dataclass
class Contents:
    """The rows of a file that are as they were written, and how many are not."""

    rows: list[Row] = field(default_factory=list)
    damaged: int | None = 0  # None if the file cannot be opened


def data_files(table: Path) -> list[Path]:
    """Oldest first."""
    return sorted(table.glob("data/*.lance"), key=lambda file: file.stat().st_mtime_ns)


def orphans(table: Path, latest: Callable[[], tuple[int, int]]) -> int:
    """How many files hold commits that are no longer listed. `latest` is (position, version)."""
    # In this order, so that a commit that is made meanwhile is not taken for a lost one.
    strays, announced = _unlisted_files(table), announced_version(table)
    last, version = latest()
    firsts = (min((row.position for row in read_file(file).rows), default=-1) for file in strays)
    starts = [start for start in firsts if start > last]
    # A crash leaves files that follow the last commit directly, and announces none.
    return len(starts) if announced > version or max(starts, default=0) > last + 1 else 0


def _unlisted_files(table: Path) -> list[Path]:
    files, lists = list(table.glob("data/*.lance")), b""
    for manifest in table.glob("_versions/*.manifest"):
        with suppress(FileNotFoundError):  # cleaned up meanwhile
            lists += manifest.read_bytes()
    return [file for file in files if file.name.encode() not in lists]


def announced_version(table: Path) -> int:
    """The latest version that a writer has noted as committed; 0 if there is no such note."""
    with suppress(OSError, ValueError, KeyError):
        hint = (table / "_versions/latest_version_hint.json").read_bytes()
        return int(json.loads(hint)["version"])
    return 0


def read_file(file: Path) -> Contents:
    """As much as can be read."""
    from lance.file import LanceFileReader

    contents, size = Contents(), None
    with _ignore_any_failure():
        reader = LanceFileReader(str(file))
        size = reader.num_rows()
    if size is None:
        return Contents(damaged=None)

    def read(start: int, count: int) -> None:
        with _ignore_any_failure():
            batches = reader.read_range(start, count).to_batches()
            contents.rows += [row for batch in batches for row in from_batch(batch)]
            return
        step = _SLICE_ROWS if count > _SLICE_ROWS else 1
        for at in range(start, start + count, step) if count > 1 else ():
            read(at, min(step, start + count - at))

    read(0, size)
    contents.damaged = size - len(contents.rows)
    return contents


@contextmanager
def _ignore_any_failure() -> Iterator[None]:
    try:
        yield
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException:  # noqa: BLE001 - a panic in Rust is no `Exception`
        pass
