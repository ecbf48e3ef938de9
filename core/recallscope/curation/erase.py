"""Copying the log without some of its text. Positions stay, so that other turns still replay."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from recallscope.curation.matching import Needle, strings
from recallscope.errors import SettingsError
from recallscope.records.memory import Conversation, Item, Pair, State, SummaryFailure, new_id
from recallscope.records.messages import PluginState
from recallscope.records.recall import Check
from recallscope.records.trace import Trace, TurnRecord
from recallscope.settings import Settings
from recallscope.store.entries import (
    KIND_OF,
    NOTHING,
    Drop,
    Embedding,
    Entry,
    Erasure,
    Header,
    Put,
    SettingsChange,
)
from recallscope.store.snapshot import KEPT, Snapshot
from recallscope.store.store import Placed, Store
from recallscope.text.folding import fold_spacing

UNTITLED = "Untitled conversation"
# A copy of the log costs as much as the store is large, so expired text goes in batches.
_EXPIRED_SHARE = 0.05
_EXPIRED_LEAST = 200
_QUOTE = (20, 60)  # a passage is recognised by its first 60 characters, if it has 20


class Eraser:
    """Decides what one erasure leaves of each entry that was written before it."""

    def __init__(self, snapshot: Snapshot, erasure: Erasure) -> None:
        self._ids = set(erasure.ids)
        self._needle = Needle(erasure.text)
        items = [v for i in self._ids for v in snapshot.locate(i)[0].versions(i)]
        self._texts = [fold_spacing(text) for item in items for text in _passages(item)]
        self._quotes = {text[: _QUOTE[1]] for text in self._texts if len(text) >= _QUOTE[0]}
        # By conversation, the position from which its history held an erased pair.
        self._since: dict[str, int] = {}
        kept = set()
        pairs = snapshot.pairs
        for row in pairs.rows(*State).tolist():
            if pairs[row].id in self._ids:
                self._since.setdefault(pairs[row].conversation, int(pairs.came[row]))
            elif pairs.state[row] in (*KEPT, State.EXPIRED):
                kept.add(pairs[row].conversation)
        self._emptied = set(self._since) - kept
        self._tainted = set(self._since)  # conversations whose plugins may have seen the text
        self._names: dict[str, str] = {}

    def quotes(self, trace: Trace) -> bool:
        """Whether a trace holds erased text, or text that was made from it."""
        named = (trace.id, *trace.quoted, *trace.prompt.sent, *trace.prompt.history)
        if not self._ids.isdisjoint(named) or self._needle.is_in_record(trace):
            return True
        since = self._since.get(trace.conversation)
        if since is not None and since <= trace.search.position and trace.short_term.state:
            return True  # a plugin's own account of the earlier pairs
        # A tool's result, or a history that a client sent, quotes without naming.
        unnamed = [trace.tool_uses, trace.short_term, trace.search.queries]
        joined = fold_spacing(" ".join(strings(unnamed)))
        return any(quote in joined for quote in self._quotes)

    def spoils(self, check: Check) -> bool:
        """Whether a saved check gives away erased text, or expects nothing that is left."""
        if self._needle.is_in_record(check):
            return True
        if check.expected:
            return self._ids.issuperset(check.expected)
        return bool(check.fact) and any(fold_spacing(check.fact) in text for text in self._texts)

    def apply(self, entry: Entry) -> Entry | None:
        """The entry without the text; None if it goes altogether."""
        scrub = self._needle.scrub
        match entry:
            case Put():
                return self._put(entry)
            case Trace():
                return self._unless_tainted(entry, self.quotes(entry))
            case TurnRecord():
                return replace(entry, persona=scrub(entry.persona))
            case SettingsChange():
                return replace(entry, settings=self._settings(entry.settings))
            case Conversation():
                return self._conversation(entry)
            case Check():
                return Drop.of(entry) if self.spoils(entry) else entry
            case SummaryFailure() if not self._ids.isdisjoint(entry.sources):
                return None
            case SummaryFailure():
                return replace(entry, reason=scrub(entry.reason))
            case PluginState():  # a running summary is made again from what is left
                spoilt = entry.conversation in self._tainted or self._needle.is_in_record(entry)
                return self._unless_tainted(entry, spoilt)
        return entry

    def rename(self, entry: Entry) -> Entry:
        """An import may use a title as a conversation's id; then the id is text to erase too."""
        match entry:
            case Put():
                item = replace(entry.item, conversation=self._name(entry.item.conversation))
                return replace(entry, item=item)
            case PluginState() if self._name(entry.conversation) != entry.conversation:
                return NOTHING  # its id holds the name too
            case Drop() if entry.kind == KIND_OF[PluginState] and self._is_renamed(entry.id):
                return NOTHING
            case Trace() | TurnRecord():
                return replace(entry, conversation=self._name(entry.conversation))
            case Conversation():
                return replace(entry, id=self._name(entry.id))
            case Drop() if entry.kind == KIND_OF[Conversation]:
                return replace(entry, id=self._name(entry.id))
        return entry

    def _unless_tainted(self, entry: Trace | PluginState, tainted: bool) -> Entry | None:
        if tainted:
            self._tainted.add(entry.conversation)
        return None if tainted else entry

    def _name(self, conversation: str) -> str:
        if conversation not in self._names:
            telling = conversation in self._emptied or self._needle.is_in_record(conversation)
            self._names[conversation] = new_id() if telling else conversation
        return self._names[conversation]

    def _is_renamed(self, state_id: str) -> bool:
        return any(state_id.endswith(f":{old}") for old, new in self._names.items() if old != new)

    def _put(self, put: Put) -> Put:
        item = put.item
        if not isinstance(item, Pair):
            scrub = self._needle.scrub
            item = replace(item, persona=scrub(item.persona), prompt=scrub(item.prompt))
        if item.id in self._ids or self._needle.is_in(item.text):
            return tombstone(item)
        return replace(put, item=item)

    def _conversation(self, note: Conversation) -> Conversation | None:
        if note.id in self._emptied:
            return None
        opening = fold_spacing(note.title).rstrip(
            "…. "
        )  # a title is often the start of the first input
        borrowed = note.id in self._since and any(text.startswith(opening) for text in self._texts)
        return replace(note, title=UNTITLED) if borrowed or self._needle.is_in(note.title) else note

    def _settings(self, settings: Settings) -> Settings:
        for name, value in settings.model_dump(exclude_defaults=True).items():
            if self._needle.is_in_record(value):
                with suppress(SettingsError):  # a choice such as `blend` is not the user's text
                    settings = settings.changed(**{name: self._needle.scrub(value)})
        return settings


def finish_erasures(store: Store) -> None:
    """Rewrite the log for every forget that has begun, or wait for whoever is at it."""
    if not store.snapshot().erasures:
        return
    with store.frozen() as snapshot:
        if erasers := {at: Eraser(snapshot, erasure) for at, erasure in snapshot.erasures}:
            store.replace(_without_stray_vectors(_erased(store, erasers)))


def erase_expired(store: Store, *, force: bool = False) -> None:
    """Free the text and vectors of pairs that fell out of the trash."""
    pairs = store.snapshot().pairs
    count = sum(bool(pair.text) for pair in pairs.items(State.EXPIRED))
    if not count or not (force or count >= max(_EXPIRED_LEAST, pairs.count * _EXPIRED_SHARE)):
        return
    with store.frozen() as snapshot:
        ids = {pair.id for pair in snapshot.pairs.items(State.EXPIRED)}
        entries = (
            (at, tombstone(one.item) if isinstance(one, Put) and one.item.id in ids else one)
            for at, one in store.entries()
        )
        store.replace(_without_stray_vectors(entries))


def tombstone(item: Item) -> Put:
    """What stays of an erased memory: its place in the tree, and what an import knows it by."""
    return Put(
        replace(item, input="", reply="") if isinstance(item, Pair) else replace(item, text="")
    )


def _without_stray_vectors(entries: Iterator[Placed]) -> Iterator[Placed]:
    """A vector gives away much of its text, so it goes when that version of the pair does."""
    blank: set[str] = set()
    for position, entry in entries:
        if isinstance(entry, Put):
            (blank.discard if entry.item.text else blank.add)(entry.item.id)
        yield position, NOTHING if isinstance(entry, Embedding) and entry.id in blank else entry


def _erased(store: Store, erasers: dict[int, Eraser]) -> Iterator[Placed]:
    for position, original in store.entries():
        entry: Entry | None = original
        if isinstance(original, Header):
            entry = replace(original, erased_at=max(erasers))
        elif isinstance(original, Erasure):
            entry = NOTHING
        for at, eraser in erasers.items():
            if entry is not None and position < at:
                entry = eraser.apply(entry)
        if entry is not None:
            for eraser in erasers.values():
                entry = eraser.rename(entry)
            yield position, entry


def _passages(item: Item) -> tuple[str, ...]:
    return (item.input, item.reply) if isinstance(item, Pair) else (item.text,)
