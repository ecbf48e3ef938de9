"""Finds text that ended up in no pair, by inspecting the file independently of its reader.

A reader reports what it skips on purpose. This catches what the reader never looked at.
"""

import html
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from recallscope.formats.drafts import Skip
from recallscope.formats.faults import quoted
from recallscope.formats.messages import is_speaker, is_system_or_tool

_ROLE_KEYS = ("role", "from", "sender", "author", "speaker")
_TEXT_KEYS = ("content", "text", "value", "message", "parts")
_LABELS = ("name", "model", "title")
_NON_TEXT_TYPE = re.compile("tool|function|think|reason|image|file|audio|document|search|code")
# Keys of what an import leaves out on purpose.
_IGNORED_KEY = re.compile(
    "(?i)tool|function|think|thought|reason|system|meta|attach|image|files?$|citation|rejected"
)
_DATE_KEY = re.compile("(?i)(?<![a-z])(?:date|time|created|when)")
_IGNORED_TAG = re.compile(r"\s*<(?:think|thought|reasoning|tool_)")
_PROSE = re.compile(r"[^\W\d]{2} [^\W\d]|[^\x00-\u2fff]{4}")
_MARKUP = re.compile(r"<[^<>]{0,200}>|[\W_]+")
_BLOCK = re.compile(r"</?(?:p|div|h\d|li|[ou]l|br|hr|pre|blockquote|table|tr)\b[^<>]*>")
_TAG = re.compile(r"<[^<>]*>")
_SCANNED, _COMPARED = 200, 24  # characters
Hashes = tuple[int, ...]


class _Text(NamedTuple):
    hashes: Hashes
    key: str  # the JSON key or column that holds it
    size: int


class Coverage:
    """Compares a file's texts with the imported ones. It keeps only hashes, to save memory."""

    def __init__(self) -> None:
        self._texts: dict[int, _Text] = {}  # by hash, so that a repeated label counts once
        self._messages: dict[Hashes, _Text] = {}
        self._imported: set[int] = set()

    def note_record(self, record: Any) -> None:
        """Note every text in a record, and every object that looks like a message."""
        texts: list[tuple[str, str]] = []
        for key, value, is_ignored in _walk(record):
            said = _message_text(value) if isinstance(value, dict) else ""
            if said and (hashes := _hashes(said)):
                size = 0 if is_ignored else len(said)
                self._messages.setdefault(hashes, _Text(hashes, key, size))
            elif not is_ignored and _is_prose(value) and not _DATE_KEY.search(key):
                texts.append((key, value))
        for key, text in texts:
            size = len(text)
            if isinstance(record, dict) and text == record.get(key):
                # A training set may hold its messages once more, joined in a template.
                size -= sum(len(part) for _, part in texts if part != text and part in text)
            self._texts.setdefault(hash(text), _Text(_hashes(text), key, max(size, 0)))

    def note_imported(self, texts: Iterable[str]) -> None:
        """Note texts that are imported."""
        for text in texts:
            for line in text.splitlines():
                if start := _start(line):
                    after_speaker = line.partition(": ")[2]
                    self._imported.update(map(hash, (start, _end(line), _start(after_speaker))))

    def misplaced(self, counted: int) -> Skip | None:
        """The messages in no pair, beyond the `counted` ones that the reader said it left out."""
        lost = Counter(one.key for one in self._lost(self._messages.values()))
        if lost.total() <= counted:
            return None
        where = f"under {quoted(lost.most_common(1)[0][0])}, in a place that is not read"
        return Skip("message", f"it stands {where}", lost.total() - counted)

    def unread(self, *, open_ended: bool, alternatives: int) -> Counter[str]:
        """How many characters were neither imported nor skipped on purpose, by their key.

        In an app's export only messages count, and as many as there are `alternatives` on other
        branches are excused.
        """
        lost = self._lost(self._texts.values() if open_ended else self._messages.values())
        sizes: Counter[str] = Counter()
        excused = 0 if open_ended else alternatives
        for one in sorted(lost, key=lambda one: -one.size)[excused:]:
            if one.size:
                sizes[one.key] += one.size
        return sizes

    def _lost(self, texts: Iterable[_Text]) -> list[_Text]:
        return [one for one in texts if self._imported.isdisjoint(one.hashes)]


def prose_size(record: Any) -> int:
    """The characters of a record's text, less what an import leaves out on purpose."""
    return sum(
        len(value) for _, value, ignored in _walk(record) if not ignored and _is_prose(value)
    )


def _walk(record: Any) -> Iterator[tuple[str, Any, bool]]:
    """Each object and value with its key, and whether it is reasoning, a tool's or the like."""
    waiting = [("", record, False)]
    while waiting:
        key, value, is_ignored = waiting.pop()
        if isinstance(value, list):
            waiting += ((key, one, is_ignored) for one in value)
            continue
        if isinstance(value, dict):
            is_ignored = is_ignored or _is_non_message(value)
            waiting += (
                (k, one, is_ignored or bool(_IGNORED_KEY.search(k))) for k, one in value.items()
            )
        yield key, value, is_ignored


def _is_non_message(value: dict[str, Any]) -> bool:
    named = {key.lower(): one for key, one in value.items() if isinstance(one, str)}
    has_role = any(is_system_or_tool(named[key]) for key in _ROLE_KEYS if key in named)
    is_flagged = value.get("thought") is True or value.get("error") is True
    return bool(has_role or is_flagged or _NON_TEXT_TYPE.search(named.get("type", "")))


def _is_prose(value: object) -> bool:
    is_text = isinstance(value, str) and _PROSE.search(value, 0, _SCANNED)
    return bool(is_text and not _IGNORED_TAG.match(str(value)))


def _message_text(value: dict[str, Any]) -> str:
    """The first plain text of an object that has a speaker's role."""
    roles = (value[key] for key in _ROLE_KEYS if isinstance(value.get(key), str))
    has_role = isinstance(value.get("role"), str) and not is_system_or_tool(value["role"])
    if not (has_role or any(map(is_speaker, roles))):
        return ""
    content = next((value[key] for key in _TEXT_KEYS if value.get(key)), None)
    if content is None and value.keys().isdisjoint(_TEXT_KEYS):
        content = _first_prose(value)
    for block in content if isinstance(content, list) else [content]:
        text = block
        if isinstance(block, dict):
            is_ignored = block.get("thought") or _NON_TEXT_TYPE.search(str(block.get("type", "")))
            text = None if is_ignored else block.get("text") or _first_prose(block)
        if isinstance(text, str) and text.strip():
            is_unsaid = value.get("isThought") or value.get("error") is True
            return "" if is_unsaid or text.lstrip().startswith("<") else text
    return ""


def _first_prose(value: dict[str, Any]) -> str:
    """The first text under a key that no reader knows."""
    texts = (one for key, one in value.items() if isinstance(one, str) and key not in _LABELS)
    return next((one for one in texts if _PROSE.search(one, 0, _SCANNED)), "")


def _hashes(text: str) -> Hashes:
    """Hashes of both ends, since a reader may strip either one or convert HTML to text."""
    if not text.lstrip().startswith("<"):
        return _hashes_of_ends(text)
    return _hashes_of_ends(text) + _hashes_of_ends(
        html.unescape(_TAG.sub("", _BLOCK.sub("\n", text)))
    )


def _hashes_of_ends(text: str) -> Hashes:
    text = text.strip()
    first, last = text[:_SCANNED].partition("\n")[0], text[-_SCANNED:].rpartition("\n")[2]
    return tuple(hash(letters) for letters in (_start(first), _end(last)) if letters)


def _start(line: str) -> str:
    return _MARKUP.sub("", line[:_SCANNED])[:_COMPARED]


def _end(line: str) -> str:
    return _MARKUP.sub("", line[-_SCANNED:])[-_COMPARED:]
