"""Messages that a client or a program sends, checked and brought into one form."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field, TypeAdapter, ValidationError

from recallscope.context import slicer
from recallscope.errors import InputError
from recallscope.models.wire import openai_message, tool_call
from recallscope.records.messages import Message
from recallscope.text.clean import clean_text

IMAGE = "[image]"
_MAX_CALLS = 128
_IMAGE_KINDS = {"/9j/": "jpeg", "R0lG": "gif", "UklG": "webp"}  # by their start in Base64


class _Function(BaseModel):
    name: str = Field(min_length=1)
    arguments: str | dict[str, Any] | None = None


class _Call(BaseModel):
    id: str | None = None
    function: _Function


class _Part(BaseModel):
    type: str = "text"
    text: str | None = None
    refusal: str | None = None
    image_url: Annotated[
        str | None, BeforeValidator(lambda v: v.get("url") if isinstance(v, dict) else v)
    ] = None


class WireMessage(BaseModel):
    """One message, in OpenAI's shape or Ollama's."""

    role: Literal["system", "developer", "user", "assistant", "tool", "function", "thinking"]
    content: Annotated[
        list[_Part], BeforeValidator(lambda v: [{"text": v}] if isinstance(v, str) else v or [])
    ] = []
    images: list[str] | None = None
    tool_calls: list[_Call] | None = Field(None, max_length=_MAX_CALLS)
    function_call: _Function | None = None
    tool_call_id: str | None = None
    tool_name: str | None = None
    name: str | None = None


def read_history(history: Sequence[Mapping[str, Any] | Message]) -> tuple[Message, ...]:
    """A program's own messages. Raises `InputError`."""
    try:
        given = [openai_message(one) if isinstance(one, Message) else one for one in history]
        return read_messages(
            TypeAdapter(list[WireMessage]).validate_python(given, from_attributes=True)
        )
    except ValidationError as error:
        raise InputError(f"The history's {first_problem(error)}") from None


def read_messages(sent: Sequence[WireMessage]) -> tuple[Message, ...]:
    """In order, without the tool round trips that are broken before the user's last message."""
    # Continue sends a model's earlier reasoning back, in a role of its own.
    messages = [_message(message) for message in sent if message.role != "thinking"]
    question = max((at for at, m in enumerate(messages) if m.role == "user"), default=0)
    if not slicer.is_whole(messages[question:]):
        raise InputError("After the last user message, every tool call needs exactly one result.")
    blocks = enumerate(slicer.blocks(messages))
    return tuple(message for number, block in blocks for message in _linked(block, number))


def first_problem(error: ValidationError) -> str:
    """Such as `messages.0.role is not valid: input should be 'user'.`"""
    problem = error.errors(include_url=False, include_input=False)[0]
    place = ".".join(map(str, problem["loc"]))
    return f"{place:.100} is not valid: {problem['msg'].partition(' or instance of')[0].lower()}."


def _mark(part: _Part) -> str:
    return IMAGE if "image" in part.type else "[attachment]"


def _url(encoded: str) -> str:
    return f"data:image/{_IMAGE_KINDS.get(encoded[:4], 'png')};base64,{encoded}"


def _message(sent: WireMessage) -> Message:
    images = [*(p.image_url for p in sent.content if p.image_url), *map(_url, sent.images or ())]
    texts = [p.text if p.text is not None else p.refusal or _mark(p) for p in sent.content]
    content = clean_text("\n".join([*texts, *[IMAGE] * len(sent.images or ())]))
    match sent.role:
        case "system" | "developer":
            return Message("system", content)
        case "user":
            return Message("user", content, images=tuple(images))
        case "tool" | "function":
            name = sent.tool_name or sent.name or ""
            return Message("tool", content, (), sent.tool_call_id or "", name)
    calls = sent.tool_calls or ([_Call(function=sent.function_call)] if sent.function_call else [])
    made = tuple(tool_call(c.function.name, c.function.arguments, c.id or "") for c in calls)
    return Message("assistant", content, made)


def _linked(block: Sequence[Message], number: int) -> list[Message]:
    """A round trip with both ids and names, so that a server of either kind can read it."""
    calls, results = [], []
    for index, (call, result) in enumerate(slicer.calls_with_results(block)):
        calls.append(replace(call, id=call.id or f"call_{number}_{index}"))
        results.append(replace(result, tool_call_id=calls[-1].id, tool_name=call.name))
    return [replace(block[0], tool_calls=tuple(calls)), *results]
