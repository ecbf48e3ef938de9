"""A log of requests, in which each one repeats the messages of the one before it."""

from dataclasses import dataclass, field
from itertools import accumulate

from recallscope.formats.messages import Message

REPEATED = "it repeats an earlier request"


@dataclass
class Chat:
    """The messages of one conversation. `tip` stands for all that its last request held."""

    title: object
    tip: int
    messages: list[Message]


@dataclass
class RequestLog:
    """Gathers lists of messages. One that starts with the whole of an earlier one continues it."""

    chats: list[Chat] = field(default_factory=list)
    _by_tip: dict[int, Chat] = field(default_factory=dict)

    def add(self, listed: list[Message], name: str, title: object) -> int:
        """Take the messages that are new, and return how many were not."""
        starts = list(accumulate(listed, _longer, initial=hash(name)))
        known = max((n for n in range(1, len(listed)) if starts[n] in self._by_tip), default=0)
        if known and (chat := self._by_tip[starts[known]]).tip == starts[known]:
            chat.messages += listed[known:]
            chat.tip = starts[-1]
        else:  # a new conversation, or a branch, which keeps the question that it answers anew
            while known and listed[known - 1].from_user:
                known -= 1
            self.chats.append(chat := Chat(title, starts[-1], listed[known:]))
        self._by_tip[starts[-1]] = chat
        return known


def _longer(start: int, message: Message) -> int:
    return hash((start, message.from_user, message.text.strip()))
