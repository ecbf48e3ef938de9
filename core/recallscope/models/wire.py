"""Messages and tool calls as the two protocols write them."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from recallscope.records.messages import Message, ToolCall
from recallscope.text.clean import clean_text

# Where arguments that are not a JSON object are kept, so that a tool can say what is wrong.
UNREADABLE = "unreadable_arguments"
OPENING = "[The chat begins.]"  # stands for the user where the assistant spoke first


def alternating(messages: Sequence[Message]) -> list[Message]:
    """The messages as every chat template takes them: a system message, then alternating roles.

    A later system message becomes the user's, since templates refuse it or move it to the top.
    """
    found: list[Message] = []
    for message in messages:
        if message.role == "system" and any(one.role != "system" for one in found):
            message = replace(message, role="user")
        last = found[-1] if found else None
        if last and last.role == message.role != "tool" and not last.tool_calls:
            content = "\n\n".join(filter(None, (last.content, message.content)))
            found[-1] = replace(message, content=content, images=last.images + message.images)
            continue
        if message.role == "assistant" and (last is None or last.role == "system"):
            found.append(Message("user", OPENING))
        found.append(message)
    return found


def ollama_message(message: Message) -> dict[str, Any]:
    """Ollama's shape: arguments are an object, a result names its tool, and images are bare."""
    extras = {
        "tool_calls": [ollama_call(call, at) for at, call in enumerate(message.tool_calls)],
        "tool_name": message.tool_name,
        "tool_call_id": message.tool_call_id,
        "images": [url.partition(",")[2] for url in message.images if url.startswith("data:")],
    }
    return _message(message, extras)


def openai_message(message: Message) -> dict[str, Any]:
    """OpenAI's shape: arguments are a JSON string, and a result names its call's id."""
    calls = [openai_call(call) for call in message.tool_calls]
    shaped = _message(message, {"tool_calls": calls, "tool_call_id": message.tool_call_id})
    if images := [{"type": "image_url", "image_url": {"url": url}} for url in message.images]:
        shaped["content"] = [{"type": "text", "text": shaped["content"]}, *images]
    return shaped


def ollama_call(call: ToolCall, index: int) -> dict[str, Any]:
    """A tool call in Ollama's shape. A client takes one without an index for the first."""
    function = {"index": index, "name": call.name, "arguments": call.arguments}
    return {"id": call.id, "function": function}


def openai_call(call: ToolCall) -> dict[str, Any]:
    """A tool call in OpenAI's shape."""
    function = {"name": call.name, "arguments": json.dumps(call.arguments, ensure_ascii=False)}
    return {"id": call.id, "type": "function", "function": function}


def tool_call(name: str, arguments: object, id: str = "") -> ToolCall:
    """A call that can be stored, from arguments in either shape."""
    text = arguments if isinstance(arguments, str) else json.dumps(arguments or {})
    try:
        value = plain_json(json.loads(text.strip() or "{}"))
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        value = {UNREADABLE: clean_text(text)}
    return ToolCall(name=clean_text(name), arguments=value, id=clean_text(id))


def plain_json(value: Any) -> Any:
    """A copy that any JSON reader takes. Raises `ValueError` or `TypeError` if there is none."""
    return json.loads(clean_text(json.dumps(value, ensure_ascii=False, allow_nan=False)))


def _message(message: Message, extras: dict[str, Any]) -> dict[str, Any]:
    given = {key: value for key, value in extras.items() if value}
    return {"role": message.role, "content": clean_text(message.content), **given}
