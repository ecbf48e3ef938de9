"""SillyTavern's chat files: an optional header line, then one message to a line."""

from collections.abc import Iterator
from typing import Any

from recallscope.formats import messages
from recallscope.formats.drafts import Finding, Skip, is_true, label, part, words
from recallscope.formats.messages import Message, Said
from recallscope.formats.readers import Reader
from recallscope.formats.rows import Record


def _is_header(value: dict[str, Any]) -> bool:
    return "mes" not in value and (
        "chat_metadata" in value or {"user_name", "character_name"} <= value.keys()
    )


def _read(records: Iterator[Record]) -> Iterator[Finding]:
    said: list[Message] = []
    character = ""
    for record in records:
        line = record.value
        if not _is_header(line):
            yield from messages.gather(_said(line), said)
            if not (character or is_true(line.get("is_user")) or is_true(line.get("is_system"))):
                character = label(line.get("name"))
        elif said:
            yield from messages.pair_up(said, title=character)
            said, character = [], ""
    yield from messages.pair_up(said, title=character)


def _said(line: dict[str, Any]) -> Iterator[Said]:
    if is_true(line.get("is_system")):
        yield messages.HIDDEN
        return
    extra = part(line, "extra", dict)
    # `mes` is the swipe that was chosen.
    yield Skip("message", messages.OTHER_BRANCH, max(len(part(line, "swipes", list)) - 1, 0))
    if extra.get("reasoning"):
        yield messages.REASONING
    text = words(line["mes"], "a message")
    yield Message(is_true(line.get("is_user")), text, line.get("send_date"), extra.get("model"))


READER = Reader(
    name="SillyTavern", matches=lambda value: "mes" in value or _is_header(value), read=_read
)
