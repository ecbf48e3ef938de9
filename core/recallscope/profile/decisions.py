"""What the user decides about entries."""

from dataclasses import replace
from typing import Literal, get_args

from recallscope.errors import InputError, NotFoundError
from recallscope.profile.changes import gist
from recallscope.profile.entries import profile_of
from recallscope.profile.first_reading import LONGEST_BY_HAND, FirstReading
from recallscope.profile.vectors import try_to_embed_entries
from recallscope.records.memory import FACTS, Pair
from recallscope.records.profile import EntryKind, Statement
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
        transaction.add(
            replace(old, status=state or kept, text=wording, overruled_by="", withheld_by="")
        )
        # Apply it to repeats of the statement too, or an earlier one would take its place.
        same = (s for s in profile.statements if s != old and gist(s.quote) == gist(old.quote))
        for one in same:
            own = wording if text is not None or old.is_edited else one.text
            transaction.add(replace(one, status=state or kept, text=own))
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


def add_entry(runtime: Runtime, pair_id: str, quote: str, kind: EntryKind) -> str:
    """Make an entry of words that a reading passed over, and return its id."""
    if kind not in get_args(EntryKind):
        raise InputError(f"An entry's kind is {', '.join(get_args(EntryKind))}; not {kind!r:.40}.")
    with runtime.store.transaction() as transaction:
        snapshot = transaction.snapshot
        pair, quote = snapshot.get(pair_id), quote.strip()
        if not (isinstance(pair, Pair) and quote and quote in pair.input):
            raise InputError("An entry must quote the input of its pair, letter for letter.")
        if len(quote) > LONGEST_BY_HAND:
            raise InputError(f"An entry's text must have 1 to {LONGEST_BY_HAND:,} characters.")
        new = FirstReading(snapshot, runtime.embedder).entry(pair, kind, quote, changes=False)
        transaction.add(replace(new, text=quote, found_by="hand", status="found"))
    try_to_embed_entries(runtime)
    return new.id


def release(runtime: Runtime, request: str) -> int:
    """Undo a request to forget or to drop a subject, and return how many entries it withheld."""
    with runtime.store.transaction() as transaction:
        profile = profile_of(transaction.snapshot)
        if not (held := [one for one in profile.statements if one.withheld_by == request]):
            raise NotFoundError(f"The pair {request!r:.60} withholds nothing.")
        for one in dict.fromkeys([*held, *profile.by_source.get(request, ())]):
            is_made_for_it = one.found_by == "request" or (
                one.source == request and one.conversation != FACTS.id  # as an agent withdraws one
            )
            status = "withdrawn" if is_made_for_it else one.status
            transaction.add(replace(one, withheld_by="", status=status))
    try_to_embed_entries(runtime)
    return len(held)


def _find(snapshot: Snapshot, entry_id: str) -> Statement:
    for statement in profile_of(snapshot).statements:
        if statement.id == entry_id:
            return statement
    raise NotFoundError(f"No entry of the profile has the id {entry_id!r:.60}.")
