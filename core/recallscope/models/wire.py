"""Messages and tool calls as the two protocols write them."""

import json
from typing import Any

from recallscope.records.messages import Message, ToolCall
from recallscope.text.clean import clean_text

# Where arguments that are not a JSON object are kept, so that a tool can say what is wrong.
UNREADABLE = "unreadable_arguments"


def ollama_message(message: Message) -> dict[str, Any]:
    """Ollama's shape: arguments are an object, and a result names its tool."""
    extras = {
        "tool_calls": [ollama_call(call) for call in message.tool_calls],
        "tool_name": message.tool_name,
        "tool_call_id": message.tool_call_id,
    }
    return _message(message, extras)


def openai_message(message: Message) -> dict[str, Any]:
    """OpenAI's shape: arguments are a JSON string, and a result names its call's id."""
    calls = [openai_call(call) for call in message.tool_calls]
    return _message(message, {"tool_calls": calls, "tool_call_id": message.tool_call_id})


def ollama_call(call: ToolCall) -> dict[str, Any]:
    """A tool call in Ollama's shape."""
    return {"id": call.id, "function": {"name": call.name, "arguments": call.arguments}}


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
