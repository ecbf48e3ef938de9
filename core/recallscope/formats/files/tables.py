"""Rows of a CSV file, as spreadsheets and people save it, and of a Parquet file."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import IO, Any

from recallscope.errors import FormatError
from recallscope.formats import limits
from recallscope.formats.cells import unguard
from recallscope.formats.columns import plain_name
from recallscope.formats.faults import sentence
from recallscope.formats.files.sources import Source, check_expansion
from recallscope.records.memory import MAX_MESSAGE_CHARACTERS

_LONGEST_CELL = 10 * MAX_MESSAGE_CHARACTERS  # exports of format-1 stores may have longer replies
_DELIMITERS = ",;\t|"
_TITLE_LINES = 50
# Our own export has these columns. Its cells are exact, where others are tidied.
_EXPORT_COLUMNS = {"kind", "id", "fingerprint"}


@dataclass(frozen=True)
class Header:
    """Where a table starts."""

    line: int
    delimiter: str
    names: list[str]


def find_header(head: str, wanted: Callable[[Sequence[str]], bool]) -> Header | None:
    """The first line whose cells, under some delimiter, are column names that are `wanted`."""
    for number, line in enumerate(re.split(r"\r\n?|\n", head)[:_TITLE_LINES], 1):
        for delimiter in _DELIMITERS:
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            names = [cell.strip() for cell in cells]
            if wanted(names):
                return Header(number, delimiter, names)
    return None


def csv_rows(name: str, text: IO[str], header: Header) -> Iterator[tuple[str, dict[str, str]]]:
    """(place, row) for each row under the header that is not empty."""
    # The csv module's limit is global to the process, and by default shorter than a message.
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    lines = islice(_lines(name, text), header.line, None)
    reader = csv.reader(lines, delimiter=header.delimiter, skipinitialspace=True, strict=True)
    read = unguard if set(map(plain_name, header.names)) >= _EXPORT_COLUMNS else _tidy
    width = max(index for index, column in enumerate(header.names) if column) + 1
    while True:
        place = f"line {header.line + reader.line_num + 1:,}"
        try:
            cells = next(reader, None)
        except csv.Error as error:
            raise FormatError(sentence(name, place, _csv_cause(error))) from error
        if cells is None:
            return
        bare = [cell.strip().strip("\ufeff\x1a") for cell in cells]
        if not any(bare) or bare == header.names:
            continue
        if any(bare[width:]):
            cause = (
                f"the row has {len(cells)} cells under {width} column names; put quotes around "
                f"text that holds {header.delimiter!r}"
            )
            raise FormatError(sentence(name, place, cause))
        row: dict[str, str] = {}
        for column, cell in zip(header.names, cells + [""] * width, strict=False):
            if not row.get(column):
                row[column] = read(cell)
        yield place, row


def parquet_rows(source: Source) -> Iterator[tuple[str, dict[str, Any]]]:
    """(place, row) for each row."""
    import pyarrow
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(source.stream)
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        check_expansion(source.name, source.size, sum(group.total_byte_size for group in groups))
        if file.metadata.num_rows > 2 * limits.PAIRS:
            cause = f"it holds more than the limit of {limits.PAIRS:,} pairs; split it"
            raise FormatError(sentence(source.name, "", cause))
        rows = (row for batch in file.iter_batches(256) for row in batch.to_pylist())
        for number, row in enumerate(rows, 1):
            yield f"row {number:,}", row
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
        cause = "the Parquet file is damaged or incomplete"
        raise FormatError(sentence(source.name, "", cause)) from error


def _lines(name: str, text: IO[str]) -> Iterator[str]:
    for number, line in enumerate(iter(lambda: text.readline(limits.RECORD_CHARACTERS), ""), 1):
        if len(line) == limits.RECORD_CHARACTERS:
            cause = f"it is longer than the limit of {limits.megabytes(len(line))}"
            raise FormatError(sentence(name, f"line {number:,}", cause))
        yield line


def _tidy(cell: str) -> str:
    return re.sub(r"\r+\n?", "\n", cell).strip()


def _csv_cause(error: csv.Error) -> str:
    if "field limit" in str(error):
        return f"a cell is longer than the limit of {_LONGEST_CELL:,} characters"
    if "end of data" in str(error):
        return "a quote is opened and never closed, so the file may be incomplete"
    return 'text follows a closing quote; write a quote inside a cell as ""'
