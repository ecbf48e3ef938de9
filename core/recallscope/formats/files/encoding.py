"""A file's text, decoded strictly: as UTF-8, as its byte order mark says, or as the user says."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO

from recallscope.errors import InputError
from recallscope.formats.faults import EncodingError
from recallscope.formats.files.sources import Source

# The mark of UTF-32 starts with that of UTF-16, so it comes first.
_BOMS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_CHUNK = 2**16
_UNDECODABLE = "\udfff"  # a placeholder; no valid text has a lone surrogate
codecs.register_error(__name__, lambda error: (_UNDECODABLE, error.end))


def check_encoding(name: str) -> str:
    """`name`, if it is that of a text encoding."""
    try:
        io.TextIOWrapper(io.BytesIO(), encoding=name)
    except (LookupError, ValueError) as error:
        raise InputError(f"{name!r} is not an encoding; try utf-8, cp1251 or gbk.") from error
    return name


def text_encoding(source: Source, named: str | None) -> str:
    """The file's encoding. `named` applies to a whole import, so UTF-8 files in it override it."""
    start = source.head(4)
    if declared := next((name for mark, name in _BOMS.items() if start.startswith(mark)), None):
        return declared
    if named and not _is_utf8_beyond_ascii(source):
        return named
    if b"\0" in start:  # UTF-16 without a mark can pass for UTF-8
        raise EncodingError(source.name, "line 1", "utf-8", example="utf-16-le")
    return "utf-8"


@contextmanager
def open_text(source: Source, encoding: str, *, newline: str | None = None) -> Iterator[IO[str]]:
    """The file's text from its start. The source stays open."""
    try:
        with _decoded(source, encoding, "strict", newline) as text:
            yield text
    except UnicodeDecodeError as error:
        raise EncodingError(source.name, _place_of_fault(source, encoding), encoding) from error
    except UnicodeError as error:  # the codec needs a byte order mark, and there is none
        raise EncodingError(source.name, "line 1", encoding, example="utf-16-le") from error


@contextmanager
def _decoded(
    source: Source, encoding: str, errors: str, newline: str | None = None
) -> Iterator[IO[str]]:
    source.stream.seek(0)
    codec = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
    text = io.TextIOWrapper(source.stream, encoding=codec, errors=errors, newline=newline)
    try:
        yield text
    finally:
        if not source.stream.closed:
            text.detach()


def _is_utf8_beyond_ascii(source: Source) -> bool:
    with _decoded(source, "utf-8", "strict") as text:
        try:
            is_ascii = [chunk.isascii() for chunk in iter(lambda: text.read(_CHUNK), "")]
        except UnicodeDecodeError:
            return False
    return not all(is_ascii)


def _place_of_fault(source: Source, encoding: str) -> str:
    line, column = 1, 1
    with _decoded(source, encoding, __name__) as text, suppress(UnicodeError):
        while (piece := text.readline(_CHUNK)) and _UNDECODABLE not in piece:
            line, column = (line + 1, 1) if piece.endswith("\n") else (line, column + len(piece))
        column += max(piece.find(_UNDECODABLE), 0)
    return f"line {line:,}, column {column:,}"
