"""Which stored conversation each conversation of a file continues, and which pairs they share.

A name alone proves nothing, since unrelated histories reuse names such as `part 1`. The two must
also share pairs. If all the stored pairs were forgotten, their times and positions are compared.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, islice, pairwise

from recallscope.formats.drafts import PairDraft, Thread
from recallscope.formats.places import Moment, Slot, find_places
from recallscope.records.fingerprints import (
    BY_PLACE,
    RANDOM_ID,
    fingerprint_of,
    is_scoped,
    name_in_file,
    place_in,
    question_of,
    unsaid_words,
)
from recallscope.records.memory import FACTS, Conversation, Pair, State
from recallscope.store.snapshot import Snapshot

_CANDIDATES = 20  # the most conversations to try for a common pair, such as a greeting
_ENOUGH_SHARED = 3  # different undated pairs that show two conversations to be one


@dataclass
class Match:
    """One conversation of a file, and what the store has of it."""

    thread: Thread
    drafts: list[PairDraft]
    keys: list[str]  # the drafts' fingerprints
    moments: list[Moment]
    target: str = ""  # the conversation that its new pairs go into
    # By position in `drafts`, the id of the same pair; None where a forgotten one may have stood.
    found: dict[int, str | None] = field(default_factory=dict)


class Matcher:
    """Knows the store's conversations, and the pairs that the import has planned so far."""

    def __init__(self, snapshot: Snapshot, drafts: Sequence[PairDraft], *, revive: bool) -> None:
        """With `revive`, a pair that is still there is preferred to an expired copy of it."""
        self._snapshot, self._revive = snapshot, revive
        self._aliases = {one.scoped: _key(one) for one in drafts if is_scoped(one.scoped)}
        self._aliases |= {fingerprint_of(d.pair): _key(d) for d in drafts if d.reply_without_names}
        self._pairs: dict[str, list[Pair]] = defaultdict(list)
        self._index: dict[object, dict[str, None]] = defaultdict(dict)
        self._claimed: dict[str, object] = {}  # for each conversation, the file that matched it
        self._ids = {*snapshot.conversation_ids(), FACTS.id}
        stored = snapshot.pairs.items(*(set(State) - {State.SUPERSEDED, State.LOOKUP}))
        self.add(stored)
        self._erased: dict[Moment, list[str]] = defaultdict(list)  # conversations, by their times
        for name, pairs in self._pairs.items():
            if not any(pair.text for pair in pairs):
                for pair in filter(self._is_by_place, pairs):
                    self._erased[Moment.of(pair.time)].append(name)
        self._next = dict(pairwise(self._pairs))
        self._previous = {after: before for before, after in self._next.items()}

    def add(self, pairs: Iterable[Pair]) -> None:
        """Make pairs known, in their order."""
        grown = set()
        for pair in pairs:
            self._pairs[pair.conversation].append(pair)
            self._index[question_of(self._stored_key(pair))][pair.conversation] = None
            grown.add(pair.conversation)
        for name in grown:
            self._ids.add(name)
            self._index["name", name_in_file(name)][name] = None
            self._index[tuple(map(self._stored_key, self._pairs[name]))][name] = None

    def matches(self, drafts: Sequence[PairDraft]) -> Iterator[Match]:
        """Each conversation of the drafts. `add` its new pairs before asking for the next."""
        groups: dict[Thread, list[PairDraft]] = defaultdict(list)
        for draft in drafts:
            groups[draft.group].append(draft)
        every = [
            Match(thread, own, list(map(_key, own)), [Moment.of(one.pair.time) for one in own])
            for thread, own in groups.items()
        ]
        # Conversations may open alike, so those that fit best choose first.
        for match in sorted(every, key=lambda one: max(self._ranked(one), default=()))[::-1]:
            self._match_stored(match)
        for _, of_file in groupby(every, key=lambda one: one.thread.file):
            self._match_erased(list(of_file))
        targets = set()
        for match in every:
            if match.target in targets:  # a copy of it came first, and may have added pairs
                match.found = {}
                self._claim(match, match.target, self._anchors(match, match.target))
            if not match.target or match.target in targets:
                self._match_stored(match)
            match.target = match.target or self._new_conversation_id(match)
            self._claimed[match.target] = match.thread.file
            targets.add(match.target)
            yield match

    def _match_stored(self, match: Match) -> None:
        """A file of plain rows may combine several earlier imports, so it can match several."""
        for *_, name in sorted(self._ranked(match), reverse=True):
            anchors = self._anchors(match, name)
            is_facts = name == FACTS.id and match.drafts[0].is_fact
            if name != match.target and (is_facts or self._is_same(match, name, anchors)):
                self._claim(match, name, anchors)
                if match.thread.is_record:
                    return

    def _claim(self, match: Match, name: str, anchors: dict[int, int]) -> None:
        pairs = self._pairs[name]
        slots = [Slot(pair.id, Moment.of(pair.time), self._is_by_place(pair)) for pair in pairs]
        found = find_places(slots, anchors, match.moments)
        found |= {at: pairs[number].id for number, at in anchors.items()}
        match.found, match.target = found | match.found, match.target or name
        self._claimed[name] = match.thread.file

    def _ranked(self, match: Match) -> Iterator[tuple[int, int, str]]:
        """(shared pairs, goodness of fit, id) for each stored conversation that it may continue."""
        name = match.thread.name
        names = {*self._index.get(("name", name_in_file(name)), ())} if name else set()
        names.update(self._snapshot.get(i).conversation for i in self._stored_ids(match))
        for key in {tuple(match.keys), *map(question_of, match.keys)}:
            # A forget gives a conversation a random id if its name gave the text away.
            for one in islice(self._index.get(key, ()), _CANDIDATES):
                if not name or RANDOM_ID.fullmatch(one):
                    names.add(one)
        for one in names:
            if name or self._claimed.get(one) is not match.thread.file:
                shared = len(self._anchors(match, one))
                yield shared, 2 * shared - len(self._pairs[one]) - len(match.keys), one

    def _anchors(self, match: Match, name: str) -> dict[int, int]:
        """For each stored pair that is recognised by its id or text, its position in the file."""
        free: dict[str, list[int]] = defaultdict(list)
        for at, (draft, key) in enumerate(zip(match.drafts, match.keys, strict=True)):
            if at in match.found:
                continue
            free[key].append(at)
            free[question_of(key)].append(at)
            if draft.exported:
                free[draft.pair.id].append(at)
        anchors, taken, start = dict[int, int](), set[int](), 0
        for number, pair in enumerate(self._pairs[name]):
            for key in self._keys_of(pair):
                rows = free.get(key, [])
                split = bisect_left(rows, start)  # among duplicates, prefer the next in order
                order = (rows[(split + n) % len(rows)] for n in range(len(rows)))
                if (row := next((row for row in order if row not in taken), None)) is not None:
                    anchors[number], start = row, row
                    taken.add(row)
                    break
            start += 1
        return anchors

    def _keys_of(self, pair: Pair) -> Iterator[str]:
        gone = (State.FORGOTTEN, State.EXPIRED)
        if self._revive and pair.id in self._snapshot and self._snapshot.state(pair.id) in gone:
            return
        yield pair.id
        yield self._stored_key(pair)
        if pair.text:  # a file without fingerprints may have the edited text
            yield fingerprint_of(pair)

    def _stored_key(self, pair: Pair) -> str:
        key = pair.fingerprint
        if key.startswith(BY_PLACE):  # a forget may have redacted the reply and left the input
            return question_of(fingerprint_of(pair)) if pair.text else ""
        if is_scoped(key) and key not in self._aliases and pair.text:
            key = fingerprint_of(next(iter(self._snapshot.pairs.versions(pair.id)), pair))
        return self._aliases.get(key, key)

    def _is_same(self, match: Match, name: str, anchors: dict[int, int]) -> bool:
        pairs = self._pairs[name]
        if any(self._snapshot.get(i).conversation == name for i in self._stored_ids(match)):
            return True
        asked = {question_of(k) for k, m in zip(match.keys, match.moments, strict=True) if m.exact}
        if any(question_of(self._stored_key(pair)) in asked for pair in pairs):
            return True
        if not anchors:
            return name_in_file(name) == match.thread.name and self._has_same_times(match, name)
        erased = sum(not (pair.text or self._stored_key(pair)) for pair in pairs)
        shortest = min(len(pairs), len(match.keys))
        is_most = 2 * len(anchors) > shortest - erased
        return is_most or len({match.keys[at] for at in anchors.values()}) >= _ENOUGH_SHARED

    def _has_same_times(self, match: Match, name: str) -> bool:
        """Whether only forgotten pairs were imported into a conversation, and at these times."""
        pairs = [pair for pair in self._pairs[name] if pair.fingerprint] or self._pairs[name]
        if not pairs or not all(map(self._is_by_place, pairs)):
            return False
        times = [Moment.of(pair.time) for pair in pairs]
        is_dated_alike = any(one.exact for one in {*times} & {*match.moments})
        return is_dated_alike or times[: len(match.moments)] == match.moments[: len(times)]

    def _match_erased(self, of_file: list[Match]) -> None:
        """Find the conversations that have no pair left, by their times, names and neighbours."""
        for order, beside in ((of_file, self._next), (of_file[::-1], self._previous)):
            expected = None
            for match in order:
                moments = () if match.target else dict.fromkeys(match.moments)
                names = dict.fromkeys(n for one in moments for n in self._erased.get(one, ()))
                for name in sorted(names, key=lambda one: one != expected):
                    is_free = self._claimed.get(name) is not match.thread.file
                    if is_free and self._fits_erased(match, name, is_beside=name == expected):
                        self._claim(match, name, {})
                        break
                expected = beside.get(match.target)

    def _fits_erased(self, match: Match, name: str, *, is_beside: bool) -> bool:
        if not self._has_same_times(match, name):
            return False
        pairs = self._pairs[name]
        name_given = name_in_file(match.thread.name or match.drafts[0].title)
        marks = {pair.fingerprint for pair in pairs if pair.fingerprint.startswith(f"{BY_PLACE}:")}
        said = [draft.pair for draft in match.drafts[: len(pairs)]]
        has_name = any(place_in(unsaid_words(name_given, some)) in marks for some in (said, ()))
        if match.thread.name and marks and not has_name:
            return False
        if Moment.of(pairs[0].time).exact or (
            is_beside and (has_name or len(pairs) == len(match.keys))
        ):
            return True
        # Untitled conversations are all named after their file, so that name identifies none.
        is_shared = not match.thread.name and any(
            note.title == name_given for note in self._snapshot.notes(Conversation).values()
        )
        return has_name and not is_shared and len(match.keys) >= len(pairs)

    def _new_conversation_id(self, match: Match) -> str:
        first = match.drafts[0]
        name = target = first.pair.conversation
        is_ours = first.exported and (name == FACTS.id or RANDOM_ID.fullmatch(name[-16:]))
        if is_ours or first.is_fact:
            return name
        number = 1
        while target in self._ids:
            number += 1
            target = f"{name} ({number})"
        return target

    def _stored_ids(self, match: Match) -> Iterator[str]:
        return (d.pair.id for d in match.drafts if d.exported and d.pair.id in self._snapshot)

    def _is_by_place(self, pair: Pair) -> bool:
        if pair.fingerprint or pair.origin == "import":
            return pair.fingerprint.startswith(BY_PLACE)
        return not pair.text and self._snapshot.state(pair.id) == State.FORGOTTEN


def _key(draft: PairDraft) -> str:
    """An export's own fingerprint is preferred, since it may predate an edit, if it is a hash."""
    given = draft.pair.fingerprint
    is_usable = given and not (given.startswith(BY_PLACE) or is_scoped(given))
    return given if is_usable else fingerprint_of(draft.pair)
