"""Open WebUI's export: a tree of messages under `history`, with or without a `chat` wrapper."""

import re
from collections.abc import Iterator
from typing import Any

from recallscope.formats import messages
from recallscope.formats.drafts import Parsed, Skip, label, objects, part
from recallscope.formats.files.rows import Record
from recallscope.formats.messages import Said
from recallscope.formats.readers import Reader

_DETAILS = re.compile(
    r"""<details\s+type=["'](reasoning|tool_calls|code_interpreter)["'].*?(</details>|\Z)\s*""",
    re.DOTALL,
)


def _matches(value: dict[str, Any]) -> bool:
    chat = value.get("chat")
    if isinstance(chat, dict):
        return "history" in chat or "messages" in chat
    return isinstance(value.get("history"), dict) and "messages" in value["history"]


def _read(records: Iterator[Record]) -> Iterator[Parsed]:
    for record in records:
        outer = record.value
        chat = outer["chat"] if isinstance(outer.get("chat"), dict) else outer
        yield from messages.pair_up(
            _branch(chat),
            conversation=outer.get("id") or chat.get("id"),
            title=outer.get("title") or chat.get("title"),
        )


def _branch(chat: dict[str, Any]) -> Iterator[Said]:
    history = part(chat, "history", dict)
    nodes = messages.nodes(part(history, "messages", dict))
    parents = {key: label(node.get("parentId")) for key, node in nodes.items()}
    keys = messages.active_branch(parents, label(history.get("currentId")))
    yield Skip("message", messages.OTHER_BRANCH, len(nodes) - len(keys))
    for message in [nodes[key] for key in keys] or objects(chat, "messages"):
        text, skips = messages.block_text(message.get("content"))
        yield from skips
        if message.get("role") == "assistant":
            for details in _DETAILS.finditer(text):
                yield messages.REASONING if details[1] == "reasoning" else messages.TOOL
            text = _DETAILS.sub("", text)
        content = text if text.strip() else _output(message)
        yield from messages.by_role(
            message.get("role"), content, message.get("timestamp"), message.get("model")
        )


def _output(message: dict[str, Any]) -> list[Any]:
    """Newer versions keep the answer among the items of `output`."""
    return [
        block
        for item in objects(message, "output")
        for block in (_blocks(item.get("content")) if item.get("type") == "message" else [item])
    ]


def _blocks(content: object) -> list[Any]:
    return content if isinstance(content, list) else [content]


READER = Reader(name="Open WebUI", matches=_matches, read=_read, by_conversation=True)
