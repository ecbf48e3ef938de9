"""Which conversation a message continues."""

import numpy as np

from recallscope.errors import NotFoundError
from recallscope.records.memory import Conversation, Pair
from recallscope.store.level import Level
from recallscope.store.snapshot import Snapshot

CLIENT_PREFIX = "client-"  # of conversations that a client of the proxy keeps


def _latest_own(pairs: Level[Pair]) -> Pair | None:
    """The latest live pair that was chatted here."""
    is_own = pairs.column("chatted here", lambda items: list(map(_is_own, items)), np.bool_)
    rows = pairs.current[np.flatnonzero(is_own & pairs.is_first)]
    rows = rows[pairs.live[rows]]
    return pairs[rows[-1]] if len(rows) else None


def current_conversation(snapshot: Snapshot) -> Conversation | None:
    """The one last chatted in; once that is left, one that was started and is still empty."""
    pairs = snapshot.pairs
    pair = _latest_own(pairs)
    latest = snapshot.note(Conversation, pair.conversation) if pair else None
    if latest and not latest.left:
        return latest
    for note in reversed(snapshot.notes(Conversation).values()):
        is_open = not (note.left or note.id.startswith(CLIENT_PREFIX))
        if is_open and not len(pairs.rows(conversation=note.id)):
            return note
    return None


def client_of(conversation: str) -> str:
    """The start that the ids of all of one client's conversations share."""
    return conversation[: conversation.rfind("-") + 1]


def typed_turns(snapshot: Snapshot) -> set[str]:
    """Ids of turns typed here into a client's conversation. No client may replace these."""
    return snapshot.cached("typed", lambda: {turn.id for turn in snapshot.every_turn if turn.typed})


def find_conversation(snapshot: Snapshot, id: str) -> Conversation:
    """The conversation with that id."""
    if note := snapshot.note(Conversation, id):
        return note
    raise NotFoundError(f"No conversation has the id {id!r}.")


def _is_own(pair: Pair) -> bool:
    # An imported file can claim the origin `chat`, but then its pairs have fingerprints.
    chatted = pair.origin == "chat" and not pair.fingerprint
    return chatted and not pair.conversation.startswith(CLIENT_PREFIX)
