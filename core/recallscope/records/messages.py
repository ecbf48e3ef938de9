"""Chat messages, and the prompt that was built from them."""

from dataclasses import dataclass, field
from typing import Any, Literal

from recallscope.records.profile import SentEntry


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
    # The turn it belongs to: a pair's id where that is stored. It is not sent to the model.
    source: str = ""
    images: tuple[str, ...] = ()  # as URLs, mostly `data:` ones. A trace never holds them


@dataclass(frozen=True, slots=True, kw_only=True)
class LeftOut:
    """Text that the token budget kept from the model. `id` names the memory, if it is one."""

    section: str
    tokens: int
    reason: str
    id: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Spending:
    """How recall's budget went, in likely tokens. With it, the odds of a mention can be redrawn."""

    budget: int
    spent: int
    room: int  # at which mentions stop, the N drawn pairs included
    costs: dict[str, int]  # of each pooled pair's note
    room_for_drawn: int | None = None  # which the N drawn pairs may take


@dataclass(frozen=True, slots=True, kw_only=True)
class Prompt:
    """The exact messages sent, and what the budget did to them."""

    messages: tuple[Message, ...]
    tokens: dict[str, int]  # by section
    budget: int
    recalled: tuple[str, ...] = ()  # ids of recalled memories that are in `messages`
    history: tuple[str, ...] = ()  # ids of pairs that are in `messages` as recent history
    cut: tuple[str, ...] = ()  # ids of selected memories that did not fit
    left_out: tuple[LeftOut, ...] = ()  # all that was dropped or shortened, `cut` included
    tools: tuple[dict[str, Any], ...] = ()  # as described to the model
    mentioned: tuple[str, ...] = ()  # ids of the pairs that followed `recalled` in brief
    shortened: tuple[str, ...] = ()  # ids among both of which only passages were sent
    spending: Spending | None = None  # None where whole pairs were sent, or nothing was
    masked: tuple[str, ...] = ()  # ids of sent memories in which a key or token was hidden
    profile: tuple[SentEntry, ...] = ()  # the profile's entries that are in `messages`
    profile_unsent: dict[str, float] = field(default_factory=dict)  # the next best, with scores
    # What the estimate of ASCII text, and of all other, was multiplied by to match the server's
    # counts; and what that came to for this prompt. `tokens` are already multiplied.
    token_scale: tuple[float, float] = (1.0, 1.0)
    token_factor: float = 1.0

    @property
    def sent(self) -> tuple[str, ...]:
        """Ids of all that recall put into `messages`, in full or in brief."""
        return (*self.recalled, *self.mentioned)


@dataclass(frozen=True, slots=True, kw_only=True)
class ToolUse:
    """A tool call with its result. Calls that were made together share a `step`."""

    step: int
    call: ToolCall
    result: str
    failed: bool = False
    memories: tuple[str, ...] = ()  # ids of the memories that the result quotes


@dataclass(frozen=True, slots=True, kw_only=True)
class ShortTerm:
    """What the short-term plugin was given, and what it had noted by the end of the turn."""

    # Before the input, oldest first. An id stands for that pair's two messages.
    history: tuple[str | Message, ...] = ()
    # What a client put after the input: tool round trips, the start of a reply, an instruction.
    steps: tuple[Message, ...] = ()
    tools: tuple[dict[str, Any], ...] = ()
    state: dict[str, Any] = field(default_factory=dict)
    wrapped: str = ""  # the input with what a client added to it, such as a document
    abandoned: tuple[str, ...] = ()  # ids of the pairs that this turn replaced or branched from


@dataclass(frozen=True, slots=True, kw_only=True)
class PluginState:
    """What a short-term plugin keeps between turns. Dropped when its conversation is corrected."""

    id: str
    conversation: str
    data: dict[str, Any]
