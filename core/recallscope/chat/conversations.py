"""Which conversation a message continues."""

from textwrap import shorten

import numpy as np

from recallscope.errors import NotFoundError
from recallscope.records.memory import Conversation
from recallscope.store.snapshot import Snapshot

CLIENT_PREFIX = "client-"  # of conversations that a client of the proxy keeps
_TITLE_CHARACTERS = 60


def current_conversation(snapshot: Snapshot) -> Conversation | None:
    """The one last chatted in; once that is left, one that was started and is still empty."""
    pairs = snapshot.pairs
    rows = np.flatnonzero(pairs.live)
    for row in rows[np.argsort(pairs.first[rows], kind="stable")][::-1]:
        pair = pairs[row]
        # An import gives a fingerprint, also to an exported pair whose origin is a chat.
        own = pair.origin == "chat" and not pair.fingerprint
        if own and not pair.conversation.startswith(CLIENT_PREFIX):
            latest = snapshot.note(Conversation, pair.conversation)
            if latest and not latest.left:
                return latest
            break
    for note in reversed(snapshot.notes(Conversation).values()):
        if not note.left and not len(pairs.rows(conversation=note.id)):
            return None if note.id.startswith(CLIENT_PREFIX) else note
    return None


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
