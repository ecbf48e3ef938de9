"""`memories.json` in Claude's export: notes in Markdown, each point of which becomes a fact."""

import re
from collections.abc import Iterator

from recallscope.formats.drafts import Parsed, fact, objects, part, words
from recallscope.formats.files.rows import Record
from recallscope.formats.readers import Reader
from recallscope.text.markdown import blocks
from recallscope.text.sentences import sentences

_KEYS = {"conversations_memory", "project_memories", "memory_files"}
_FRONT_MATTER = re.compile(r"\A---\n.*?\n---\n", re.DOTALL)
_HEADING = re.compile(r"^(?:\*\*[^*\n]+\*\*|\*[^*\n]+\*)[ \t]*$", re.MULTILINE)


def _read(records: Iterator[Record]) -> Iterator[Parsed]:
    for record in records:
        account = record.value
        notes = [(account.get("conversations_memory"), None)]
        notes += [(text, None) for text in part(account, "project_memories", dict).values()]
        notes += [(f.get("content"), f.get("updated_at")) for f in objects(account, "memory_files")]
        for note, time in notes:
            yield from (fact(text, time, "Claude") for text in _points(words(note, "a memory")))


def _points(note: str) -> Iterator[str]:
    """An item of a list stays whole, and a paragraph is cut into its sentences."""
    for block in blocks(_HEADING.sub("", _FRONT_MATTER.sub("", note))):
        if block.kind == "prose" and not (block.marker or block.label):
            yield from sentences(block.text)
        elif block.kind != "heading":
            yield f"{block.label} {block.text}".strip()


READER = Reader(
    name="Claude's memories", matches=lambda value: not _KEYS.isdisjoint(value), read=_read
)
