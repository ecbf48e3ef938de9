"""Which encoding a file was saved in, and its text."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from charset_normalizer import from_bytes

from recallscope.errors import FormatError, InputError
from recallscope.formats.faults import UnknownFormatError, sentence
from recallscope.formats.files.sources import Source

# With more candidates, short files are often taken for some rare encoding.
_DETECTED = [
    "ascii",
    "utf_8",
    "utf_16",
    "utf_16_le",
    "utf_16_be",
    "utf_32",
    "utf_32_le",
    "utf_32_be",
    "cp1252",
]
_SAMPLE = 2**21
_MESS = 0.5  # code, logs and emoji are usual in a chat, and exceed the library's default
_ADVICE = "save it as UTF-8, or give --encoding the name of its own encoding"


def check_encoding(name: str) -> str:
    """`name`, if it is that of a text encoding."""
    try:
        io.TextIOWrapper(io.BytesIO(), encoding=name)
    except (LookupError, ValueError) as error:
        raise InputError(f"{name!r} is not an encoding; try utf-8, cp1251 or gbk.") from error
    return name


def detect_encoding(source: Source) -> str:
    """The encoding of the file's start."""
    if len(sample := source.head(_SAMPLE)) == _SAMPLE:  # it must not end within a character
        sample = sample[: next((end for end in range(_SAMPLE, 0, -4) if sample[end - 1] < 128), 0)]
    best = from_bytes(
        sample, cp_isolation=_DETECTED, threshold=_MESS, preemptive_behaviour=False
    ).best()
    if best is None:
        cause = f"it is not a text file in UTF-8, UTF-16, UTF-32 or Windows-1252; {_ADVICE}"
        raise UnknownFormatError(sentence(source.name, "", cause))
    return "utf-8" if best.encoding == "ascii" else codecs.lookup(best.encoding).name


@contextmanager
def open_text(source: Source, encoding: str, *, newline: str | None = None) -> Iterator[IO[str]]:
    """The file's text from its start, decoded strictly. The source stays open."""
    source.stream.seek(0)
    codec = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
    text = io.TextIOWrapper(source.stream, encoding=codec, newline=newline)
    try:
        yield text
    except UnicodeError as error:
        cause = f"it is not {encoding} text; {_ADVICE}"
        raise FormatError(sentence(source.name, "", cause)) from error
    finally:
        if not source.stream.closed:
            text.detach()
