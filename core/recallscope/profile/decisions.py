"""What the user decides about entries."""

from dataclasses import replace
from typing import Literal, get_args

from recallscope.errors import InputError, NotFoundError
from recallscope.profile.changes import gist
from recallscope.profile.entries import profile_of
from recallscope.profile.reading import LONGEST_BY_HAND
from recallscope.profile.vectors import try_to_embed_entries
from recallscope.records.profile import Statement
from recallscope.runtime import Runtime
from recallscope.store.snapshot import Snapshot
from recallscope.text.clean import clean_text

Decision = Literal["found", "confirmed", "pinned", "rejected"]


def update_entry(runtime: Runtime, entry_id: str, state: Decision | None, text: str | None) -> None:
    """Store the decision. Rewording an entry confirms it."""
    if state is None and text is None:
        raise InputError("Give the entry's new state or its new text.")
    if state is not None and state not in get_args(Decision):
        raise InputError(f"An entry's state is {', '.join(get_args(Decision))}; not {state!r:.40}.")
    if text is not None and not 0 < len(text.strip()) <= LONGEST_BY_HAND:
        raise InputError(f"An entry's text must have 1 to {LONGEST_BY_HAND:,} characters.")
    with runtime.store.transaction() as transaction:
        snapshot = transaction.snapshot
        old, profile = _find(snapshot, entry_id), profile_of(snapshot)
        kept: Decision = "pinned" if profile.states[old.id] == "pinned" else "confirmed"
        wording = old.text if text is None else clean_text(text).strip()
        transaction.add(replace(old, status=state or kept, text=wording, overruled_by=""))
        # Or an earlier time that the same was said would stand in its place.
        same = (s for s in profile.statements if s != old and gist(s.quote) == gist(old.quote))
        transaction.add(*(replace(one, status=state or kept, text=wording) for one in same))
    try_to_embed_entries(runtime)


def settle(runtime: Runtime, holds: str, other: str, *, both: bool) -> None:
    """Say that one of two entries holds and the other is superseded, or that both hold."""
    with runtime.store.transaction() as transaction:
        one, another = (_find(transaction.snapshot, entry_id) for entry_id in (holds, other))
        if one == another:
            raise InputError("A conflict is between two different entries.")
        transaction.add(
            replace(one, overruled_by="", holds_beside=(*one.holds_beside, other)),
            replace(
                another,
                overruled_by="" if both else holds,
                holds_beside=(*another.holds_beside, holds),
            ),
        )


def _find(snapshot: Snapshot, entry_id: str) -> Statement:
    for statement in profile_of(snapshot).statements:
        if statement.id == entry_id:
            return statement
    raise NotFoundError(f"No entry of the profile has the id {entry_id!r:.60}.")
