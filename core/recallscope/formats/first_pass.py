"""The first pass of an import: all of a file is read and checked before a store is touched."""

import re

from recallscope.errors import FormatError
from recallscope.formats.dates import find_zone
from recallscope.formats.drafts import PairDraft, Skip
from recallscope.formats.faults import UnknownFormatError, sentence
from recallscope.formats.file_reading import FileReading, Unread, format_names
from recallscope.formats.files.encoding import check_encoding
from recallscope.formats.files.sources import PathOrFile, file_errors, name_of, sources
from recallscope.formats.history import History
from recallscope.records.memory import instant
from recallscope.records.progress import OnProgress, ignore_progress

_FEW_CHARACTERS = 200
_NOTED_SHARE, _REFUSED_SHARE = 0.25, 0.5  # of the text, when that much is unread
_MANIFEST = re.compile(r"(?:^|/)manifest\b[^/]*\.json$", re.IGNORECASE)
_ONLY_A_MANIFEST = (
    "it only lists the parts of an export from Claude; download the conversations zip that it "
    "names, and import that"
)


def read_history(
    file: PathOrFile,
    *,
    day_first: bool | None = None,
    timezone: str | None = None,
    encoding: str | None = None,
    progress: OnProgress = ignore_progress,
) -> History:
    """Read a file, archive or folder. Any fault is a `FormatError` with its file and place."""
    zone = find_zone(timezone) if timezone else None
    encoding = check_encoding(encoding) if encoding else None
    history = History(name_of(file))
    understood, imported, unread = False, 0, list[Unread]()
    for source in sources(file):
        file_reading = FileReading(source, history, progress)
        try:
            with file_errors(source.name):
                file_reading.read(encoding)
        except UnknownFormatError as error:
            if _MANIFEST.search(source.name) and not source.packed:
                raise UnknownFormatError(sentence(source.name, "", _ONLY_A_MANIFEST)) from error
            if not source.packed:
                raise
            history.skips.add(
                Skip("file", "it is not a chat history that can be read"), source.name
            )
        else:
            file_reading.finish(day_first, zone)
            understood, imported = True, imported + file_reading.characters
        unread.append(file_reading.unread)
    if not understood:
        cause = f"it holds no chat history in a known format ({format_names()})"
        raise UnknownFormatError(sentence(history.name, "", cause))
    _check_unread(history, imported, unread)
    history.pairs = _oldest_first(history.pairs)
    return history


def _check_unread(history: History, imported: int, unread: list[Unread]) -> None:
    """Refuse a history of which most is unread, and note a smaller loss."""
    size = sum(one.characters for one in unread)
    if size < _FEW_CHARACTERS:
        return
    share, cause = size / (size + imported), max(unread).cause
    loss = f"{min(share, 0.99):.0%} of its text cannot be read as messages; {cause}"
    if share > _REFUSED_SHARE:
        advice = "Nothing was imported. Give that text a known shape, or remove it from the file."
        raise FormatError(f"{sentence(history.name, '', loss)} {advice}")
    if share >= _NOTED_SHARE:
        history.note(f"About {loss}.")


def _oldest_first(drafts: list[PairDraft]) -> list[PairDraft]:
    """Apps list the newest conversation first, but the store needs them in the order of time."""
    starts: dict[object, float] = {}
    for draft in drafts:
        if draft.thread is None:
            return drafts
        if draft.pair.time:
            starts.setdefault(draft.thread, instant(draft.pair.time))
    if any(draft.thread not in starts for draft in drafts):
        return drafts
    return sorted(drafts, key=lambda draft: starts[draft.thread])
