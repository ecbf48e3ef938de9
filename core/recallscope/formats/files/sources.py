"""The files behind a path or an upload: itself, or what its archive or folder holds."""

import io
import os
import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from lzma import LZMAError
from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import BadZipFile, ZipFile

from recallscope.errors import FormatError
from recallscope.formats import limits
from recallscope.formats.faults import sentence
from recallscope.text.clean import clean_text

PathOrFile = str | os.PathLike[str] | IO[bytes]
_SUFFIXES = (".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".parquet", ".md", ".zip")
# Only these are read from an account's export, since its attachments may look like chat logs too.
_ACCOUNT_HISTORY = re.compile(r"conversations(-\d+)?\.json", re.IGNORECASE)
_ACCOUNT_MEMORIES = "memories.json"
_AI_STUDIO = re.compile(rb'\W*"(runSettings|systemInstruction|chunkedPrompt)"')  # has no suffix
_ZIP_ERRORS = (BadZipFile, zlib.error, LZMAError, EOFError, NotImplementedError)


@dataclass(frozen=True)
class Source:
    """One file, open and seekable."""

    name: str
    stream: IO[bytes]
    size: int
    packed: bool = False  # found in an archive or folder, so it need not be a chat history

    @property
    def stem(self) -> str:
        return PurePosixPath(self.name).stem

    def head(self, size: int) -> bytes:
        """The first bytes; the stream is left at its start."""
        self.stream.seek(0)
        start = self.stream.read(size)
        self.stream.seek(0)
        return start


def name_of(given: PathOrFile) -> str:
    """What messages call the file."""
    path = given if isinstance(given, str | os.PathLike) else getattr(given, "name", None)
    path = "stdin" if path == "<stdin>" else path
    known = isinstance(path, str | os.PathLike)
    return clean_text(Path(path).name or str(path)) if path and known else "upload"


@contextmanager
def file_errors(name: str) -> Iterator[None]:
    """Turns what the disk or an archive may raise into a message that names the file."""
    try:
        yield
    except FileNotFoundError as error:
        raise FormatError(f"There is no file at {error.filename or name}.") from error
    except OSError as error:
        cause = f"it cannot be read ({error.strerror or error})"
        raise FormatError(sentence(name, "", cause)) from error
    except _ZIP_ERRORS as error:
        cause = f"the archive is damaged or incomplete ({error!s:.100}); download it again"
        raise FormatError(sentence(name, "", cause)) from error


def sources(given: PathOrFile) -> Iterator[Source]:
    """Each file to be read, in order. It stays open until the next is asked for."""
    name = name_of(given)
    with file_errors(name):
        yield from _Walk(name).start(given)


def seekable_source(name: str, stream: IO[bytes], *, packed: bool = False) -> Source:
    """A stream as a source. A pipe is read into memory, as files are read more than once."""
    if not stream.seekable():
        stream = io.BytesIO(stream.read(limits.TEXT_BYTES + 1))
    return Source(name, stream, stream.seek(0, os.SEEK_END), packed)


class _Walk:
    """Opens files while it keeps count of their unpacked size."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._text_bytes = 0

    def start(self, given: PathOrFile) -> Iterator[Source]:
        if not isinstance(given, str | os.PathLike):
            yield from self._file(seekable_source(self._name, given))
            return
        if "\0" in os.fspath(given):
            raise FormatError("A path cannot hold a NUL character.")
        path = Path(os.path.expanduser(given))  # noqa: PTH111 - Path's raises on an unknown user
        if path.is_dir():
            yield from self._folder(path)
            return
        with path.open("rb") as stream:
            yield from self._file(seekable_source(self._name, stream))

    def _folder(self, folder: Path) -> Iterator[Source]:
        paths = list(islice(folder.rglob("*"), limits.ARCHIVE_FILES + 1))
        self._count_files(len(paths))
        names = [path.relative_to(folder).as_posix() for path in paths if path.is_file()]
        for name in _history_files(names, lambda name: (folder / name).open("rb")):
            with (folder / name).open("rb") as stream:
                yield from self._file(
                    seekable_source(f"{self._name}/{clean_text(name)}", stream, packed=True)
                )

    def _file(self, source: Source, depth: int = 0) -> Iterator[Source]:
        if source.head(4) in (b"PK\x03\x04", b"PK\x05\x06"):
            yield from self._archive(source, depth + 1)
            return
        self._text_bytes += source.size
        self._check_size(self._text_bytes)
        yield source

    def _archive(self, source: Source, depth: int) -> Iterator[Source]:
        if depth > limits.ARCHIVE_DEPTH:
            raise self._refusal(f"its archives are nested more than {limits.ARCHIVE_DEPTH} deep")
        with _zip_faults():
            archive = ZipFile(source.stream)
        with archive:
            names = archive.namelist()
            self._count_files(len(names))
            if "xl/workbook.xml" in names or "content.xml" in names:
                if source.packed:
                    return
                raise self._refusal("it is a spreadsheet workbook; save the sheet as CSV")
            members = [archive.getinfo(name) for name in _history_files(names, archive.open)]
            text = [m for m in members if not m.filename.lower().endswith(".zip")]
            self._check_size(self._text_bytes + sum(member.file_size for member in text))
            # zipfile never unpacks more than the size that a member declares.
            packed = min(source.size, sum(member.compress_size for member in members))
            check_expansion(source.name, packed, sum(member.file_size for member in members))
            for member in members:
                if member.flag_bits & 1:
                    raise self._refusal("the archive has a password; unpack it first")
                with _zip_faults():
                    stream = archive.open(member)
                with stream:
                    name = f"{source.name}/{member.filename}"
                    yield from self._file(Source(name, stream, member.file_size, True), depth)

    def _check_size(self, size: int) -> None:
        if size > limits.TEXT_BYTES:
            raise self._refusal(
                f"it holds {limits.megabytes(size)} of text, over the limit of "
                f"{limits.megabytes(limits.TEXT_BYTES)}; split it"
            )

    def _count_files(self, count: int) -> None:
        if count > limits.ARCHIVE_FILES:
            raise self._refusal(f"it holds more than the limit of {limits.ARCHIVE_FILES:,} files")

    def _refusal(self, cause: str) -> FormatError:
        return FormatError(sentence(self._name, "", cause))


def check_expansion(name: str, packed: int, unpacked: int) -> None:
    """Refuse what unpacks to far more than any real text does."""
    if unpacked > max(limits.EXPANSION_FREE_BYTES, packed * limits.EXPANSION):
        cause = (
            f"it unpacks to {limits.megabytes(unpacked)}, over the limit of "
            f"{limits.EXPANSION} times its packed size"
        )
        raise FormatError(sentence(name, "", cause))


@contextmanager
def _zip_faults() -> Iterator[None]:
    """zipfile raises ValueError for a garbled name or offset."""
    try:
        yield
    except (ValueError, OverflowError) as error:
        raise BadZipFile(error) from error


def _history_files(names: Sequence[str], opener: Callable[[str], IO[bytes]]) -> list[str]:
    """The files that may hold history, shards in the order of their numbers."""
    usable = [
        name
        for name in dict.fromkeys(names)
        if not any(re.match(r"\.[^.]|__MACOSX", part) for part in name.split("/"))
    ]
    history = [name for name in usable if _ACCOUNT_HISTORY.fullmatch(name.rpartition("/")[2])]
    exports = tuple({name[: name.rfind("/") + 1] for name in history})
    history += [name for folder in exports if (name := folder + _ACCOUNT_MEMORIES) in usable]
    others = [
        name
        for name in usable
        if not name.startswith(exports)
        and (name.lower().endswith(_SUFFIXES) or _is_from_ai_studio(name, opener))
    ]
    return sorted(history + others, key=lambda name: re.sub(r"\d+", _padded, name))


def _is_from_ai_studio(name: str, opener: Callable[[str], IO[bytes]]) -> bool:
    with suppress(OSError, RuntimeError, ValueError, *_ZIP_ERRORS), opener(name) as stream:
        return _AI_STUDIO.match(stream.read(64)) is not None
    return False


def _padded(number: re.Match[str]) -> str:
    return number[0].zfill(12)
