"""The one interface that every chat model has."""

from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from recallscope.records.messages import Message, ToolCall


@dataclass(frozen=True, kw_only=True)
class ChatRequest:
    """One request. Every caller sends the same `context_tokens`, or Ollama reloads the model."""

    messages: Sequence[Message]
    context_tokens: int
    reply_tokens: int
    purpose: Literal["chat", "expansion", "summary"] = "chat"
    tools: Sequence[Mapping[str, Any]] = ()
    options: Mapping[str, Any] = field(default_factory=dict)  # Ollama's names: temperature, seed
    # Polled while waiting; once true, the request is dropped and `CancelledError` is raised.
    cancelled: Callable[[], bool] | None = None


@dataclass(frozen=True, kw_only=True)
class Completion:
    """A finished answer, without its reasoning text."""

    text: str
    finish: Literal["stop", "length"] = "stop"
    tool_calls: tuple[ToolCall, ...] = ()
    prompt_tokens: int | None = None  # as the server counted them


class ChatModel(Protocol):
    """Anything that can answer a request."""

    @property
    def name(self) -> str:
        """What the screen and the trace call this model."""

    def stream(self, request: ChatRequest) -> Generator[str, None, Completion]:
        """Yield the visible text as it comes and return the whole; raise `ModelError` if broken."""


def complete(model: ChatModel, request: ChatRequest) -> Completion:
    """Wait for the whole answer."""
    stream = model.stream(request)
    while True:
        try:
            next(stream)
        except StopIteration as end:
            completion: Completion = end.value
            return completion
