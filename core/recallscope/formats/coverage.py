"""What of a file's text ended up in no pair, told from the file itself and not by its reader.

A reader reports what it knowingly leaves out. This catches what it never looked at.
"""

import html
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from recallscope.formats.drafts import Remark, Skip
from recallscope.formats.faults import quoted
from recallscope.formats.messages import is_machinery, is_speaker

_ROLE_KEYS = ("role", "from", "sender", "author", "speaker")
_TEXT_KEYS = ("content", "text", "value", "message", "parts")
_LABELS = ("name", "model", "title")
_NOT_SAID = re.compile("tool|function|think|reason|image|file|audio|document|search|code")
_MUCH_SHARE, _MUCH_CHARACTERS = 0.25, 200
_PROSE = re.compile(r"[^\W\d]{2} [^\W\d]|[^\x00-\u2fff]{4}")
_MARKUP = re.compile(r"<[^<>]{0,200}>|[\W_]+")
_BLOCK = re.compile(r"</?(?:p|div|h\d|li|[ou]l|br|hr|pre|blockquote|table|tr)\b[^<>]*>")
_TAG = re.compile(r"<[^<>]*>")
_LOOKED_AT, _COMPARED = 200, 24  # characters
Marks = tuple[int, ...]


class Coverage:
    """It keeps a few hashes for each text, and never the text."""

    def __init__(self) -> None:
        self._texts: dict[Marks, tuple[str, int]] = {}  # the key that it stands under, and its size
        self._messages: dict[Marks, str] = {}
        self._kept: set[int] = set()

    @property
    def has_text(self) -> bool:
        return bool(self._texts or self._messages)

    def see(self, record: Any) -> None:
        """Note every text in a record, and every object that looks like a message."""
        waiting = [("", record)]
        while waiting:
            key, value = waiting.pop()
            if isinstance(value, list):
                waiting += ((key, one) for one in value)
            elif isinstance(value, dict):
                waiting += value.items()
                if (said := _said(value)) and (marks := _marks(said)):
                    self._messages.setdefault(marks, key)
            elif isinstance(value, str) and _PROSE.search(value, 0, _LOOKED_AT):
                self._texts.setdefault(_marks(value), (key, len(value)))

    def keep(self, texts: Iterable[str]) -> None:
        """Note texts that are imported."""
        for text in texts:
            for line in text.splitlines():
                if bare := _bare(line[:_LOOKED_AT]):
                    self._kept.add(hash(bare[:_COMPARED]))
                    self._kept.add(hash(_bare(line[-_LOOKED_AT:])[-_COMPARED:]))
                    self._kept.add(hash(_bare(line.partition(": ")[2][:_LOOKED_AT])[:_COMPARED]))

    def findings(self, counted: int, name: str) -> Iterator[Skip | Remark]:
        """`counted` is how many whole messages the reader said that it left out."""
        lost = Counter(key for marks, key in self._messages.items() if self._kept.isdisjoint(marks))
        if lost.total() > counted:
            where = f"under {quoted(lost.most_common(1)[0][0])}, in a place that is not read"
            yield Skip("message", f"it stands {where}", lost.total() - counted)
        unread: Counter[str] = Counter()
        for marks, (key, size) in self._texts.items():
            unread[key] += size * self._kept.isdisjoint(marks)
        total = sum(size for _, size in self._texts.values())
        if unread.total() >= max(_MUCH_SHARE * total, _MUCH_CHARACTERS):
            keys = " and ".join(quoted(key) for key, size in unread.most_common(2) if size)
            yield Remark(
                f"About {unread.total() / total:.0%} of the text in {name} is in no pair; most of "
                f"it stands under {keys}."
            )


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
            return "" if value.get("isThought") or text.lstrip().startswith("<") else text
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
