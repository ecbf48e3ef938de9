"""DeepSeek's export: a tree of nodes, whose messages are made of typed fragments."""

from collections.abc import Iterator
from typing import Any

from recallscope.formats import messages
from recallscope.formats.drafts import Parsed, Skip, label, objects, part, words
from recallscope.formats.faults import quoted
from recallscope.formats.files.rows import Record
from recallscope.formats.messages import Message, Said
from recallscope.formats.readers import Reader

_SPOKEN = {
    "REQUEST": True,
    "RESPONSE": False,
    "TEMPLATE_RESPONSE": False,
}  # whether it is the user's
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
    nodes = messages.nodes(part(chat, "mapping", dict))
    parents = {key: label(node.get("parent")) for key, node in nodes.items()}
    for key in messages.active_branch(parents, label(chat.get("current_node"))):
        message = part(nodes.pop(key), "message", dict)
        time, model = message.get("inserted_at"), message.get("model")
        fragments = list(objects(message, "fragments"))
        kinds = {label(fragment.get("type")) for fragment in fragments}
        for fragment in fragments:
            kind = label(fragment.get("type"))
            if kind in _SPOKEN:
                yield Message(
                    _SPOKEN[kind], words(fragment.get("content"), "a message"), time, model
                )
            else:
                unknown = Skip("message", f"a part of the kind {quoted(kind)}, which is not read")
                yield _UNSPOKEN.get(kind, unknown)
        # A reply of which nothing could be read still stands between two questions.
        if kinds and kinds.isdisjoint({*_SPOKEN, "FILE"}):
            yield Message(False, "", is_counted=True)
    yield Skip(
        "message", messages.OTHER_BRANCH, sum(bool(n.get("message")) for n in nodes.values())
    )


READER = Reader(name="DeepSeek", matches=_matches, read=_read, by_conversation=True)
