"""The one interface that every chat model has."""

from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Protocol

from recallscope.errors import CancelledError, ModelError, ModelUnavailableError
from recallscope.models.reasoning import ReasoningFilter
from recallscope.models.written_calls import WrittenCalls
from recallscope.records.memory import MAX_MESSAGE_CHARACTERS
from recallscope.records.messages import Message, ToolCall
from recallscope.records.recall import Fallback


@dataclass(frozen=True, kw_only=True)
class ChatRequest:
    """One request. Every caller sends the same `context_tokens`, or Ollama reloads the model."""

    messages: Sequence[Message]
    context_tokens: int
    reply_tokens: int
    purpose: Literal["chat", "expansion", "summary", "profile"] = "chat"
    tools: Sequence[Mapping[str, Any]] = ()
    options: Mapping[str, Any] = field(default_factory=dict)  # Ollama's names: temperature, seed
    format: str | Mapping[str, Any] | None = None  # "json", or a JSON schema for the answer
    think: bool = False  # the model may reason first, and then yields that as `Thought`
    # Polled while waiting; once true, the request is dropped and `CancelledError` is raised.
    cancelled: Callable[[], bool] | None = None


@dataclass(frozen=True, kw_only=True)
class Completion:
    """A finished answer."""

    text: str
    finish: Literal["stop", "length"] = "stop"
    tool_calls: tuple[ToolCall, ...] = ()
    prompt_tokens: int | None = None  # as the server counted them
    reply_tokens: int | None = None
    fallbacks: tuple[Fallback, ...] = ()


class Thought(str):
    """A piece of a model's reasoning. It can be shown as it comes, and is no part of the reply."""


class ModelTimeoutError(ModelError):
    """The server stayed silent for too long."""


class PromptTooLongError(ModelError):
    """The server refused a prompt that is longer than its context."""


class ToolsUnsupportedError(ModelError):
    """The model was offered tools and cannot call any."""


class ImagesUnsupportedError(ModelError):
    """The model was sent an image and cannot see any."""


class ModelBusyError(ModelUnavailableError):
    """The server asked to be tried again, perhaps after some `seconds`."""

    seconds: float | None = None


class ChatModel(Protocol):
    """Anything that can answer a request."""

    @property
    def name(self) -> str:
        """What the screen and the trace call this model."""

    def stream(self, request: ChatRequest) -> Generator[str, None, Completion]:
        """Yield the text as it comes and return the whole; raise `ModelError` if broken."""


def answer(model: ChatModel, request: ChatRequest) -> Generator[str, None, Completion]:
    """The model's stream and its completion, with any inline `<think>` text removed."""
    asked = next((m.content for m in reversed(request.messages) if m.role == "user"), "")
    reasoning = ReasoningFilter(asked)
    written, size = WrittenCalls(request.tools), 0
    with closing(model.stream(request)) as stream:
        while True:
            try:
                piece = next(stream)
            except StopIteration as end:
                completion: Completion = end.value
                break
            if isinstance(piece, Thought):
                yield piece
                continue
            if (size := size + len(piece)) > MAX_MESSAGE_CHARACTERS:
                raise too_long(model)
            if visible := written.feed(reasoning.feed(piece)):
                yield visible
    rest = written.feed(reasoning.flush())
    if not completion.tool_calls and (calls := written.calls()):
        reason = f"The server passed on a tool call of {model.name} as text, so it was read here."
        fallbacks = (*completion.fallbacks, Fallback("tools", reason))
        return replace(completion, text="", tool_calls=calls, fallbacks=fallbacks)
    if rest := rest or written.held:
        yield rest
    return replace(completion, text=reasoning.strip(completion.text))


def raise_if_cancelled(cancelled: Callable[[], bool] | None) -> None:
    """Poll a request's `cancelled`."""
    if cancelled and cancelled():
        raise CancelledError("The request was dropped.")


def too_long(model: ChatModel) -> ModelError:
    """The error for a reply that is too long to store, since its export could not be imported."""
    return ModelError(
        f"{model.name} wrote more than the {MAX_MESSAGE_CHARACTERS:,} characters that a message "
        "may have, so its reply was not stored."
    )


def will_think(model: ChatModel, asked: bool) -> bool:
    """Whether a model reasons before it replies. Only Ollama tells of one that always does."""
    always_thinks = getattr(model, "always_thinks", None)
    return asked or bool(always_thinks and always_thinks())


def complete(model: ChatModel, request: ChatRequest) -> Completion:
    """Wait for the whole answer, without its reasoning text."""
    stream = answer(model, request)
    while True:
        try:
            next(stream)
        except StopIteration as end:
            completion: Completion = end.value
            return completion
