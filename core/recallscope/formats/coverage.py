"""What of a file's text ended up in no pair, told from the file itself and not by its reader.

A reader reports what it knowingly leaves out. This catches what it never looked at.
"""

import html
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from recallscope.formats.drafts import Skip
from recallscope.formats.faults import quoted
from recallscope.formats.messages import is_machinery, is_speaker

_ROLE_KEYS = ("role", "from", "sender", "author", "speaker")
_TEXT_KEYS = ("content", "text", "value", "message", "parts")
_LABELS = ("name", "model", "title")
_NOT_SAID = re.compile("tool|function|think|reason|image|file|audio|document|search|code")
# Keys of what an import leaves out on purpose.
_ASIDE = re.compile(
    "(?i)tool|function|think|thought|reason|system|meta|attach|image|files?$|citation|rejected"
)
_DATE_KEY = re.compile("(?i)(?<![a-z])(?:date|time|created|when)")
_ASIDE_TAG = re.compile(r"\s*<(?:think|thought|reasoning|tool_)")
_PROSE = re.compile(r"[^\W\d]{2} [^\W\d]|[^\x00-\u2fff]{4}")
_MARKUP = re.compile(r"<[^<>]{0,200}>|[\W_]+")
_BLOCK = re.compile(r"</?(?:p|div|h\d|li|[ou]l|br|hr|pre|blockquote|table|tr)\b[^<>]*>")
_TAG = re.compile(r"<[^<>]*>")
_LOOKED_AT, _COMPARED = 200, 24  # characters
Marks = tuple[int, ...]


class _Text(NamedTuple):
    marks: Marks
    key: str  # that it stands under
    size: int


class Coverage:
    """It keeps a few hashes for each text, and never the text."""

    def __init__(self) -> None:
        self._texts: dict[int, _Text] = {}  # by hash, so that a repeated label counts once
        self._messages: dict[Marks, _Text] = {}
        self._kept: set[int] = set()

    def see(self, record: Any) -> None:
        """Note every text in a record, and every object that looks like a message."""
        texts: list[tuple[str, str]] = []
        for key, value, is_aside in _walk(record):
            if isinstance(value, dict) and (said := _said(value)) and (marks := _marks(said)):
                self._messages.setdefault(marks, _Text(marks, key, len(said) * (not is_aside)))
            elif not is_aside and _is_prose(value) and not _DATE_KEY.search(key):
                texts.append((key, value))
        for key, text in texts:
            size = len(text)
            if isinstance(record, dict) and text == record.get(key):
                # A training set may hold its messages once more, joined in a template.
                size -= sum(len(part) for _, part in texts if part != text and part in text)
            self._texts.setdefault(hash(text), _Text(_marks(text), key, max(size, 0)))

    def keep(self, texts: Iterable[str]) -> None:
        """Note texts that are imported."""
        for text in texts:
            for line in text.splitlines():
                if bare := _bare(line[:_LOOKED_AT]):
                    self._kept.add(hash(bare[:_COMPARED]))
                    self._kept.add(hash(_bare(line[-_LOOKED_AT:])[-_COMPARED:]))
                    self._kept.add(hash(_bare(line.partition(": ")[2][:_LOOKED_AT])[:_COMPARED]))

    def misplaced(self, counted: int) -> Skip | None:
        """The messages in no pair, beyond the `counted` ones that the reader said it left out."""
        lost = Counter(one.key for one in self._lost(self._messages.values()))
        if lost.total() <= counted:
            return None
        where = f"under {quoted(lost.most_common(1)[0][0])}, in a place that is not read"
        return Skip("message", f"it stands {where}", lost.total() - counted)

    def unread(self, *, open_ended: bool, alternatives: int) -> Counter[str]:
        """Characters that were neither imported nor left out on purpose, by the key above them.

        In an app's export only messages count, less the `alternatives` on other branches.
        """
        lost = self._lost(self._texts.values() if open_ended else self._messages.values())
        sizes: Counter[str] = Counter()
        for one in sorted(lost, key=lambda one: -one.size)[0 if open_ended else alternatives :]:
            sizes[one.key] += one.size
        return +sizes

    def _lost(self, texts: Iterable[_Text]) -> list[_Text]:
        return [one for one in texts if self._kept.isdisjoint(one.marks)]


def prose_size(record: Any) -> int:
    """The characters of a record's text, less what an import leaves out on purpose."""
    return sum(len(value) for _, value, aside in _walk(record) if not aside and _is_prose(value))


def _walk(record: Any) -> Iterator[tuple[str, Any, bool]]:
    """Each object and value with its key, and whether it is reasoning, a tool's or the like."""
    waiting = [("", record, False)]
    while waiting:
        key, value, is_aside = waiting.pop()
        if isinstance(value, list):
            waiting += ((key, one, is_aside) for one in value)
            continue
        if isinstance(value, dict):
            is_aside = is_aside or _is_aside(value)
            waiting += ((k, one, is_aside or bool(_ASIDE.search(k))) for k, one in value.items())
        yield key, value, is_aside


def _is_aside(value: dict[str, Any]) -> bool:
    named = {key.lower(): one for key, one in value.items() if isinstance(one, str)}
    has_role = any(is_machinery(named[key]) for key in _ROLE_KEYS if key in named)
    is_flagged = value.get("thought") is True or value.get("error") is True
    return bool(has_role or is_flagged or _NOT_SAID.search(named.get("type", "")))


def _is_prose(value: object) -> bool:
    is_text = isinstance(value, str) and _PROSE.search(value, 0, _LOOKED_AT)
    return bool(is_text and not _ASIDE_TAG.match(str(value)))


def _said(value: dict[str, Any]) -> str:
    """The first plain text of an object that has a speaker's role."""
    roles = (value[key] for key in _ROLE_KEYS if isinstance(value.get(key), str))
    has_role = isinstance(value.get("role"), str) and not is_machinery(value["role"])
    if not (has_role or any(map(is_speaker, roles))):
        return ""
    content = next((value[key] for key in _TEXT_KEYS if value.get(key)), None)
    if content is None and value.keys().isdisjoint(_TEXT_KEYS):
        content = _prose(value)
    for block in content if isinstance(content, list) else [content]:
        text = block
        if isinstance(block, dict):
            is_aside = block.get("thought") or _NOT_SAID.search(str(block.get("type", "")))
            text = None if is_aside else block.get("text") or _prose(block)
        if isinstance(text, str) and text.strip():
            is_unsaid = value.get("isThought") or value.get("error") is True
            return "" if is_unsaid or text.lstrip().startswith("<") else text
    return ""


def _prose(value: dict[str, Any]) -> str:
    """The first text under a key that no reader knows."""
    texts = (one for key, one in value.items() if isinstance(one, str) and key not in _LABELS)
    return next((one for one in texts if _PROSE.search(one, 0, _LOOKED_AT)), "")


def _marks(text: str) -> Marks:
    """A reader may strip either end, so both are compared. It may also turn HTML into text."""
    if not text.lstrip().startswith("<"):
        return _ends(text)
    return _ends(text) + _ends(html.unescape(_TAG.sub("", _BLOCK.sub("\n", text))))


def _ends(text: str) -> Marks:
    text = text.strip()
    first, last = text[:_LOOKED_AT].partition("\n")[0], text[-_LOOKED_AT:].rpartition("\n")[2]
    return tuple(map(hash, filter(None, (_bare(first)[:_COMPARED], _bare(last)[-_COMPARED:]))))


def _bare(text: str) -> str:
    return _MARKUP.sub("", text)
