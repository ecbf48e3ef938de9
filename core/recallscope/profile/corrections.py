"""Memories as a model reads them once the user has rejected or reworded entries of the profile.

The words that the user overruled also stand in their pair, in replies that repeated them, and in
the summaries above those. None of these may send them as true.
"""

from collections import defaultdict
from dataclasses import replace

from recallscope.profile.entries import profile_of
from recallscope.profile.voices import in_present_voice, unless_muted
from recallscope.reading.statements import subject_terms
from recallscope.records.masking import ItemT
from recallscope.records.memory import Item, Pair, State
from recallscope.records.profile import Statement
from recallscope.settings import Settings
from recallscope.store.snapshot import KEPT, Snapshot
from recallscope.text.names import key_terms
from recallscope.text.sentences import sentences
from recallscope.text.tokens import GAP
from recallscope.text.words import words

_SAID = (*KEPT, State.EXPIRED)


def shown(snapshot: Snapshot, item_id: str, settings: Settings, request: str = "") -> Item:
    """A memory with its secrets masked, the user's corrections applied, and no old voice."""
    item = corrected(snapshot, snapshot.shown(item_id, settings, request))
    return in_present_voice(snapshot, unless_muted(snapshot, item, settings), settings)


def corrected(snapshot: Snapshot, item: ItemT) -> ItemT:
    """The memory without the words that the user overruled; the same object if it has none."""
    result: Item = item
    for entry in snapshot.cached("corrections", lambda: _by_memory(snapshot)).get(item.id, ()):
        if not isinstance(result, Pair):
            result = replace(result, text=_without(result.text, entry))
            continue
        said = result.input
        if entry.source == item.id:
            said = said.replace(entry.quote, GAP if entry.is_hidden else entry.text)
        if said != result.input and not words(said):  # nothing else was said, so all of it goes
            result = replace(result, input="", reply="")
        else:
            result = replace(result, input=said, reply=_without(result.reply, entry))
    return result  # type: ignore[return-value]


def _by_memory(snapshot: Snapshot) -> dict[str, list[Statement]]:
    """For each memory that may repeat an overruled entry, those entries."""
    found = defaultdict(list)
    for entry in sorted(profile_of(snapshot).statements, key=lambda one: -len(one.quote)):
        if not (entry.is_hidden or entry.is_edited):
            continue
        chat = [one.id for one in snapshot.pairs.items(*_SAID, conversation=entry.conversation)]
        ids = {entry.source, *chat[chat.index(entry.source) :]} if entry.source in chat else set()
        for turn in snapshot.turns:
            if entry.id in turn.profile or not ids.isdisjoint((*turn.recalled, *turn.mentioned)):
                ids.add(turn.id)
        for _ in ("summaries", "megasummaries"):
            ids |= {above.id for id in ids if id in snapshot for above in snapshot.parents(id)}
        for item_id in ids:
            found[item_id].append(entry)
    return found


def _overruled_terms(entry: Statement) -> set[str]:
    """The terms that identify the old claim: removed names and numbers, or else its last word."""
    kept = set() if entry.is_hidden else set(words(entry.text))
    gone = [term for term in words(entry.quote) if term not in kept]
    if entry.withheld_by:  # what is private may be repeated in any of its words
        return subject_terms(entry.quote, is_request=entry.withheld_by == entry.source)
    return set(gone).intersection(words(" ".join(key_terms(entry.quote)))) or set(gone[-1:])


def _without(text: str, entry: Statement) -> str:
    overruled = _overruled_terms(entry)
    for sentence in sentences(text):
        if not overruled.isdisjoint(words(sentence)):
            text = text.replace(sentence, GAP)
    return text
