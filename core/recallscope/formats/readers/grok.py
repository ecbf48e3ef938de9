"""Grok's account export, `prod-grok-backend.json`: each response names its parent."""

import re
from collections.abc import Iterator
from typing import Any

from recallscope.formats import messages
from recallscope.formats.drafts import Parsed, Skip, label, objects, part, words
from recallscope.formats.files.rows import Record
from recallscope.formats.messages import Said
from recallscope.formats.readers import Reader

_CARD = re.compile(r"<(grok:render|xai:tool_usage_card)\b.{0,2000}?</\1>", re.DOTALL)


def _read(records: Iterator[Record]) -> Iterator[Parsed]:
    for record in records:
        chat = part(record.value, "conversation", dict)
        listed = [part(one, "response", dict) for one in objects(record.value, "responses")]
        branch = messages.linked_branch(
            listed, "_id", "parent_response_id", label(chat.get("leaf_response_id"))
        )
        yield Skip("message", messages.OTHER_BRANCH, len(listed) - len(branch))
        said = (each for response in branch for each in _said(response))
        yield from messages.pair_up(said, conversation=chat.get("id"), title=chat.get("title"))


def _said(response: dict[str, Any]) -> Iterator[Said]:
    sender, text = label(response.get("sender")), words(response.get("message"), "a message")
    if sender.lower() != "human":  # a reply may be signed with its model's name
        sender, text = "assistant", _CARD.sub("", text)
    time = response.get("create_time")
    while isinstance(time, dict):  # as MongoDB writes it
        time = time.get("$date") or time.get("$numberLong")
    return messages.by_role(sender, text, time, response.get("model"))


READER = Reader(
    name="Grok",
    matches=lambda value: "responses" in value and isinstance(value.get("conversation"), dict),
    read=_read,
    by_conversation=True,
)
