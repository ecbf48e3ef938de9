"""The live memory as JSON Lines, CSV or Parquet. Each imports again without loss."""

import csv
import io
import json
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields
from datetime import datetime
from functools import partial
from itertools import islice
from pathlib import Path
from secrets import token_hex
from typing import IO, Any, Literal

from recallscope.errors import InputError
from recallscope.formats.cells import guard
from recallscope.permissions import open_private
from recallscope.profile.entries import profile_of
from recallscope.records.memory import Conversation, Item, State
from recallscope.records.profile import Statement
from recallscope.store.snapshot import Snapshot

ExportFormat = Literal["jsonl", "csv", "parquet", "lance"]
Row = dict[str, Any]
COLUMNS = (
    *("id", "kind", "conversation", "time", "input", "reply", "text", "sources", "title", "origin"),
    *("model", "pinned", "open", "fingerprint", "start", "method", "quarantined", "prompt"),
    *("persona", "saw_persona", "saw_summaries", "source_tokens", "fallback", "reply_tokens"),
    *("profile", "model_title"),
)
ENTRY_FIELDS = tuple(
    one.name for one in fields(Statement) if one.name not in ("source", "conversation", "time")
)
_FLAGS = ("pinned", "open", "quarantined", "saw_persona")
_LISTS = ("sources", "saw_summaries")
# JSON allows these in a string, but readers of lines break at them and terminals obey them.
_UNSAFE = {code: f"\\u{code:04x}" for code in (*range(0x7F, 0xA0), 0x2028, 0x2029)}


def export_rows(snapshot: Snapshot) -> Iterator[Row]:
    """Pairs in order, then the levels above. Withheld ones are out of date, and left out."""
    conversations, entries = snapshot.notes(Conversation), _entries(snapshot)
    for pair in snapshot.pairs.items():
        note = conversations.get(pair.conversation)
        title, left = (note.title, note.left) if note else (pair.conversation, False)
        own = {"profile": entries.pop(pair.id)} if pair.id in entries else {}
        yield _row(pair, title=title, pinned=pair.id in snapshot.pinned, open=not left, **own)
    for level in (snapshot.summaries, snapshot.megasummaries):
        for row in level.rows(State.LIVE, State.QUARANTINED):
            note = conversations.get(level[row].conversation)
            title = note.title if note else ""
            yield _row(level[row], title=title, quarantined=not level.live[row], fingerprint="")
    for source, stated in entries.items():  # entries whose pair was pruned
        said = profile_of(snapshot).by_source[source][0].time  # a placeholder pair has no time
        row = _row(snapshot.get(source), profile=stated, time=said)
        yield {
            **{key: row[key] for key in ("id", "conversation", "time", "profile")},
            "kind": "profile",
        }


def _entries(snapshot: Snapshot) -> dict[str, list[Row]]:
    """The profile's entries, by their source."""
    found: dict[str, list[Row]] = {}
    for one in profile_of(snapshot).statements:
        row = {name: getattr(one, name) for name in ENTRY_FIELDS}
        found.setdefault(one.source, []).append(row | {"until": one.until and str(one.until)})
    return found


def export(
    snapshot: Snapshot, target: str | os.PathLike[str] | IO[bytes], format: str | None = None
) -> int:
    """Write to a path or a binary file, and return the number of rows."""
    suffix = Path(target).suffix.lower()[1:] if isinstance(target, str | os.PathLike) else ""
    format = format or (suffix if suffix in _WRITERS else "jsonl")
    if format not in _WRITERS:
        raise InputError(f"An export is jsonl, csv, parquet or lance, not {format!r}.")
    write = partial(_WRITERS[format], export_rows(snapshot))
    if isinstance(target, str | os.PathLike):
        _write_file(Path(target).expanduser(), write)
    else:
        write(target)
    levels = (snapshot.pairs, snapshot.summaries, snapshot.megasummaries)
    orphaned = sum(snapshot.state(source) != State.LIVE for source in _entries(snapshot))
    return orphaned + sum(int(one.in_state(State.LIVE, State.QUARANTINED).sum()) for one in levels)


def _write_file(path: Path, write: Callable[[IO[bytes]], None]) -> None:
    """Write to a temporary file and rename it, so a failure leaves an earlier export intact."""
    special = path.exists() and not path.is_file()  # a pipe is written to, not replaced
    final = path if special else path.resolve()
    draft = final if special else final.with_name(f".{final.name[:100]}.{token_hex(4)}.part")
    try:
        with open_private(draft) as file:
            write(file)
        if not special:
            draft.replace(final)
    except OSError as error:
        raise InputError(f"{path} cannot be written ({error.strerror or error}).") from error
    finally:
        if not special and draft.exists():
            draft.unlink()


def _row(item: Item, **more: object) -> Row:
    values = {field.name: getattr(item, field.name) for field in fields(item)}
    values |= {"kind": item.kind, **more}
    return {
        column: value.isoformat() if isinstance(value := values[column], datetime) else value
        for column in COLUMNS
        if column in values
    }


def _write_jsonl(rows: Iterable[Row], file: IO[bytes]) -> None:
    for row in rows:
        line = json.dumps(row, ensure_ascii=False)
        file.write((line if line.isascii() else line.translate(_UNSAFE)).encode() + b"\n")


def _write_csv(rows: Iterable[Row], file: IO[bytes]) -> None:
    # Without the byte-order mark, Excel does not read the file as UTF-8.
    file.write(("\ufeff" + ",".join(COLUMNS) + "\r\n").encode())
    for row in rows:
        line = io.StringIO()
        csv.writer(line, quoting=csv.QUOTE_ALL).writerow(_cell(row.get(key)) for key in COLUMNS)
        file.write(line.getvalue().encode())


def _cell(value: object) -> str:
    if isinstance(value, tuple | list | bool):
        return json.dumps(value)
    return "" if value is None else guard(str(value))


def _write_parquet(rows: Iterable[Row], file: IO[bytes]) -> None:
    """Times stay text, since a Parquet timestamp cannot keep each row's own UTC offset."""
    import pyarrow
    from pyarrow import parquet

    types = {
        **dict.fromkeys(COLUMNS, pyarrow.string()),
        **dict.fromkeys(_FLAGS, pyarrow.bool_()),
        **dict.fromkeys(_LISTS, pyarrow.list_(pyarrow.string())),
        **dict.fromkeys(("source_tokens", "reply_tokens"), pyarrow.int64()),
    }
    schema = pyarrow.schema(types)
    rest = ({**row, "profile": _cell(row.get("profile")) or None} for row in rows)
    with parquet.ParquetWriter(file, schema) as writer:
        while some := list(islice(rest, 5000)):
            writer.write_table(pyarrow.Table.from_pylist(some, schema))


_WRITERS = {"jsonl": _write_jsonl, "csv": _write_csv, "parquet": _write_parquet}
