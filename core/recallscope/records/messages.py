"""Chat messages, and the prompt that was built from them."""

from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True, slots=True, kw_only=True)
class ToolCall:
    """A model's request to run a tool. Ollama gives no id."""

    name: str
    arguments: dict[str, Any] = field(default_factory=dict)
    id: str = ""


@dataclass(frozen=True, slots=True)
class Message:
    """One message of a request."""

    role: Literal["system", "user", "assistant", "tool"]
    content: str
    tool_calls: tuple[ToolCall, ...] = ()
    tool_call_id: str = ""
    tool_name: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Prompt:
    """The exact messages sent, and what the budget did to them."""

    messages: tuple[Message, ...]
    tokens: dict[str, int]  # by section
    budget: int
    recalled: tuple[str, ...] = ()  # ids of recalled memories that are in `messages`
    history: tuple[str, ...] = ()  # ids of pairs that are in `messages` as recent history
    cut: tuple[str, ...] = ()  # ids of selected memories that did not fit


@dataclass(frozen=True, slots=True, kw_only=True)
class PluginState:
    """What a short-term plugin keeps between turns. Dropped when its conversation is corrected."""

    id: str
    conversation: str
    data: dict[str, Any]
