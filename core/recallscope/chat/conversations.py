"""Which conversation a message continues."""

from dataclasses import dataclass, field
from textwrap import shorten
from threading import Lock

from recallscope.errors import NotFoundError
from recallscope.records.memory import Conversation, Pair
from recallscope.store.level import Level
from recallscope.store.snapshot import Snapshot

CLIENT_PREFIX = "client-"  # of conversations that a client of the proxy keeps
_TITLE_CHARACTERS = 60


@dataclass
class _OwnPairs:
    """The first rows of the pairs that were chatted here. It grows with the store."""

    rows: list[int] = field(default_factory=list)
    size: int = 0
    lock: Lock = field(default_factory=Lock)

    def latest(self, pairs: Level[Pair]) -> Pair | None:
        with self.lock:
            new = range(self.size, pairs.size)
            self.rows += [row for row in new if _is_own(pairs[row]) and pairs.first[row] == row]
            self.size = max(self.size, pairs.size)
            rows = (pairs.current[row] for row in reversed(self.rows) if row < pairs.size)
            return next((pairs[row] for row in rows if pairs.live[row]), None)


def current_conversation(snapshot: Snapshot) -> Conversation | None:
    """The one last chatted in; once that is left, one that was started and is still empty."""
    pairs = snapshot.pairs
    pair = pairs.index("own pairs", _OwnPairs).latest(pairs)
    latest = snapshot.note(Conversation, pair.conversation) if pair else None
    if latest and not latest.left:
        return latest
    for note in reversed(snapshot.notes(Conversation).values()):
        is_open = not (note.left or note.id.startswith(CLIENT_PREFIX))
        if is_open and not len(pairs.rows(conversation=note.id)):
            return note
    return None


def typed_turns(snapshot: Snapshot) -> set[str]:
    """Ids of the turns in clients' conversations that no client sent, and none may replace."""
    return snapshot.cached("typed", lambda: {turn.id for turn in snapshot.every_turn if turn.typed})


def find_conversation(snapshot: Snapshot, id: str) -> Conversation:
    """The conversation with that id."""
    if note := snapshot.note(Conversation, id):
        return note
    raise NotFoundError(f"No conversation has the id {id!r}.")


def title_from(text: str) -> str:
    """A title made of a message's first words."""
    start = " ".join(text[: _TITLE_CHARACTERS * 10].split())
    title = shorten(start, _TITLE_CHARACTERS, placeholder="…")
    return title if len(title) > 10 or title == start else start[: _TITLE_CHARACTERS - 1] + "…"


def _is_own(pair: Pair) -> bool:
    # Any file may give `chat` as the origin; only a store's own export gets no fingerprints.
    chatted = pair.origin == "chat" and not pair.fingerprint
    return chatted and not pair.conversation.startswith(CLIENT_PREFIX)
