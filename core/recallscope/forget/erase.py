"""What one forget leaves of each entry of the log. The preview and the rewrite both ask this."""

import re
from collections.abc import Collection, Iterable, KeysView
from dataclasses import replace
from functools import cached_property, partial
from typing import TypeVar, assert_never

from recallscope.forget.clues import spans_of_clues
from recallscope.forget.holders import Role, edited, renamed, sources, texts
from recallscope.forget.needle import MARK, Needle, redact
from recallscope.forget.own_words import content_spans
from recallscope.forget.quotes import Quotes
from recallscope.forget.scores import without_erased_queries, without_scores
from recallscope.records.fingerprints import (
    BY_PLACE,
    RANDOM_ID,
    name_in_file,
    place_in,
    unsaid_words,
)
from recallscope.records.memory import Conversation, Item, Pair, State, SummaryFailure, new_id
from recallscope.records.messages import Message, PluginState
from recallscope.records.profile import ProfileMark, Statement
from recallscope.records.proxy import ProxyState
from recallscope.records.readings import PairReading
from recallscope.records.recall import Check
from recallscope.records.trace import Trace, TurnRecord
from recallscope.records.traits import Trait
from recallscope.store.entries import (
    KIND_OF,
    Drop,
    Embedding,
    Entry,
    Erasure,
    Header,
    Move,
    Pin,
    Put,
    SettingsChange,
)
from recallscope.store.snapshot import KEPT, Snapshot
from recallscope.text.folding import squeezed
from recallscope.text.secrets import MASK
from recallscope.text.sentences import sentences

T = TypeVar("T")
_GENERATED_ID = re.compile(r"facts|(?:client-)?[0-9a-f-]{16,}")
UNTITLED = "Untitled conversation"
SETTINGS = "settings"  # the id that `keep` takes to leave the settings unchanged


class Eraser:
    """Applies one forget to the log's entries, in their order. `snapshot` is from its start."""

    def __init__(self, snapshot: Snapshot, erasure: Erasure) -> None:
        self._snapshot, self._erasure = snapshot, erasure
        self._ids, self._kept = set(erasure.ids), set(erasure.kept)
        self.needle = Needle(erasure.text, anywhere=erasure.anywhere)
        self._changed = {i: snapshot.locate(i)[0].versions(i) for i in erasure.ids}
        for old in earlier_versions(snapshot, self.needle, {*erasure.ids, *erasure.kept}):
            self._changed.setdefault(old.id, []).append(old)
        self._blanked = {i: [*versions] for i, versions in self._changed.items()}
        self._echoes = erasure.echoes
        self._changed |= {i: [*snapshot.pairs.versions(i)] for i in self._echoes}
        # By conversation, the position from which its history held erased text.
        self._first_erased_at: dict[str, int] = {}
        pairs = snapshot.pairs
        for row in sorted(row for i in self._changed if (row := pairs.row(i)) is not None):
            name, position = pairs[row].conversation, int(pairs.log_position[pairs.first[row]])
            self._first_erased_at[name] = min(position, self._first_erased_at.get(name, position))
        self._dropped_states: set[str] = set()
        self._tainted: set[str] = set()  # conversations whose plugins were shown the text

    def apply(self, entry: Entry) -> Entry | None:
        """The entry without the text: the same object if it has none, and None if it goes."""
        match entry:
            case Put():
                if (item := self._item(entry.item)) is entry.item:
                    return entry
                return Put(item, entry.vectors) if item.text == entry.item.text else Put(item)
            case Statement():
                if entry in self._profile_entries.get(entry.id, ()):
                    entry = entry.unworded()
                    if self._is_entry_erased(entry):
                        entry = replace(entry, text="", quote="", until=None, attributes=())
                return self._renamed(entry)
            case PairReading():
                return None if entry.id in self._blanked else entry
            case Trace():
                trace = self._trace(entry)
                return trace and without_scores(trace, self.changed | self._profile_entries.keys())
            case TurnRecord():  # a client's system prompt goes with its turn
                is_gone = entry.id in self._ids and bool(entry.persona)
                return self._renamed(
                    replace(entry, persona="") if is_gone else self._setting(entry)
                )
            case SettingsChange():
                return self._setting(entry)
            case Conversation():
                return self._conversation(entry)
            case Check():
                return self._check(entry)
            case Trait():
                versions = (entry, self._snapshot.note(Trait, entry.id))
                return None if self.holds(versions) and entry.id not in self._kept else entry
            case SummaryFailure():
                return entry if self._changed.keys().isdisjoint(sources(entry)) else None
            case PluginState():
                return self._state(entry)
            case Drop():
                if entry.kind == KIND_OF[Conversation] and entry.id in self.new_ids:
                    return replace(entry, id=self.new_ids[entry.id])
                return None if entry.id in self._dropped_states else entry
            case Header() | Embedding() | Move() | Pin() | Erasure() | ProfileMark() | ProxyState():
                return entry
            case _:
                assert_never(entry)

    def rename(self, entry: Entry) -> Entry | None:
        """An entry that was written after the forget began, under its conversation's new id."""
        if isinstance(entry, PluginState | Drop) and self.new_ids:
            return self.apply(entry)
        if isinstance(entry, Put) and (item := self._renamed(entry.item)) is not entry.item:
            return replace(entry, item=item)
        return self._renamed(entry)

    @property
    def changed(self) -> KeysView[str]:
        """Ids of the memories that lose text, in any version."""
        return self._changed.keys()

    def holds(self, record: object) -> bool:
        """Whether the text is in any field of people's or models' text."""
        found = texts(record, Role.OWN, Role.QUOTED) if self.needle else ()
        return any(content_spans(self.needle, text) for text in found)

    @cached_property
    def new_ids(self) -> dict[str, str]:
        """New ids for conversations that are emptied, or whose id was a title with the text."""
        every = {one for one in self._snapshot.conversation_ids() if one not in self._kept}
        revealing = {
            one for one in every if not _is_generated_id(one) and self._id_reveals_text(one)
        }
        return {one: new_id() for one in revealing | self._emptied}

    def _id_reveals_text(self, conversation: str) -> bool:
        name = name_in_file(conversation)
        return self.needle.is_in(name) or self._is_from_erased_text(conversation, name)

    @cached_property
    def _profile_entries(self) -> dict[str, list[Statement]]:
        """By id, the versions of profile entries that quote erased words or hold the text."""
        level = self._snapshot.profile
        gone: dict[str, list[Statement]] = {}
        for one in level.take(range(level.size)):
            if self._is_entry_erased(one) or not self._changed.keys().isdisjoint(one.worded_from):
                gone.setdefault(one.id, []).append(one)
        return gone

    def _is_entry_erased(self, entry: Statement) -> bool:
        is_spared = not self._kept.isdisjoint((entry.id, entry.source))
        is_edited_away = (
            entry.source in self._changed
            and entry.quote not in self._snapshot.get(entry.source).text
        )
        return bool(entry.quote) and (
            entry.source in self._ids or is_edited_away or (self.holds(entry) and not is_spared)
        )

    @cached_property
    def _emptied(self) -> set[str]:
        return {one for one in self._first_erased_at if not self._staying_in(one)}

    @cached_property
    def _all_erased(self) -> Quotes:
        return Quotes(self._erased_texts(self._changed))

    def _staying_in(self, conversation: str) -> list[Pair]:
        pairs = self._snapshot.pairs.items(*KEPT, State.EXPIRED, conversation=conversation)
        return [pair for pair in pairs if pair.id not in self._ids]

    def _erased_texts(self, ids: Iterable[str]) -> list[str]:
        ids = list(ids)
        whole = [text for i in ids for item in self._blanked.get(i, ()) for text in sides(item)]
        return whole + [
            sentence
            for i in self._echoes.keys() & ids
            for version in self._changed[i]
            for sentence in sentences(sides(version)[-1])
            if spans_of_clues(self._echoes[i], sentence)
        ]

    def _without_echo(self, pair_id: str, reply: str) -> str:
        return redact(reply, spans_of_clues(self._echoes.get(pair_id, ()), reply))

    def _renamed(self, record: T) -> T:
        return renamed(record, self.new_ids)

    def _scrubbed(self, record: T) -> T:
        if not self.holds(record):
            return record
        return edited(record, lambda _, text: redact(text, content_spans(self.needle, text)))

    def _setting(self, record: T) -> T:
        return record if SETTINGS in self._kept else self._scrubbed(record)

    def _item(self, item: Item) -> Item:
        if any(item is one or item == one for one in self._blanked.get(item.id, ())):
            item = tombstone(item)
        if isinstance(item, Pair) and item.id in self._changed:
            reply = self._without_echo(item.id, item.reply)
            new_pair = replace(item, reply=reply, fingerprint=self._fingerprint(item))
            item = item if new_pair == item else new_pair
        elif not isinstance(item, Pair) and any(map(self.needle.is_in, texts(item, Role.OWN))):
            # A summary keeps the prompt and persona that it was written under.
            bare = replace(item, text="")
            if (new := self._setting(bare)) is not bare:
                item = replace(new, text=item.text)
        return self._renamed(item)

    def _fingerprint(self, pair: Pair) -> str:
        """The pair's new fingerprint. A hash of its text would let someone test guesses at it."""
        if not pair.fingerprint or (pair.id in self._ids and not self._erasure.keeps_fingerprints):
            return ""
        return self._place_fingerprints.get(pair.conversation, BY_PLACE)

    @cached_property
    def _place_fingerprints(self) -> dict[str, str]:
        """For each emptied conversation, a fingerprint by which a new import can recognise it."""
        places = {}
        for one in self._emptied:
            note = self._snapshot.note(Conversation, one)
            name = note.title if note and RANDOM_ID.fullmatch(one) else one
            pairs = self._snapshot.pairs.items(*State, conversation=one)
            if not self.needle.is_in(words := unsaid_words(name_in_file(name), pairs)):
                places[one] = place_in(words)
        return places

    def _conversation(self, note: Conversation) -> Conversation | None:
        if note.id in self._emptied:
            return None
        if note.id in self._kept:
            return note
        title = redact(note.title, self.needle.spans(note.title) + self.needle.cut_off(note.title))
        is_blank = title != note.title and not squeezed(title.replace(MARK, ""))
        if is_blank or self._is_from_erased_text(note.id, note.title):
            title = UNTITLED
        return self._renamed(note if title == note.title else replace(note, title=title))

    def _is_from_erased_text(self, conversation: str, title: str) -> bool:
        """A title is often the start of the first input, or was written from it."""
        if conversation not in self._first_erased_at or not squeezed(title):
            return False
        own = [
            i for i, versions in self._changed.items() if versions[0].conversation == conversation
        ]
        erased = self._erased_texts(own)
        staying = [self._without_echo(p.id, p.text) for p in self._staying_in(conversation)]
        first, *rest = map(squeezed, title.split(MASK))

        def starts_with_title(text: str) -> bool:
            start = squeezed(text[:2000])
            return start.startswith(first) and all(part in start for part in rest)

        if any(map(starts_with_title, erased)):
            return not (first or any(rest)) or not any(map(starts_with_title, staying))
        return not self.needle and Quotes(erased, staying).reveals(title)

    def _check(self, check: Check) -> Check | None:
        if check.id in self._kept:
            return check
        if self.holds(check) or check.asked_in in self._blanked:
            return None
        lost = self._ids.intersection(check.expected)
        if lost and check.generated:  # its question was generated from that memory
            return None
        lost = {i for i in lost if isinstance(self._changed[i][0], Pair)}
        expected = tuple(i for i in check.expected if i not in lost)
        quotes = self._all_erased
        if lost:
            staying = (self._snapshot.get(i).text for i in expected if i in self._snapshot)
            quotes = Quotes(self._erased_texts(lost), staying)
            is_quoted = bool(quotes.spans(check.fact, reworded=True))
        else:
            fact = squeezed(check.fact)
            said = map(squeezed, self._erased_texts(self._changed) if fact else ())
            is_quoted = not expected and any(fact in text for text in said)
        if not (lost or is_quoted):
            return check
        fact = "" if is_quoted or not expected else check.fact
        question = redact(check.question, quotes.spans(check.question))
        is_of_use = expected and question == check.question
        return replace(check, expected=expected, fact=fact) if is_of_use else None

    def _state(self, note: PluginState) -> PluginState | None:
        """Drop a plugin's notes if they may hold the text. The plugin rebuilds them."""
        tainted = {*self._first_erased_at, *self._tainted, *self.new_ids}
        if note.conversation not in tainted and not self.holds(note):
            return note
        self._dropped_states.add(note.id)
        return None

    def _trace(self, trace: Trace) -> Trace | None:
        is_own = trace.id in self._blanked and (trace.id in self._ids or self._turn_has_text(trace))
        if is_own:
            self._tainted.add(trace.conversation)
            return None
        named = set(sources(trace))
        quoted = named.intersection(self._changed) - {trace.id}
        quoted = {i for i in quoted if self._version_in(trace, i) in self._changed[i]}
        since = self._first_erased_at.get(trace.conversation)
        has_notes = bool(trace.short_term.state) and (
            trace.conversation in self._tainted
            or (since is not None and since <= trace.search.position)
        )
        quotes_unnamed = self._quotes_unnamed(trace)
        stated = [
            one for sent in trace.prompt.profile for one in self._profile_entries.get(sent.id, ())
        ]
        is_quoting = bool(quoted or has_notes or trace.id in self._echoes)
        if not (is_quoting or stated or quotes_unnamed or self.holds(trace)):
            return self._renamed(trace)
        erased = self._erased_texts(self._changed if quotes_unnamed else {*quoted, trace.id})
        if has_notes:
            notes = replace(trace.short_term, history=(), steps=(), tools=(), wrapped="")
            erased += texts(notes, Role.QUOTED)
        erased += texts(tuple(stated), Role.OWN)
        staying = [trace.input, trace.settings.persona]
        for i in named - quoted - {trace.id}:
            staying += sides(self._version_in(trace, i)) if i in self._snapshot else ()
        new = edited(
            trace, partial(self._redact, Quotes(erased, staying), self._spared(trace, staying))
        )
        new = replace(new, input=trace.input, reply=self._without_echo(trace.id, trace.reply))
        if new == trace and not is_quoting:
            return self._renamed(trace)
        self._tainted.add(trace.conversation)
        return self._renamed(_redacted(trace, new, has_notes=has_notes))

    def _spared(self, trace: Trace, staying: list[str]) -> Quotes | None:
        """The texts that the user chose to keep, which also stay in prompts that quoted them."""
        if not self._kept:
            return None
        profile, persona = self._snapshot.profile, trace.settings.persona
        entries = [
            v.text
            for sent in trace.prompt.profile
            for v in profile.versions(sent.id)
            if sent.id in self._kept
        ]
        return Quotes(
            (), [t for t in (*staying, *entries) if t != persona or SETTINGS in self._kept]
        )

    def _redact(self, quotes: Quotes, spared: Quotes | None, role: Role, text: str) -> str:
        found = content_spans(self.needle, text)
        if role is Role.OWN:
            return text if SETTINGS in self._kept else redact(text, found)
        safe = spared.copied(text) if spared and found else []
        found = [(a, b) for a, b in found if not any(start <= a < end for start, end in safe)]
        return redact(text, found + quotes.spans(text))

    def _turn_has_text(self, trace: Trace) -> bool:
        return self.needle.is_in(trace.input) or self.needle.is_in(trace.reply)

    def _version_in(self, trace: Trace, item_id: str) -> Item:
        return self._snapshot.version_at(item_id, trace.search.position)

    def _quotes_unnamed(self, trace: Trace) -> bool:
        """A tool's result, or a history that a client sent, quotes without naming its source."""
        sent = (m for m in trace.short_term.history if isinstance(m, Message))
        unnamed = (*(m for m in sent if m.source not in self._snapshot), *trace.tool_uses)
        text = " ".join(texts(unnamed, Role.QUOTED))
        return bool(unnamed) and self._all_erased.has_opening_in(text)


def earlier_versions(snapshot: Snapshot, needle: Needle, excluded: Collection[str]) -> list[Pair]:
    """The versions that hold the text, of pairs from which it has since been edited away."""
    earlier = (pair for pair in snapshot.pairs.items(State.SUPERSEDED) if pair.id not in excluded)
    return [pair for pair in earlier if any(map(needle.is_in, texts(pair, Role.OWN)))]


def tombstone(item: Item) -> Item:
    """What stays of an erased memory: its place in the tree."""
    if isinstance(item, Pair):
        return replace(item, input="", reply="")
    return replace(item, text="", model_title="", persona="", prompt="", fallback="")


def _redacted(trace: Trace, new: Trace, *, has_notes: bool) -> Trace:
    """Remove from `new`, the trace without the text, all that was derived from that text."""
    search = without_erased_queries(trace.search, new.search)
    short_term = replace(new.short_term, state={}) if has_notes else new.short_term
    return replace(new, search=search, short_term=short_term, redacted=True)


def sides(item: Item) -> tuple[str, ...]:
    """What was said in a memory."""
    return (item.input, item.reply) if isinstance(item, Pair) else (item.text,)


def _is_generated_id(conversation: str) -> bool:
    """Whether we generated the id, so that any text found in it is there by chance."""
    return _GENERATED_ID.fullmatch(conversation) is not None
