"""A prompt that Google AI Studio saved to Drive: a list of chunks, some of them thoughts."""

from collections.abc import Iterator
from typing import Any

from recallscope.formats import messages
from recallscope.formats.drafts import Parsed, label, objects, part
from recallscope.formats.files.rows import Record
from recallscope.formats.messages import Said
from recallscope.formats.readers import Reader

_MEDIA = ("drive", "inline", "youtube")


def _read(records: Iterator[Record]) -> Iterator[Parsed]:
    for record in records:
        yield from messages.pair_up(_said(record.value))


def _said(chat: dict[str, Any]) -> Iterator[Said]:
    model = label(part(chat, "runSettings", dict).get("model")).removeprefix("models/")
    if chat.get("systemInstruction"):
        yield messages.HIDDEN
    for chunk in objects(part(chat, "chunkedPrompt", dict), "chunks"):
        content = chunk.get("text") or chunk.get("parts")
        if chunk.get("isThought"):
            content = {"type": "thinking"}
        elif not content and any(key.startswith(_MEDIA) for key in chunk):
            content = {"type": "attachment"}
        elif not content and chunk.keys() & {"executableCode", "codeExecutionResult"}:
            content = {"type": "tool"}
        yield from messages.by_role(chunk.get("role"), content, chunk.get("createTime"), model)


READER = Reader(
    name="AI Studio",
    matches=lambda value: "chunkedPrompt" in value,
    read=_read,
    by_conversation=True,
)
