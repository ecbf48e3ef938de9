"""Any file as a stream of records, be it JSON, JSON Lines, CSV, Parquet or a transcript."""

import io
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from recallscope.errors import FormatError
from recallscope.formats import limits
from recallscope.formats.columns import Columns, Layout
from recallscope.formats.faults import EncodingError, UnknownFormatError, quoted, sentence
from recallscope.formats.files.encoding import open_text, text_encoding
from recallscope.formats.files.json_stream import json_values
from recallscope.formats.files.sources import Source, file_errors, name_of, seekable_source
from recallscope.formats.files.tables import csv_rows, find_header, parquet_rows
from recallscope.formats.files.transcript import names_a_speaker, transcript

_JSON_START = re.compile(r'[\s\ufeff]*(\{|\[\s*([\[\]{"]|$))')
_PROSE_SUFFIXES = (".md", ".markdown", ".txt")
PARQUET = "parquet"
_WEB_PAGE = "it is a web page; export the chats as JSON, which Google Takeout offers as a format"
_NOT_TEXT = {
    b"\x1f\x8b": "it is a gzip archive; unpack it first",
    b"\xd0\xcf\x11\xe0": "it is an Office document; save the sheet as CSV",
    b"%PDF-": "it is a PDF, not a chat export",
    b"\x89PNG": "it is a picture, not a chat export",
    b"\xff\xd8\xff": "it is a picture, not a chat export",
    b"<html": _WEB_PAGE,
    b"<!DOCTYPE html": _WEB_PAGE,
    b"SQLite format": "it is a database; export the chats from their app",
}


@dataclass(frozen=True, slots=True)
class Record:
    """A JSON value or a table's row. `group` is equal for the items of one JSON list."""

    place: str
    value: Any
    group: int = 0


def encoding_of(source: Source, asked: str | None = None) -> str:
    """The encoding to give to `records`."""
    for start, cause in _NOT_TEXT.items():
        if source.head(len(start)) == start:
            raise UnknownFormatError(sentence(source.name, "", cause))
    return PARQUET if source.head(4) == b"PAR1" else text_encoding(source, asked)


def records(
    source: Source, encoding: str, is_header: Callable[[Sequence[str]], bool], expected: str
) -> Iterator[Record]:
    """The records of a file. `expected` says what a table's header should have held."""
    if encoding == PARQUET:
        yield from (Record(*row) for row in parquet_rows(source))
        return
    with open_text(source, encoding) as text:
        head = text.read(2**16)
    if not head.strip() and len(head) < 2**16:
        raise UnknownFormatError(sentence(source.name, "", "the file is empty"))
    is_json = _JSON_START.match(head) is not None
    header = None if is_json else find_header(head, is_header)
    # A reply in a transcript may hold a table, whose header is not the file's.
    may_be_prose = not is_json and (not header or source.name.lower().endswith(_PROSE_SUFFIXES))
    if may_be_prose and names_a_speaker(head) and (chat := _transcript(source, encoding)):
        yield Record("line 1", chat)
    elif header:
        with open_text(source, encoding, newline="") as text:
            yield from (Record(*row) for row in csv_rows(source.name, text, header))
    elif is_json or source.name.lower().endswith((".json", ".jsonl", ".ndjson")):
        with open_text(source, encoding) as text:
            yield from (Record(*value) for value in json_values(source.name, text))
    else:
        first = quoted(head.strip().partition("\n")[0])
        cause = (
            f"it starts with {first}, and is neither JSON, a transcript nor a table with {expected}"
        )
        raise UnknownFormatError(sentence(source.name, "line 1", cause))


def _transcript(source: Source, encoding: str) -> dict[str, Any] | None:
    if source.size > limits.RECORD_CHARACTERS:
        return None
    with open_text(source, encoding) as text:
        return transcript(text.read())


def read_rows(
    file: Path | bytes, columns: Columns, *, required: Sequence[str], name: str = ""
) -> Iterator[tuple[str, dict[str, Any]]]:
    """(place, row) for each row of a file, keyed by those of `columns` that it has."""
    name = name or ("upload" if isinstance(file, bytes) else name_of(file))
    expected = f"the {'columns' if len(required) > 1 else 'column'} {' and '.join(required)}"

    layout = Layout(columns)

    def is_header(names: Sequence[str]) -> bool:
        return set(required) <= set(layout.find(names))

    with (
        file_errors(name),
        io.BytesIO(file) if isinstance(file, bytes) else file.open("rb") as stream,
    ):
        source = seekable_source(name, stream)
        try:
            for record in records(source, encoding_of(source), is_header, expected):
                if not record.value:
                    continue
                if not isinstance(record.value, dict) or not is_header(list(record.value)):
                    raise FormatError(sentence(name, record.place, f"a row must have {expected}"))
                yield record.place, layout.pick(record.value)
        except EncodingError as error:  # these files have no option for an encoding
            raise FormatError(f"{error.fault} Save the file as UTF-8.") from error
