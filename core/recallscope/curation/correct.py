"""Editing, adding and pinning memories by hand."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from recallscope.errors import InputError
from recallscope.profile.entries import profile_of
from recallscope.profile.vectors import try_to_embed_entries
from recallscope.records.memory import (
    FACTS,
    MAX_MESSAGE_CHARACTERS,
    Conversation,
    Item,
    Pair,
    State,
    new_id,
)
from recallscope.records.messages import PluginState
from recallscope.runtime import Runtime
from recallscope.store.entries import Drop, Move, Pin
from recallscope.store.snapshot import KEPT, Snapshot
from recallscope.text.clean import clean_text
from recallscope.text.words import content_words
from recallscope.tree.lineage import ancestors, withhold_above


def edit(runtime: Runtime, item_id: str, changes: dict[str, str], *, rebuild_edited: bool) -> Item:
    """Store a new version, and withhold all that was derived from the old one."""
    old = _editable(runtime.store.snapshot(), item_id)
    new = _changed(old, {name: _checked(text) for name, text in changes.items()})
    if new == old:
        return old
    entries = runtime.embed_pair(new) if isinstance(new, Pair) else runtime.embed([new])
    with runtime.store.transaction() as transaction:
        snapshot = transaction.snapshot
        if _editable(snapshot, item_id) != old:
            raise InputError("That memory was changed elsewhere just now; look at it again.")
        transaction.add(*entries, *withhold_above(snapshot, [item_id], edited=rebuild_edited))
        if snapshot.state(item_id) == State.WITHHELD:  # or a rebuild would overwrite the edit
            level, row = snapshot.locate(item_id)
            transaction.add(Move((item_id,), level.state_before_withheld(row)))
        if isinstance(new, Pair):
            if not rebuild_edited and (stale := _outdated_hand_edits(snapshot, old, new)):
                transaction.add(Move(stale, State.QUARANTINED))
            states = snapshot.notes(PluginState).values()
            transaction.add(*(Drop.of(s) for s in states if s.conversation == new.conversation))
    try_to_embed_entries(runtime)
    return new


def _outdated_hand_edits(snapshot: Snapshot, old: Item, new: Item) -> tuple[str, ...]:
    """The user's own summaries above a pair that have words which only its old text had."""
    edited = [one for one in ancestors(snapshot, [old.id]) if one.method == "manual"]
    siblings = {i for one in snapshot.parents(old.id) for i in one.sources if i != old.id}
    removed = content_words(old.text).difference(
        content_words(new.text), *(content_words(snapshot.get(i).text) for i in siblings)
    )
    return tuple(one.id for one in edited if removed & content_words(one.text))


def add_fact(
    runtime: Runtime, text: str, *, pinned: bool, agent: str, time: datetime | None = None
) -> Pair:
    """Store a statement as a pair with no reply. An `agent`'s counts as said, not as confirmed."""
    if not text.strip():
        raise InputError("The fact is empty.")
    if not isinstance(time, datetime | None):
        raise InputError(f"A fact's time must be a datetime, not {time!r:.40}.")
    if agent and not (pinned or time) and (same := _standing_fact(runtime.store.snapshot(), text)):
        return same
    pair = Pair(
        id=new_id(),
        conversation=FACTS.id,
        input=_checked(text),
        reply="",
        time=(time if time.tzinfo else time.astimezone()) if time else runtime.clock(),
        origin="chat" if agent else "manual",
        model=clean_text(agent),
        added_here=time is None,  # a dated one is placed by its date, as an import is
    )
    entries = runtime.embed_pair(pair)
    with runtime.store.transaction() as transaction:
        transaction.add(*entries, *([Pin((pair.id,), True)] if pinned else []))
        if transaction.snapshot.note(Conversation, FACTS.id) is None:
            transaction.add(FACTS)
    try_to_embed_entries(runtime)
    return pair


def _standing_fact(snapshot: Snapshot, text: str) -> Pair | None:
    """The live fact with this very text, if there is one. Agents often store a fact twice."""
    profile = profile_of(snapshot)
    for entry in profile.standing:
        is_same = entry.conversation == FACTS.id and entry.quote == text.strip()
        if is_same and entry.id not in profile.changes.conflicts:
            pair = snapshot.get(entry.source)
            if isinstance(pair, Pair) and snapshot.state(pair.id) == State.LIVE:
                return pair
    return None


def pin(runtime: Runtime, ids: Sequence[str], *, pinned: bool) -> None:
    """Protect pairs from pruning, or lift that. Pinning takes a pair out of the trash."""
    with runtime.store.transaction() as transaction:
        snapshot = transaction.snapshot
        if not all(isinstance(_editable(snapshot, item_id), Pair) for item_id in ids):
            raise InputError("Only pairs are pinned; summaries are never pruned.")
        if changing := tuple(i for i in ids if (i in snapshot.pinned) != pinned):
            transaction.add(Pin(changing, pinned))
        if pinned and (pruned := tuple(i for i in ids if snapshot.state(i) == State.PRUNED)):
            transaction.add(Move(pruned, State.LIVE))


def _editable(snapshot: Snapshot, item_id: str) -> Item:
    state = snapshot.state(item_id)
    if state not in KEPT:
        raise InputError(f"That memory is {state.name.lower()}, so it cannot be changed.")
    return snapshot.get(item_id)


def _changed(old: Item, changes: dict[str, str]) -> Item:
    allowed = {"input", "reply"} if isinstance(old, Pair) else {"text"}
    if not changes or not allowed.issuperset(changes):
        raise InputError(f"To edit a {old.kind}, give its {' or its '.join(sorted(allowed))}.")
    new: Item = old
    if isinstance(old, Pair):
        new = replace(
            old, input=changes.get("input", old.input), reply=changes.get("reply", old.reply)
        )
    elif changes["text"] != old.text:
        unsigned = replace(old, model_title="", model="", prompt="", fallback="")
        new = replace(unsigned, text=changes["text"], method="manual")
    if not new.text.strip():
        raise InputError("An edit cannot leave a memory empty; forget it instead.")
    return new


def _checked(text: str) -> str:
    if len(text) > MAX_MESSAGE_CHARACTERS:
        raise InputError(
            f"A text may have {MAX_MESSAGE_CHARACTERS:,} characters, not {len(text):,}."
        )
    return clean_text(text)
