"""Claude's export: a list of messages for each conversation, which may branch."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from recallscope.formats import messages
from recallscope.formats.drafts import Parsed, Skip, label, objects
from recallscope.formats.files.rows import Record
from recallscope.formats.messages import Said
from recallscope.formats.readers import Reader

# Older exports keep reasoning, and a notice in place of each tool's block, inside the text.
_UNSPOKEN = re.compile(
    r"<antThinking>.*?(</antThinking>|\Z)\s*"
    r"|```\nThis block is not supported on your current device yet\.\n```\s*",
    re.DOTALL,
)


def _read(records: Iterator[Record]) -> Iterator[Parsed]:
    for record in records:
        chat = record.value
        yield from messages.pair_up(
            _said(chat), conversation=chat.get("uuid"), title=chat.get("name")
        )


def _said(chat: dict[str, Any]) -> Iterator[Said]:
    everything = objects(chat, "chat_messages")
    leaf = label(chat.get("current_leaf_message_uuid"))
    branch = messages.linked_branch(everything, "uuid", "parent_message_uuid", leaf)
    yield Skip("message", messages.OTHER_BRANCH, len(everything) - len(branch))
    for message in branch:
        # `text` repeats the blocks with the thinking among them, so it is only a fallback.
        content = message.get("content") or message.get("text")
        if _only_blank_text(content):
            content = message.get("text")
        role, time = message.get("sender"), message.get("created_at")
        has_files = bool(message.get("attachments") or message.get("files"))
        clean = partial(_UNSPOKEN.sub, "")
        yield from messages.by_role(
            role, content, time, chat.get("model"), is_counted=has_files, clean_reply=clean
        )
        if has_files:
            yield messages.ATTACHMENT


def _only_blank_text(content: object) -> bool:
    text, skips = messages.block_text(content)
    return not text and not skips


READER = Reader(
    name="Claude", matches=lambda value: "chat_messages" in value, read=_read, by_conversation=True
)
