"""JSON and JSON Lines, one record at a time.

The standard decoder does the parsing. Streaming parsers lose lone surrogates, refuse NaN and
cannot name the line of a fault.
"""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

from recallscope.errors import FormatError
from recallscope.formats import limits
from recallscope.formats.faults import quoted, sentence

_CHUNK = 2**20
# What may separate records. It includes the BOMs of concatenated files and DOS's end-of-file byte.
_GAP = re.compile(r"[\s,\ufeff\x1a]*")
_DECODER = json.JSONDecoder()


def json_values(name: str, text: IO[str]) -> Iterator[tuple[str, Any, int]]:
    """(place, value, list number) of each top-level value; a top-level list gives its items."""
    cursor = _Cursor(name, text)
    lists = 0
    while first := cursor.peek():
        if first != "[":
            yield f"line {cursor.line:,}", cursor.value(), 0
            continue
        cursor.skip(1)
        lists += 1
        count = 0
        while (following := cursor.peek()) != "]":
            if not following:
                raise cursor.fault("the file ends before its list is closed, so it is incomplete")
            count += 1
            yield f"line {cursor.line:,}, item {count:,}", cursor.value(), lists
        cursor.skip(1)


class _Cursor:
    """A window on the text that holds at least the record being read."""

    def __init__(self, name: str, text: IO[str]) -> None:
        self._name, self._text = name, text
        self._buffer, self._at = "", 0
        self.line, self._column = 1, 1

    def peek(self) -> str:
        """The first character of what comes next; empty at the end."""
        while True:
            gap = _GAP.match(self._buffer, self._at)
            self.skip(len(gap[0]) if gap else 0)
            if self._at < len(self._buffer) or not self._extend():
                return self._buffer[self._at : self._at + 1]

    def skip(self, count: int) -> None:
        end = self._at + count
        if lines := self._buffer.count("\n", self._at, end):
            self.line += lines
            self._column = end - self._buffer.rfind("\n", self._at, end)
        else:
            self._column += count
        self._at = end

    def value(self) -> Any:
        while True:
            try:
                value, end = _DECODER.raw_decode(self._buffer, self._at)
            except json.JSONDecodeError as error:
                cut_off = error.msg.startswith("Unterminated") or len(self._buffer) - error.pos < 10
                if cut_off and self._extend():
                    continue
                raise self._syntax_fault(error) from error
            except RecursionError as error:
                raise self._too_deep() from error
            except ValueError as error:
                raise self.fault("a number has thousands of digits") from error
            if _deeper_than(value, limits.NESTING):
                raise self._too_deep()
            self.skip(end - self._at)
            return value

    def fault(self, cause: str) -> FormatError:
        place = f"line {self.line:,}, column {self._column:,}"
        return FormatError(sentence(self._name, place, cause))

    def _syntax_fault(self, error: json.JSONDecodeError) -> FormatError:
        start = self.line
        ended = error.msg.startswith("Unterminated") or not self._buffer[error.pos :].strip()
        self.skip(len(self._buffer[self._at : error.pos].rstrip()))
        if ended:
            return self.fault("the file ends in the middle of a JSON value, so it is incomplete")
        cause = error.msg.removesuffix(" at").lower()
        found = quoted(self._buffer[error.pos : error.pos + 20].partition("\n")[0] or "\\n")
        begun = f" in the record that starts on line {start:,}" if start != self.line else ""
        return self.fault(f"this is not valid JSON ({cause} at {found}){begun}")

    def _too_deep(self) -> FormatError:
        return self.fault(f"its JSON is nested deeper than the limit of {limits.NESTING} levels")

    def _extend(self) -> bool:
        """Read on, doubling the window so that a long record is parsed only a few times."""
        held = len(self._buffer) - self._at
        if held > limits.RECORD_CHARACTERS:
            limit = limits.megabytes(limits.RECORD_CHARACTERS)
            raise self.fault(f"one record is longer than the limit of {limit}")
        more = self._text.read(min(max(_CHUNK, held), limits.RECORD_CHARACTERS + 1 - held))
        if more:
            self._buffer, self._at = self._buffer[self._at :] + more, 0
        return bool(more)


def _deeper_than(value: Any, depth: int) -> bool:
    level = [value]
    for _ in range(depth + 1):
        level = [item for item in level if isinstance(item, dict | list)]
        if not level:
            return False
        level = [inner for item in level for inner in _inside(item)]
    return True


def _inside(item: dict[str, Any] | list[Any]) -> list[Any]:
    """`children` is skipped, since a tree of messages is as deep as its conversation is long."""
    return item if isinstance(item, list) else [v for k, v in item.items() if k != "children"]
