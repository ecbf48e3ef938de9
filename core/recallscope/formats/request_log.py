"""A log of requests, in which each one repeats the messages of the one before it."""

from dataclasses import dataclass, field
from itertools import accumulate

from recallscope.formats.messages import Message

REPEATED = "it repeats an earlier request"


@dataclass
class Chat:
    """The messages of one conversation, and a hash of all the messages in its last request."""

    title: object
    last_hash: int
    messages: list[Message]


@dataclass
class RequestLog:
    """Gathers lists of messages. One that starts with the whole of an earlier one continues it."""

    chats: list[Chat] = field(default_factory=list)
    _by_hash: dict[int, Chat] = field(default_factory=dict)

    def add(self, listed: list[Message], name: str, title: object) -> int:
        """Take the messages that are new, and return how many were not."""
        prefixes = list(accumulate(listed, _extend_hash, initial=hash(name)))
        known = max((n for n in range(1, len(listed)) if prefixes[n] in self._by_hash), default=0)
        if known and (chat := self._by_hash[prefixes[known]]).last_hash == prefixes[known]:
            chat.messages += listed[known:]
            chat.last_hash = prefixes[-1]
        else:  # a new conversation, or a branch, which starts at the question that it answers again
            while known and listed[known - 1].from_user:
                known -= 1
            self.chats.append(chat := Chat(title, prefixes[-1], listed[known:]))
        self._by_hash[prefixes[-1]] = chat
        return known


def _extend_hash(start: int, message: Message) -> int:
    return hash((start, message.from_user, message.text.strip()))
