"""A chat request in either protocol, checked and brought into one form."""

import json
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from recallscope.chat.incoming import WireMessage, first_problem, read_messages
from recallscope.errors import InputError
from recallscope.models.wire import plain_json
from recallscope.records.messages import Message

MAX_MESSAGES = 20_000
_MAX_DEPTH = 40
# The context size is the store's setting: another one would make Ollama reload the model.
_NOT_SAMPLING = ("num_ctx", "num_predict")
BodyT = TypeVar("BodyT", bound=BaseModel)
Whole = Annotated[int, Field(ge=-(2**63), lt=2**63)]


@dataclass(frozen=True, kw_only=True)
class ClientRequest:
    """What a client asks. `messages` are in its order, without broken tool round trips."""

    model: str
    messages: tuple[Message, ...]
    tools: tuple[dict[str, Any], ...]
    options: dict[str, Any]  # by Ollama's names
    reply_tokens: int | None
    format: str | dict[str, Any] | None
    stream: bool
    usage: bool = False  # whether a stream ends with token counts
    think: bool | None = None  # None leaves it to the store's setting
    user: str = ""  # the id that its conversations are filed under
    person: str = ""  # the id that chooses its store: `user`, or one that is sent another way
    chat: str = ""  # the client's own id of the conversation, if it sends one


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


def _user_id(user: object) -> object:
    """Some clients number their users, or describe them in an object."""
    if isinstance(user, dict):
        user = next((user[key] for key in ("id", "user_id", "email") if key in user), None)
    return str(user) if isinstance(user, int) else user


_UserId = Annotated[str | None, BeforeValidator(_user_id)]


class _Body(BaseModel):
    model: str = Field("", max_length=500)
    messages: list[WireMessage] = Field([], max_length=MAX_MESSAGES)
    tools: list[_Tool] | None = None
    user: _UserId = None
    safety_identifier: _UserId = None  # OpenAI's successor to `user`
    metadata: object = None


class _OllamaBody(_Body):
    stream: bool | None = None
    think: bool | str | None = None  # some models take a level
    options: _Options | None = None
    keep_alive: Annotated[float, Field(allow_inf_nan=False)] | str | None = None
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
    reasoning_effort: str | None = None
    n: Literal[1] | None = None
    tool_choice: str | dict[str, Any] | None = None
    response_format: _Format | None = None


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
        think=body.reasoning_effort != "none" if body.reasoning_effort else None,
        usage=bool(body.stream_options and body.stream_options.include_usage),
    )


def parse_ollama(raw: bytes) -> ClientRequest:
    """A body of `/api/chat`. Raises `InputError`."""
    body = validated(_OllamaBody, raw)
    given = body.options or _Options.model_validate({})
    options = given.model_dump(exclude=set(_NOT_SAMPLING), exclude_none=True)
    if body.keep_alive is not None:
        options["keep_alive"] = body.keep_alive
    request = _request(body, options, given.num_predict)
    think = None if body.think is None else bool(body.think)
    return replace(
        request, format=body.format or None, stream=body.stream is not False, think=think
    )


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
        raise InputError(f"The request's {first_problem(error)}") from None


def _request(body: _Body, options: dict[str, Any], reply_tokens: int | None) -> ClientRequest:
    metadata = body.metadata if isinstance(body.metadata, dict) else {}
    return ClientRequest(
        model=body.model.strip(),
        messages=read_messages(body.messages),
        tools=tuple(tool.model_dump(exclude_none=True) for tool in body.tools or ()),
        options=options,
        reply_tokens=reply_tokens if reply_tokens and reply_tokens > 0 else None,
        format=None,
        stream=False,
        user=body.user or "",
        person=body.safety_identifier or str(metadata.get("user_id") or ""),
    )


def _is_too_deep(value: object) -> bool:
    level: list[Any] = [value]
    for _ in range(_MAX_DEPTH):
        groups = (item.values() if isinstance(item, dict) else item for item in level)
        level = [inner for group in groups for inner in group if isinstance(inner, dict | list)]
    return bool(level)
