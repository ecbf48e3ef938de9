"""LibreChat's JSON export: messages linked to their parents, in a list or nested as a tree."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from recallscope.formats import messages
from recallscope.formats.drafts import Parsed, Skip, label, objects
from recallscope.formats.files.rows import Record
from recallscope.formats.messages import Message, Said
from recallscope.formats.readers import Reader

# A model writes these marks as private characters, or spells them out with a backslash.
_CITATION = re.compile(
    r"[ \t]?(?:\\ue202|\ue202)turn\d+[a-z]+\d+|\\ue20[0-46]|[\ue200-\ue204\ue206]"
)


def _matches(value: dict[str, Any]) -> bool:
    listed = value.get("messagesTree") or value.get("messages")
    return messages.first_has_key(listed, "isCreatedByUser")


def _read(records: Iterator[Record]) -> Iterator[Parsed]:
    for record in records:
        chat = record.value
        name, title = chat.get("conversationId"), chat.get("title")
        yield from messages.pair_up(_branch(chat), conversation=name, title=title)


def _branch(chat: dict[str, Any]) -> Iterator[Said]:
    """The app shows the last alternative at each fork, and an export does not record another."""
    nodes: dict[str, dict[str, Any]] = {}
    parents: dict[str, str] = {}
    roots = objects(chat, "messagesTree") or objects(chat, "messages")
    waiting, before = [(message, "") for message in reversed(roots)], ""
    while waiting:
        message, parent = waiting.pop()
        key = label(message.get("messageId")) or f"#{len(nodes)}"
        nodes[key] = message
        parents[key], before = parent or label(message.get("parentMessageId", before)), key
        waiting += [(child, key) for child in reversed(objects(message, "children"))]
    branch = messages.newest_branch(parents)
    yield Skip("message", messages.OTHER_BRANCH, len(nodes) - len(branch))
    for message in (nodes[key] for key in branch):
        role = "user" if message.get("isCreatedByUser") else "assistant"
        content = message.get("content") or message.get("text")
        has_files = bool(message.get("files"))
        if message.get("error") is True and role == "assistant":
            yield from (messages.FAILURE, Message(False, "", is_counted=True))
            continue
        time, model = message.get("createdAt"), message.get("model")
        yield from messages.by_role(
            role, content, time, model, is_counted=has_files, clean_reply=partial(_CITATION.sub, "")
        )
        if has_files:
            yield messages.ATTACHMENT


READER = Reader(name="LibreChat", matches=_matches, read=_read, by_conversation=True)
