"""LM Studio's conversation files: each message has versions, of which one is selected."""

import re
from collections.abc import Iterator
from typing import Any

from recallscope.formats import messages
from recallscope.formats.drafts import Parsed, Skip, label, objects, part
from recallscope.formats.faults import ShapeError
from recallscope.formats.files.rows import Record
from recallscope.formats.messages import Said
from recallscope.formats.readers import Reader

_STEP_TIME = re.compile(r"(\d{13})-")


def _matches(value: dict[str, Any]) -> bool:
    return messages.first_has_key(value.get("messages"), "versions")


def _read(records: Iterator[Record]) -> Iterator[Parsed]:
    for record in records:
        chat = record.value
        yield from messages.pair_up(_said(chat), title=chat.get("name"))


def _said(chat: dict[str, Any]) -> Iterator[Said]:
    """Only the steps of a reply have times. A reply without any takes the previous reply's."""
    time = chat.get("createdAt")
    for message in objects(chat, "messages"):
        versions, chosen = objects(message, "versions"), message.get("currentlySelected", 0)
        if not isinstance(chosen, int) or not 0 <= chosen < len(versions):
            raise ShapeError('"currentlySelected" names no version of its message')
        yield Skip("message", messages.OTHER_BRANCH, len(versions) - 1)
        version = versions[chosen]
        content = version.get("content")
        blocks = list(content) if isinstance(content, list) else [content]
        for step in objects(version, "steps"):
            if began := _STEP_TIME.match(label(step.get("stepIdentifier"))):
                time = began[1]
            if part(step, "style", dict).get("type") == "thinking":
                blocks.append({"type": "thinking"})
            elif step.get("type") == "contentBlock":  # the others are the app's own notes
                blocks += part(step, "content", list)
        role = version.get("role", message.get("role"))
        model = part(version, "senderInfo", dict).get("senderName")
        yield from messages.by_role(role, blocks, None if role == "user" else time, model)


READER = Reader(name="LM Studio", matches=_matches, read=_read, by_conversation=True)
