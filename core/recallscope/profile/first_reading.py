"""Storing each pair's first reading, and the entries that follow from it.

A turn's reading lands in the turn's own commit. Imported and older pairs are read afterwards.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from math import inf
from typing import cast, get_args

import numpy as np

from recallscope.errors import EmbedderError
from recallscope.models.embedder import Embedder
from recallscope.profile.changes import gist
from recallscope.profile.entries import profile_of
from recallscope.profile.expiry import last_day
from recallscope.profile.links import Links
from recallscope.profile.withholding import overlaps, still_withheld, withheld_by
from recallscope.reading.read import reader_of
from recallscope.reading.statements import LONGEST_QUOTE, attributes
from recallscope.records.memory import FACTS, Pair, State
from recallscope.records.messages import PluginState
from recallscope.records.profile import EntryKind, Statement, statement_of
from recallscope.records.readings import REQUESTS, PairReading, Sentence
from recallscope.records.sides import Side, is_long
from recallscope.runtime import Runtime
from recallscope.store.entries import KIND_OF, Drop, Embedding, Entry, Put
from recallscope.store.snapshot import KEPT, Snapshot
from recallscope.text.passwords import find_passwords
from recallscope.text.secrets import find_secrets

LONGEST_BY_HAND = 1000  # characters; a longer fact is a document, and is only recalled
BATCH = 128
_PLAY_TURNS = 10  # after its latest sign, a role-play is taken to go on this long


def read_with_commit(runtime: Runtime, snapshot: Snapshot, entries: Sequence[Entry]) -> list[Entry]:
    """The readings of a commit's pairs. Those that come without vectors are left for later."""
    puts = [one for one in entries if isinstance(one, Put) and isinstance(one.item, Pair)]
    embedded = {one.id for one in entries if isinstance(one, Embedding)}
    pairs = [cast("Pair", p.item) for p in puts if len(p.vectors) or p.item.id in embedded]
    edited = [one.item for one in puts if snapshot.note(PairReading, one.item.id)]
    added: list[Entry] = [Drop(KIND_OF[PairReading], one.id) for one in edited]
    added += (
        replace(entry, status="withdrawn")
        for put in puts
        if put.item.id in snapshot
        for entry in profile_of(snapshot).by_source.get(put.item.id, ())
        if entry.quote not in cast("Pair", put.item).input and not entry.is_hidden
    )
    with suppress(EmbedderError):
        added += list(FirstReading(snapshot, runtime.embedder).of(pairs))
    # A plugin's notes on a conversation may hold what is now withheld.
    if withholding := {e.conversation for e in added if isinstance(e, Statement) and e.withheld_by}:
        states = [*snapshot.notes(PluginState).values(), *entries]
        added += (
            Drop.of(s)
            for s in states
            if isinstance(s, PluginState) and s.conversation in withholding
        )
    return added


def unread(snapshot: Snapshot) -> list[Pair]:
    """The first live pairs that have no reading."""
    pairs = snapshot.pairs
    done: list[int] = pairs.index("rows that were read", lambda: [0])
    found: list[Pair] = []
    for row in np.flatnonzero(pairs.live[done[0] :]) + done[0]:
        if pairs[row].input and snapshot.note(PairReading, pairs[row].id) is None:
            found.append(pairs[row])
        if not found:
            done[0] = int(row) + 1
        if len(found) == BATCH:
            break
    return found


def read_unread(runtime: Runtime) -> int:
    """Read a batch of pairs, and return its size."""
    before = runtime.store.snapshot()
    if not (batch := unread(before)):
        return 0
    link_old_entries(runtime)
    embedder = runtime.embedder
    reader = reader_of(before, embedder)  # it caches, so the slow part runs outside the lock
    for pair, found in zip(batch, reader.sentences([p.input for p in batch]), strict=True):
        reader.asking(pair, found)
    with runtime.store.transaction() as transaction:
        now = transaction.snapshot
        if embedder.name == now.header.embedder:
            still = set(batch).intersection(unread(now))
            transaction.add(*FirstReading(now, embedder).of([p for p in batch if p in still]))
    return len(batch)


def link_old_entries(runtime: Runtime) -> None:
    """Add the links that format 2 did not store. Clear clashes supersede, as they did then."""
    if all(one.attributes is not None for one in profile_of(runtime.store.snapshot()).statements):
        return
    with runtime.store.transaction() as transaction:
        snapshot, embedder = transaction.snapshot, runtime.embedder
        statements = profile_of(snapshot).statements
        links, reader = Links(snapshot, ()), reader_of(snapshot, embedder)
        reader.sentences([one.text for one in statements if one.attributes is None])  # in one batch
        for one in statements:
            if one.attributes is None:
                one = replace(
                    one,
                    attributes=attributes([one.text], reader.vector(one.text), embedder)[0],
                    changes=any(line.changes for line in reader.sentences([one.text])[0]),
                )
                earlier = links.updated_by(one)
                sure = tuple(old.id for old in earlier if links.clash(old, one))
                one = replace(one, replaces=sure, may_update=tuple(old.id for old in earlier))
                transaction.add(one)
            links.add(one)


class FirstReading:
    """Reads pairs against one snapshot. They must be given in order."""

    def __init__(self, snapshot: Snapshot, embedder: Embedder) -> None:
        self._snapshot, self._embedder = snapshot, embedder
        self._reader = reader_of(snapshot, embedder)
        self._playing: dict[str, int] = {}
        self._read: list[Pair] = []
        self._made: list[Statement] = []

    def of(self, pairs: Sequence[Pair]) -> Iterator[Entry]:
        """Their readings, their new entries, and the entries that they withhold."""
        pairs = [pair for pair in pairs if pair.input]
        sentences = self._reader.sentences([pair.input for pair in pairs])
        for pair, found in zip(pairs, sentences, strict=True):
            reading = self._reading_in_context(pair, found)
            yield reading
            for entry in self._entries(pair, reading):
                self._made.append(entry)
                yield entry
                if not entry.is_hidden and not self._has_vector(entry):
                    vector = self._reader.vector(entry.text)
                    yield Embedding(entry.id, Side.WHOLE, vector, self._embedder.name)
            self._read.append(pair)

    def entry(self, pair: Pair, kind: EntryKind, quote: str, *, changes: bool) -> Statement:
        """A new entry, with its last day and its links."""
        vector, day_first = self._reader.vector(quote), self._snapshot.settings.day_first
        new = replace(
            statement_of(pair, kind, quote),
            attributes=attributes([quote], vector, self._embedder)[0] if kind != "plan" else (),
            changes=changes,
            until=last_day(quote, kind, pair.time, day_first=day_first),
        )
        new = replace(new, may_update=tuple(one.id for one in self.links.updated_by(new)))
        self.links.add(new)
        # What the user decided about the same words holds when they are said again.
        old = self._decided.get(gist(quote)) if new.found_by != "hand" else None
        if old is None:
            return new
        return replace(new, status=old.status, text=old.text if old.is_edited else quote)

    @cached_property
    def links(self) -> Links:
        return Links(self._snapshot, profile_of(self._snapshot).standing)

    @cached_property
    def _decided(self) -> dict[str, Statement]:
        entries = self._snapshot.profile.items()
        return {gist(e.quote): e for e in entries if e.status not in ("found", "withdrawn")}

    def _reading_in_context(self, pair: Pair, found: Sequence[Sentence]) -> PairReading:
        """The pair's reading, in which context such as a role-play can bar a statement."""
        kinds = {one.kind for one in found}
        playing = 0 if "real_again" in kinds else max(self._was_playing(pair) - 1, 0)
        playing = self._playing[pair.conversation] = _PLAY_TURNS if "pretend" in kinds else playing

        def barred(one: Sentence) -> str:
            reasons = {
                "pretend": playing > 0,
                "about_wording": "about_wording" in kinds,
                "for_now": "for_now" in kinds and one.kind == "rule",
                "long": one.end - one.start > LONGEST_QUOTE,
                "secret": has_secret(pair.input[one.start - one.lead : one.end], pair.input),
            }
            return next((reason for reason, holds in reasons.items() if holds), one.barred)

        acting = (*get_args(EntryKind), "drop")  # the model is told that a `forget` was done
        sentences = (replace(s, barred=barred(s)) if s.kind in acting else s for s in found)
        return PairReading(
            id=pair.id,
            sentences=tuple(sentences),
            asking=self._reader.asking(pair, found),
            reacts=is_long(pair) and self._reader.reacts(pair.input),
            pushback=self._reader.pushback(pair.input, found),
            playing=playing,
        )

    def _was_playing(self, pair: Pair) -> int:
        if pair.conversation in self._playing:
            return self._playing[pair.conversation]
        before = pairs_before(self._snapshot, pair, 1)
        reading = self._snapshot.note(PairReading, before[0].id) if before else None
        return reading.playing if reading else 0

    def _entries(self, pair: Pair, reading: PairReading) -> Iterator[Statement]:
        is_stored = pair.id in self._snapshot
        own = profile_of(self._snapshot).by_source.get(pair.id, ()) if is_stored else ()
        taken = [one.quote for one in own if one.quote in pair.input]
        # Entries that came with an export are linked only among themselves.
        for one in (e for e in own if e.quote in pair.input and not e.is_hidden):
            others = (e for e in self.links.updated_by(one) if one.id not in e.may_update)
            if new := [e.id for e in others if e.id not in one.may_update and self._was_read(e)]:
                yield replace(one, may_update=(*one.may_update, *new))
        for one in (e for e in own if e.withheld_by and e.quote not in pair.input):
            for moved in still_withheld(pair, one):
                taken.append(moved.quote)
                yield moved
        requests = [one for one in reading.sentences if one.kind in REQUESTS and not one.barred]
        if requests and pair.conversation != FACTS.id:
            # A request acts once, even if it was undone and its pair is read again.
            if not any(one.source == pair.id for one in self._snapshot.profile.items()):
                yield from self._withheld(pair, requests[0])
            return
        for kind, quote, changes in _statements(pair, reading.sentences):
            if not any(overlaps(quote, other) for other in taken):
                yield self.entry(pair, kind, quote, changes=changes)

    def _has_vector(self, entry: Statement) -> bool:
        level = self._snapshot.profile
        row = level.row(entry.id)
        return row is not None and bool(level.embedded[row]) and level[row].text == entry.text

    def _was_read(self, entry: Statement) -> bool:
        return self._snapshot.note(PairReading, entry.source) is not None

    def _withheld(self, pair: Pair, request: Sentence) -> Iterator[Statement]:
        snapshot, asked = self._snapshot, pair.input.strip()[:LONGEST_QUOTE]
        entries = {one.id: one for one in (*profile_of(snapshot).statements, *self._made)}
        unstored = [one for one in self._read if one.id not in snapshot]
        earlier = list(dict.fromkeys([*_said_before(snapshot, pair), *unstored]))
        # Matching by meaning may hide the wrong entry, so only a request to forget risks it.
        embed = self._reader.vectors if request.kind == "forget" else None
        yield from withheld_by(pair, asked, earlier, list(entries.values()), embed)
        if request.kind == "drop":
            yield self.entry(pair, "rule", asked, changes=False)
        else:  # the request repeats what it is about
            yield replace(
                statement_of(pair, "fact", asked), found_by="request", withheld_by=pair.id
            )


def pairs_before(snapshot: Snapshot, pair: Pair, most: int) -> list[Pair]:
    """The last pairs that came before it in its conversation."""
    level = snapshot.pairs
    rows = level.rows(*KEPT, conversation=pair.conversation)
    if (own := level.row(pair.id)) is not None:
        rows = rows[level.first[rows] < level.first[own]]
    return level.take(rows[-most:])


def _said_before(snapshot: Snapshot, pair: Pair) -> Iterator[Pair]:
    """Every earlier pair. Of one that has expired, only its entries' quotations are left."""
    level, stated = snapshot.pairs, profile_of(snapshot).by_source
    end = snapshot.time_key(pair.id) if pair.id in snapshot else (inf, 0)
    for one in level.items(*KEPT, State.EXPIRED):
        if snapshot.time_key(one.id) < end:
            quotes = "\n".join(entry.quote for entry in stated.get(one.id, ()))
            yield one if one.input else replace(one, input=quotes)


def has_secret(quote: str, message: str) -> bool:
    """An entry is sent often, so it must hold no password or key."""
    return bool(find_secrets(quote, known=tuple(find_passwords(message).values())))


def _statements(pair: Pair, found: Sequence[Sentence]) -> Iterator[tuple[EntryKind, str, bool]]:
    """Each statement's kind, quotation and `changes`. One that needs its antecedent quotes it."""
    stating = [one for one in found if one.kind in get_args(EntryKind)]
    text = pair.input.strip()
    if pair.conversation == FACTS.id and len(text) <= LONGEST_BY_HAND:
        kind = next((one.kind for one in stating if one.kind != "plan"), "fact")
        if pair.origin == "manual" or not has_secret(text, text):
            yield cast("EntryKind", kind), text, any(one.changes for one in stating)
        return
    quoted: list[Sentence] = []
    for one in (one for one in stating if not one.barred):
        one = replace(one, start=one.start - one.lead)
        while quoted and quoted[-1].end > one.start:
            head = quoted.pop()
            start = head.start if one.end - head.start <= LONGEST_QUOTE else one.start
            one = replace(
                head, start=min(start, one.start), end=one.end, changes=head.changes or one.changes
            )
        quoted.append(one)
    for one in quoted:
        yield cast("EntryKind", one.kind), pair.input[one.start : one.end], one.changes
