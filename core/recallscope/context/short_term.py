"""Runs the short-term plugin, and stands in for it when it fails."""

from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any

from recallscope.context import slicer
from recallscope.context.last_n import LastN
from recallscope.context.plugin import Aids, Context, make_plugin
from recallscope.errors import CancelledError, RecallscopeError
from recallscope.models.tokens import message_tokens, tool_tokens
from recallscope.models.wire import plain_json
from recallscope.records.messages import Message
from recallscope.records.recall import Fallback
from recallscope.settings import Settings
from recallscope.text.clean import clean_text

_ROLES = ("system", "user", "assistant", "tool")


@dataclass(frozen=True)
class Shaped:
    """What a plugin returned, and its state afterwards."""

    context: Context
    state: dict[str, Any]
    fallbacks: tuple[Fallback, ...] = ()


def shape(settings: Settings, context: Context, aids: Aids) -> Shaped:
    """The plugin's result if it is valid, and otherwise a safe slice. `aids` is left as it is."""
    name = settings.plugin
    own = replace(aids, state=deepcopy(aids.state))
    try:
        plugin = make_plugin(name, settings.plugin_options.get(name, {}))
        shaped = plugin.shape(replace(context, tools=deepcopy(context.tools)), own)
        return Shaped(_checked(shaped, context, aids.tokens), plain_json(own.state))
    except CancelledError:
        raise
    except Exception as error:  # noqa: BLE001 - a plugin may raise anything
        cause = error if isinstance(error, RecallscopeError) else f"{type(error).__name__}: {error}"
        reason = f"The plugin {name} failed, so the latest turns were sent ({cause!s:.300})"
        fallback = Fallback("plugin", clean_text(reason.replace(".)", ")") + "."))
        return Shaped(LastN().shape(context, aids), aids.state, (fallback,))


def _checked(shaped: Context, original: Context, tokens: int) -> Context:
    if not (isinstance(shaped, Context) and isinstance(shaped.system, str)):
        raise TypeError("it returned no Context")
    history = tuple(shaped.history)
    if not all(map(_is_message, history)):
        raise TypeError("its history holds something that is not a Message")
    if not slicer.is_whole(history):
        raise ValueError("its history parts a tool call from its results")
    question, kept = _question(original.history), _question(history)
    if not (question and kept and (kept.source == question.source or _holds(kept, question))):
        raise ValueError("its history lacks the user's question")
    tools = tuple(plain_json(dict(tool)) for tool in shaped.tools)
    history = tuple(replace(m, content=clean_text(m.content)) for m in history)
    added_tools = tool_tokens(tools) - tool_tokens(original.tools)
    if message_tokens(slicer.turns(history)[-1]) + added_tools > tokens:
        raise ValueError("its question and tools alone exceed the token budget")
    return Context(history=history, tools=tools, system=clean_text(shaped.system))


def _is_message(value: object) -> bool:
    return isinstance(value, Message) and value.role in _ROLES and isinstance(value.content, str)


def _question(history: tuple[Message, ...]) -> Message | None:
    return next((message for message in reversed(history) if message.role == "user"), None)


def _holds(kept: Message, question: Message) -> bool:
    return not kept.source and question.content in kept.content
