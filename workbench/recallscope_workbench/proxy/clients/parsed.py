"""A request, split into what the model is sent and what the user typed."""

from dataclasses import dataclass, replace

from recallscope.context import slicer
from recallscope.records.messages import Message
from recallscope_workbench.proxy.request import ClientRequest

_LONGEST_TYPED = 1000  # characters
_MOST_JOINED = 4


@dataclass(frozen=True, kw_only=True)
class ParsedRequest:
    """The model is sent `system`, `history` and `current`. Memory gets `typed`, and the reply."""

    system: str
    history: tuple[Message, ...]
    current: tuple[Message, ...]  # the user's last message, and all that follows it
    typed: str
    typed_history: tuple[Message, ...]  # `history`, without what the client added to the inputs
    prefill: str = ""  # the start of the reply, which the model continues
    redoes_reply: bool = False  # `current` holds a reply that is to be continued or replaced
    character: str = ""
    bypass: str = ""  # if set, why the request skips memory

    @property
    def replies(self) -> list[Message]:
        """What the assistant has said already, since the user's last message."""
        return [m for m in self.current if m.role == "assistant" and not m.tool_calls]

    @property
    def instruction(self) -> str:
        """The system messages that follow the user's last one."""
        return "\n\n".join(m.content for m in self.current if m.role == "system")

    def as_instruction(self) -> "ParsedRequest":
        """With the last message taken as the client's instruction on the turn before."""
        earlier = tuple(slicer.turns(self.history)[-1])
        size = len(self.history) - len(earlier)
        return replace(
            self,
            history=self.history[:size],
            typed_history=self.typed_history[:size],
            current=(*earlier, replace(self.current[0], role="system"), *self.current[1:]),
            typed=self.typed_history[size].content,
        )

    def with_unanswered(self) -> "ParsedRequest":
        """Prepend messages that got no reply, as after a failed send, to the next one."""
        history: list[Message] = []
        waiting: list[str] = []
        for message in self.typed_history:
            if message.role == "user":
                history.append(replace(message, content=_joined(waiting, message.content)))
                if _is_typed(message.content):
                    waiting.append(message.content)
                continue
            history.append(message)
            if message.content.strip() or message.tool_calls:
                waiting = []
        return replace(self, typed=_joined(waiting, self.typed), typed_history=tuple(history))

    @property
    def answered(self) -> tuple[Message, ...]:
        """`typed_history` without the unanswered messages that were joined into `typed`."""
        history = list(self.typed_history)
        while history and not history[-1].tool_calls:
            last = history[-1]
            is_taken = last.role == "user" and f"{self.typed}\n\n".startswith(f"{last.content}\n\n")
            if not is_taken and (last.role != "assistant" or last.content.strip()):
                break
            history.pop()
        return tuple(history)

    @property
    def follows_a_turn(self) -> bool:
        """Whether the history has a message of the user's."""
        return any(message.role == "user" for message in self.history)


def parse_plainly(request: ClientRequest) -> ParsedRequest:
    """System messages before the user's last message are the persona; later ones stay in place."""
    messages = request.messages
    asked = [at for at, message in enumerate(messages) if message.role == "user"]
    spoken = (at for at, message in enumerate(messages) if message.role != "system")
    end = asked[-1] if asked else next(spoken, len(messages))
    history = tuple(message for message in messages[:end] if message.role != "system")
    current = messages[end:]
    has_prefill = bool(current) and current[-1].role == "assistant"
    return ParsedRequest(
        system="\n\n".join(m.content for m in messages[:end] if m.role == "system" and m.content),
        history=history,
        current=current,
        typed=current[0].content if asked else "",
        typed_history=history,
        prefill=current[-1].content if has_prefill else "",
        redoes_reply=has_prefill,
        bypass="" if asked else "It has no message of the user's.",
    )


def _is_typed(text: str) -> bool:
    """Clients put documents and prompts in the user's role too, but those are long or marked up."""
    return 0 < len(text.strip()) <= _LONGEST_TYPED and not text.lstrip().startswith(tuple("<[{#`"))


def _joined(earlier: list[str], text: str) -> str:
    """A message that was sent again counts once."""
    return "\n\n".join(dict.fromkeys([*earlier[-_MOST_JOINED:], text]))
