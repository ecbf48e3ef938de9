"""Which encoding a file was saved in, and its text."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from recallscope.errors import FormatError, InputError
from recallscope.formats.faults import UnknownFormatError, sentence
from recallscope.formats.sources import Source

WINDOWS = "windows-1252"
MIXED = "UTF-8 mixed with windows-1252"
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_NOT_TEXT = {
    b"\x1f\x8b": "it is a gzip archive; unpack it first",
    b"\xd0\xcf\x11\xe0": "it is an Office document; save the sheet as CSV",
    b"%PDF-": "it is a PDF, not a chat export",
    b"\x89PNG": "it is a picture, not a chat export",
    b"\xff\xd8\xff": "it is a picture, not a chat export",
    b"SQLite format": "it is a database; export the chats from their app",
}
_CHUNK = 2**20
_SURROGATE = re.compile(rb"\xed[\xa0-\xbf][\x80-\xbf]")
_STRAY = re.compile("[\udc80-\udcff]")
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x19\x1c\x1d]")
_HANDLER = "recallscope-windows-1252"


def _as_windows(error: UnicodeError) -> tuple[str, int]:
    """Reads a byte that is not UTF-8 as Windows-1252, and half a character as U+FFFD."""
    assert isinstance(error, UnicodeDecodeError)
    if error.encoding == "utf-8":
        rest = error.object[error.start : error.start + 3]
        if _SURROGATE.match(rest):
            return rest.decode("utf-8", "surrogatepass"), error.start + 3
        return rest[:1].decode(WINDOWS, "replace"), error.start + 1
    return "\ufffd", error.end


codecs.register_error(_HANDLER, _as_windows)


def check_encoding(name: str) -> str:
    """`name`, if it is that of a text encoding."""
    try:
        io.TextIOWrapper(io.BytesIO(b"text"), encoding=name, errors=_HANDLER).read()
    except (LookupError, ValueError) as error:
        raise InputError(f"{name!r} is not an encoding; try utf-8, cp1251 or gbk.") from error
    return name


def detect_encoding(source: Source) -> str:
    """The encoding, judged by the whole file. One that could only be guessed is refused."""
    head = source.head(4096)
    for start, cause in _NOT_TEXT.items():
        if head.startswith(start):
            raise UnknownFormatError(sentence(source.name, "", cause))
    for mark, name in _MARKS:
        if head.startswith(mark):
            return name
    if wide := _wide_encoding(head):
        return wide
    if len(_CONTROL.findall(head)) > len(head) // 20 and not head.startswith(codecs.BOM_UTF8):
        raise UnknownFormatError(sentence(source.name, "", "it is not a text file"))
    return _narrow_encoding(source)


@contextmanager
def open_text(source: Source, encoding: str, *, newline: str | None = None) -> Iterator[IO[str]]:
    """The file's text from its start, without a byte-order mark. The source stays open."""
    source.stream.seek(0)
    codec = "utf-8" if encoding == MIXED else encoding
    codec = "utf-8-sig" if codecs.lookup(codec).name == "utf-8" else codec
    text = io.TextIOWrapper(source.stream, encoding=codec, errors=_HANDLER, newline=newline)
    try:
        yield text
    except UnicodeError as error:
        raise FormatError(sentence(source.name, "", f"it is not {encoding} text")) from error
    finally:
        if not source.stream.closed:
            text.detach()


def _wide_encoding(head: bytes) -> str | None:
    """UTF-16 or UTF-32 with no mark, told by where the zero bytes of its first letters lie."""
    zeros = tuple(byte == 0 for byte in head[:4])
    patterns: dict[tuple[bool, ...], str] = {
        (False, True, True, True): "utf-32-le",
        (True, True, True, False): "utf-32-be",
        (False, True, False, True): "utf-16-le",
        (True, False, True, False): "utf-16-be",
    }
    return patterns.get(zeros)


def _narrow_encoding(source: Source) -> str:
    decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")
    sound = stray = 0
    sample = b""
    while chunk := source.stream.read(_CHUNK):
        text = decoder.decode(_SURROGATE.sub(b"?", chunk))
        if text.isascii():
            continue
        strays = len(text) - len(text.encode("utf-8", "ignore").decode())
        stray += strays
        sound += len(text) - len(text.encode("ascii", "ignore")) - strays
        if not sample and (first := _STRAY.search(text)):
            sample = text[max(first.start() - 200, 0) :][:20_000].encode("utf-8", "surrogateescape")
    if not stray:
        return "utf-8"
    if sound >= stray:
        return MIXED
    _refuse_other_scripts(source, sample)
    return WINDOWS


def _refuse_other_scripts(source: Source, sample: bytes) -> None:
    """Western text has its accents one or two at a time; other scripts have whole words of them."""
    runs = [len(run) for run in re.findall(rb"[\x80-\xff]+", sample)]
    if sum(run for run in runs if run > 3) * 4 <= sum(runs):
        return
    from charset_normalizer import from_bytes

    guess = from_bytes(sample).best()
    likely = f", which looks like {guess.encoding}" if guess else ""
    cause = (
        "it is not UTF-8, UTF-16 or Windows-1252; save it as UTF-8, or give --encoding the name "
        f"of its own encoding{likely}"
    )
    raise FormatError(sentence(source.name, "", cause))
