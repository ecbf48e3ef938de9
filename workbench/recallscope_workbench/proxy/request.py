"""A chat request in either protocol, checked and brought into one form."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from recallscope.context import slicer
from recallscope.errors import InputError
from recallscope.models.wire import plain_json, tool_call
from recallscope.records.messages import Message

IMAGE = "[image]"
MAX_MESSAGES = 20_000
_MAX_DEPTH = 40
_MAX_CALLS = 128
# The context size is the store's setting: another one would make Ollama reload the model.
_NOT_SAMPLING = ("num_ctx", "num_predict")
BodyT = TypeVar("BodyT", bound=BaseModel)
Whole = Annotated[int, Field(ge=-(2**63), lt=2**63)]


@dataclass(frozen=True, kw_only=True)
class ClientRequest:
    """What a client asks. `messages` hold no system message, and no broken tool round trip."""

    model: str
    system: str
    messages: tuple[Message, ...]
    tools: tuple[dict[str, Any], ...]
    options: dict[str, Any]  # by Ollama's names
    reply_tokens: int | None
    format: str | dict[str, Any] | None
    stream: bool
    usage: bool = False  # whether a stream ends with token counts
    user: str = ""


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


class _Message(BaseModel):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: Annotated[
        list[_Part], BeforeValidator(lambda v: [{"text": v}] if isinstance(v, str) else v or [])
    ] = []
    images: list[Any] | None = None
    tool_calls: list[_Call] | None = Field(None, max_length=_MAX_CALLS)
    function_call: _Function | None = None
    tool_call_id: str | None = None
    tool_name: str | None = None
    name: str | None = None

    @property
    def has_media(self) -> bool:
        return bool(self.images) or any(p.text is p.refusal is None for p in self.content)


class _Described(BaseModel, extra="allow"):
    name: str = Field(min_length=1)


class _Tool(BaseModel):
    type: Literal["function"] = "function"
    function: _Described


class _Sampling(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    temperature: float | None = Field(None, ge=0)
    top_p: float | None = Field(None, ge=0, le=1)
    top_k: Whole | None = None
    min_p: float | None = Field(None, ge=0, le=1)
    seed: Whole | None = None
    stop: Annotated[
        list[str] | None, BeforeValidator(lambda v: [v] if isinstance(v, str) and v else v or None)
    ] = None
    presence_penalty: float | None = None
    frequency_penalty: float | None = None


class _Options(_Sampling, extra="allow"):
    __pydantic_extra__: dict[str, bool | Whole | float | str | None]

    num_predict: Whole | None = None


class _Body(BaseModel):
    model: str = Field("", max_length=500)
    messages: list[_Message] = Field([], max_length=MAX_MESSAGES)
    tools: list[_Tool] | None = None


class _OllamaBody(_Body):
    stream: bool | None = None
    options: _Options | None = None
    format: Literal["", "json"] | dict[str, Any] | None = None


class _Schema(BaseModel):
    schema_: dict[str, Any] | None = Field(None, alias="schema")


class _Format(BaseModel):
    type: Literal["text", "json_object", "json_schema"]
    json_schema: _Schema = _Schema(schema=None)


class _StreamOptions(BaseModel):
    include_usage: bool | None = None


class _OpenAIBody(_Body, _Sampling):
    stream: bool | None = None
    stream_options: _StreamOptions | None = None
    max_tokens: Whole | None = None
    max_completion_tokens: Whole | None = None
    repetition_penalty: float | None = None
    n: Literal[1] | None = None
    tool_choice: str | dict[str, Any] | None = None
    response_format: _Format | None = None
    user: str | None = None


def parse_openai(raw: bytes) -> ClientRequest:
    """A body of `/v1/chat/completions`. Raises `InputError`."""
    body = validated(_OpenAIBody, raw)
    if not body.messages:
        raise InputError("The request has no messages.")
    options = body.model_dump(include=set(_Sampling.model_fields), exclude_none=True)
    if body.repetition_penalty is not None:
        options["repeat_penalty"] = body.repetition_penalty
    wanted = body.response_format
    request = _request(body, options, body.max_completion_tokens or body.max_tokens)
    return replace(
        request,
        tools=() if body.tool_choice == "none" else request.tools,
        format=wanted.json_schema.schema_ or "json" if wanted and wanted.type != "text" else None,
        stream=bool(body.stream),
        usage=bool(body.stream_options and body.stream_options.include_usage),
        user=body.user or "",
    )


def parse_ollama(raw: bytes) -> ClientRequest:
    """A body of `/api/chat`. Raises `InputError`."""
    body = validated(_OllamaBody, raw)
    given = body.options or _Options.model_validate({})
    options = given.model_dump(exclude=set(_NOT_SAMPLING), exclude_none=True)
    request = _request(body, options, given.num_predict)
    return replace(request, format=body.format or None, stream=body.stream is not False)


def validated(kind: type[BodyT], raw: bytes) -> BodyT:
    """A JSON body as `kind`. Raises `InputError`, naming the field that is wrong."""
    try:
        value = plain_json(json.loads(raw))
    except (ValueError, RecursionError) as error:
        raise InputError(f"The request is not valid JSON: {error!s:.100}.") from None
    if not isinstance(value, dict):
        raise InputError("The request must be a JSON object.")
    if _is_too_deep(value):
        raise InputError(f"The request is nested more than {_MAX_DEPTH} deep.")
    try:
        return kind.model_validate(value)
    except ValidationError as error:
        problem = error.errors(include_url=False, include_input=False)[0]
        place = ".".join(map(str, problem["loc"]))
        wanted = problem["msg"].partition(" or instance of")[0].lower()
        raise InputError(f"The request's {place:.100} is not valid: {wanted}.") from None


def _request(body: _Body, options: dict[str, Any], reply_tokens: int | None) -> ClientRequest:
    asked = [message for message in body.messages if message.role == "user"]
    if asked and asked[-1].has_media:
        raise InputError("Recallscope takes text only; send the message without its attachment.")
    messages = [_message(message) for message in body.messages]
    spoken = [message for message in messages if message.role != "system"]
    question = max((at for at, m in enumerate(spoken) if m.role == "user"), default=0)
    if not slicer.is_whole(spoken[question:]):
        raise InputError("After the last user message, every tool call needs exactly one result.")
    blocks = enumerate(slicer.blocks(spoken))
    return ClientRequest(
        model=body.model.strip(),
        system="\n\n".join(m.content for m in messages if m.role == "system" and m.content),
        messages=tuple(message for number, block in blocks for message in _linked(block, number)),
        tools=tuple(tool.model_dump(exclude_none=True) for tool in body.tools or ()),
        options=options,
        reply_tokens=reply_tokens if reply_tokens and reply_tokens > 0 else None,
        format=None,
        stream=False,
    )


def _message(sent: _Message) -> Message:
    texts = [p.refusal or IMAGE if p.text is None else p.text for p in sent.content]
    content = "\n".join([*texts, *[IMAGE] * bool(sent.images)])
    match sent.role:
        case "system" | "developer":
            return Message("system", content)
        case "user":
            return Message("user", content)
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


def _is_too_deep(value: object) -> bool:
    level: list[Any] = [value]
    for _ in range(_MAX_DEPTH):
        groups = (item.values() if isinstance(item, dict) else item for item in level)
        level = [inner for group in groups for inner in group if isinstance(inner, dict | list)]
    return bool(level)
