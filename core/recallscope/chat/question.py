"""What a turn is asked, from any front end."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from secrets import randbits
from typing import Any

from recallscope.context.tools import Tool
from recallscope.errors import InputError
from recallscope.models.chat import Completion
from recallscope.records.memory import MAX_MESSAGE_CHARACTERS, new_id
from recallscope.records.messages import Message
from recallscope.settings import Settings


@dataclass(frozen=True, kw_only=True)
class ClientTurn:
    """What comes from a caller that keeps the history and runs its tools itself."""

    history: tuple[Message, ...] | None = None  # None where the store keeps it
    is_recognised: bool = False  # its conversation was inferred from its history, not named
    revives: str = ""  # a pair in its history, to be brought back if it is replaced
    abandons: tuple[str, ...] = ()  # pairs of a branch that the client has left
    wrapped: str = ""  # what the model is sent in place of the question's text
    steps: tuple[Message, ...] = ()  # the tool calls and results after the question
    tools: tuple[dict[str, Any], ...] = ()
    images: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # by a message's source
    prefill: str = ""  # the start of the stored reply, which the model's text continues


@dataclass(frozen=True, kw_only=True)
class Question:
    """`id` will be that of the turn's pair and trace."""

    text: str
    conversation: str
    settings: Settings
    position: int  # of the store, when the question was placed in its conversation
    id: str = field(default_factory=new_id)
    seed: int = field(default_factory=lambda: randbits(32))
    tools: tuple[Tool, ...] = ()
    options: Mapping[str, Any] = field(default_factory=dict)
    format: str | Mapping[str, Any] | None = None
    cancelled: Callable[[], bool] | None = None
    replaces: str = ""  # the pair that is regenerated or edited
    runs_tools: bool = True  # false where the caller asks the model itself
    thinks: bool = False  # the model will reason even if the settings do not ask for that
    is_past: bool = False  # it is answered from memory as it stood at `position`
    client: ClientTurn = field(default_factory=ClientTurn)

    def __post_init__(self) -> None:
        if not self.text.strip():
            raise InputError("The message is empty.")
        if len(self.text) > MAX_MESSAGE_CHARACTERS:
            raise InputError(
                f"The message has {len(self.text):,} characters, and the limit is "
                f"{MAX_MESSAGE_CHARACTERS:,}."
            )


@dataclass(frozen=True, kw_only=True)
class HandOver:
    """The model called a client's tools. The turn is recorded once the client has answered."""

    completion: Completion
