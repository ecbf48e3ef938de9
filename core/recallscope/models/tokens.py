"""The most tokens that messages and tools take, as a chat template lays them out."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

from recallscope.records.messages import Message
from recallscope.text.tokens import count_tokens

MESSAGE_OVERHEAD = 6  # a chat template's marks around each message


def message_tokens(messages: Iterable[Message]) -> int:
    """An estimate for messages as a chat template lays them out, tool calls included."""
    total = 0
    for message in messages:
        total += MESSAGE_OVERHEAD + count_tokens(message.content)
        if message.role == "tool":
            total += 2 * MESSAGE_OVERHEAD
        for call in message.tool_calls:
            total += 3 * MESSAGE_OVERHEAD + _json_tokens([call.name, call.arguments])
    return total


def tool_tokens(tools: Iterable[Mapping[str, Any]]) -> int:
    """An estimate for tool descriptions, with the words in which a template introduces them."""
    total = sum(_json_tokens(tool) for tool in tools)
    return total + 100 if total else 0


def _json_tokens(value: object) -> int:
    # Runs of JSON's own punctuation, such as `": {"`, are single tokens.
    return count_tokens(re.sub(r'[{}\[\]":, ]{2,}', ", ", json.dumps(value, ensure_ascii=False)))
