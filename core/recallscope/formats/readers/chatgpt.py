"""ChatGPT's export: each conversation is a tree of nodes, of which one branch is shown."""

import re
from collections.abc import Iterator
from typing import Any

from recallscope.formats import messages
from recallscope.formats.drafts import Parsed, Skip, label, part
from recallscope.formats.files.rows import Record
from recallscope.formats.messages import Message, Said
from recallscope.formats.readers import Reader

_SPOKEN = ("", "text", "multimodal_text")
_REASONING = ("thoughts", "reasoning_recap")
_INSTRUCTIONS = ("user_editable_context", "model_editable_context")
# The app draws these private-use spans as links and cards. An entity's span holds its name.
_ENTITY = re.compile('\ue200entity\ue202\\["[^"\ue200]*", ?"([^"\ue200]*)"[^\ue200\ue201]*\ue201')
_MARKUP = re.compile(" ?\ue200[^\ue200\ue201]*\ue201|[\ue203-\ue206]|【[\\d:]+†[^【】]*】")


def _read(records: Iterator[Record]) -> Iterator[Parsed]:
    for record in records:
        chat = record.value
        name = chat.get("conversation_id") or chat.get("id")
        yield from messages.pair_up(_branch(chat), conversation=name, title=chat.get("title"))


def _branch(chat: dict[str, Any]) -> Iterator[Said]:
    """Ordered by the parent links, since a reply's time can be earlier than its question's."""
    branch, others = messages.mapping_branch(chat)
    for message in branch:
        yield from _said(message)
    yield others


def _said(message: dict[str, Any]) -> Iterator[Said]:
    role = part(message, "author", dict).get("role")
    content, metadata = part(message, "content", dict), part(message, "metadata", dict)
    kind = label(content.get("content_type"))
    hidden = metadata.get("is_visually_hidden_from_conversation")
    if hidden or metadata.get("is_user_system_message") or kind in _INSTRUCTIONS:
        yield messages.HIDDEN
    elif role == "assistant" and (skip := _reason_to_skip(message, kind, metadata)):
        yield skip
        yield Message(False, "", is_counted=True)
    else:
        parts = content.get("parts") or content.get("text")
        time, model = message.get("create_time"), metadata.get("model_slug")
        yield from messages.by_role(role, parts, time, model, clean_reply=_without_markup)


def _without_markup(reply: str) -> str:
    return _MARKUP.sub("", _ENTITY.sub(r"\1", reply))


def _reason_to_skip(message: dict[str, Any], kind: str, metadata: dict[str, Any]) -> Skip | None:
    thinking = message.get("channel") == "analysis" or metadata.get("is_thinking_preamble_message")
    if kind in _REASONING or thinking:
        return messages.REASONING
    if message.get("recipient") not in (None, "all") or kind not in _SPOKEN:
        return messages.TOOL
    return None


READER = Reader(
    name="ChatGPT",
    matches=lambda value: (
        "mapping" in value and (isinstance(value["mapping"], dict) or "current_node" in value)
    ),
    read=_read,
    by_conversation=True,
    generic=True,  # DeepSeek has a mapping too
)
