"""Python functions as tools that a model can call."""

import inspect
import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, get_type_hints

from pydantic import BaseModel, ConfigDict, Field, PydanticUserError, ValidationError, create_model
from pydantic_core import to_jsonable_python

from recallscope.errors import CancelledError, InputError
from recallscope.records.messages import ToolCall, ToolUse
from recallscope.text.clean import clean_text
from recallscope.text.tokens import clip_middle


@dataclass(frozen=True)
class Quotation:
    """A tool's result that holds the text of memories."""

    text: str
    memories: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Tool:
    """A function, with the description that the model is given."""

    name: str
    schema: dict[str, Any]
    function: Callable[..., Any]
    arguments: type[BaseModel]

    @classmethod
    def of(cls, function: Callable[..., Any]) -> "Tool":
        """Describe a function by its name, its docstring and its parameters' types."""
        name = getattr(function, "__name__", "")
        if not re.fullmatch(r"\w+", name) or inspect.iscoroutinefunction(function):
            raise InputError(f"A tool must be a plain function with a name, not {function!r:.60}.")
        try:
            arguments = _arguments(name, function)
            parameters = arguments.model_json_schema()
        except (PydanticUserError, NameError, TypeError, ValueError) as error:
            cause = str(error).splitlines()[0].rstrip(".")
            raise InputError(f"The parameters of {name} cannot be described: {cause}.") from None
        for schema in (parameters, *parameters["properties"].values()):
            schema.pop("title", None)
        described = {
            "name": name,
            "description": inspect.getdoc(function) or name.replace("_", " "),
            "parameters": parameters,
        }
        schema = {"type": "function", "function": described}
        return cls(name=name, schema=schema, function=function, arguments=arguments)


def run_tool(tools: Mapping[str, Tool], call: ToolCall, *, step: int, tokens: int) -> ToolUse:
    """Run a call. A failure or bad arguments become its result, for the model to read."""

    def use(text: str, *, failed: bool = False, memories: tuple[str, ...] = ()) -> ToolUse:
        result = clean_text(clip_middle(text, tokens))
        return ToolUse(step=step, call=call, result=result, failed=failed, memories=memories)

    if call.name not in tools:
        known = ", ".join(tools) or "none"
        return use(f"Error: there is no tool {call.name!r}. The tools are: {known}.", failed=True)
    tool = tools[call.name]
    # Models write null for a parameter that they mean to leave out.
    described = tool.schema["function"]["parameters"]["properties"]
    given = {
        name: value
        for name, value in call.arguments.items()
        if value is not None or "type" not in described.get(name, ())
    }
    try:
        arguments = dict(tool.arguments.model_validate(given))
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
        return use(f"Error: bad arguments. {'; '.join(problems)}.", failed=True)
    try:
        named = {tool.arguments.model_fields[key].alias: value for key, value in arguments.items()}
        value = tool.function(**{str(name): value for name, value in named.items()})
        if isinstance(value, Quotation):
            return use(value.text, memories=value.memories)
        return use(value if isinstance(value, str) else _as_json(value))
    except CancelledError:
        raise
    except Exception as error:  # noqa: BLE001 - a tool may raise anything
        return use(f"Error: {type(error).__name__}: {error}", failed=True)


def _arguments(name: str, function: Callable[..., Any]) -> type[BaseModel]:
    types = get_type_hints(function, include_extras=True)
    fields: dict[str, Any] = {}
    for key, parameter in inspect.signature(function).parameters.items():
        if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise TypeError(f"{key} cannot be passed by name")
        default = ... if parameter.default is parameter.empty else parameter.default
        # Under an alias, a parameter may have a name that pydantic uses itself, such as `json`.
        fields[f"argument_{key}"] = (types.get(key, Any), Field(default, alias=key))
    return create_model(name, __config__=ConfigDict(extra="forbid"), **fields)


def _as_json(value: object) -> str:
    return json.dumps(to_jsonable_python(value, serialize_unknown=True), ensure_ascii=False)
