"""DeepSeek's export: a tree of nodes, whose messages are made of typed fragments."""

from collections.abc import Iterator
from typing import Any

from recallscope.formats import messages
from recallscope.formats.drafts import Parsed, label, objects, words
from recallscope.formats.files.rows import Record
from recallscope.formats.messages import Message, Said
from recallscope.formats.readers import Reader

_SPOKEN = ("REQUEST", "RESPONSE", "TEMPLATE_RESPONSE")
_UNSPOKEN = {"THINK": messages.REASONING, "SEARCH": messages.TOOL, "FILE": messages.ATTACHMENT}


def _matches(value: dict[str, Any]) -> bool:
    mapping = value.get("mapping")
    nodes = mapping.values() if isinstance(mapping, dict) else ()
    said = (node.get("message") for node in nodes if isinstance(node, dict))
    return any(isinstance(message, dict) and "fragments" in message for message in said)


def _read(records: Iterator[Record]) -> Iterator[Parsed]:
    for record in records:
        chat = record.value
        yield from messages.pair_up(
            _branch(chat), conversation=chat.get("id"), title=chat.get("title")
        )


def _branch(chat: dict[str, Any]) -> Iterator[Said]:
    """Nodes are listed as they were made, so without a `current_node` the last leaf is shown."""
    branch, others = messages.mapping_branch(chat)
    for message in branch:
        time, model = message.get("inserted_at"), message.get("model")
        fragments = objects(message, "fragments")
        kinds = {label(fragment.get("type")) for fragment in fragments}
        for fragment in fragments:
            kind = label(fragment.get("type"))
            if kind in _SPOKEN:
                text = words(fragment.get("content"), "a message")
                yield Message(kind == "REQUEST", text, time, model)
            else:
                yield _UNSPOKEN.get(kind) or messages.unknown_part(kind)
        # An unreadable reply must still separate the questions before and after it.
        if kinds and kinds.isdisjoint({*_SPOKEN, "FILE"}):
            yield Message(False, "", is_counted=True)
    yield others


READER = Reader(name="DeepSeek", matches=_matches, read=_read, by_conversation=True)
