"""Keeping the entries in step with the pairs: each commit that writes a pair writes them too."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from recallscope.profile.changes import gist
from recallscope.profile.extract import Find, find_statements, kind_of
from recallscope.profile.own_prose import play_cue
from recallscope.records.memory import Pair, State, new_id
from recallscope.records.profile import ProfileMark, Statement
from recallscope.store.entries import Entry, Put
from recallscope.store.snapshot import KEPT, Snapshot
from recallscope.store.store import Store

LONGEST_BY_HAND = 1000  # characters; a longer fact is a document, and is only recalled
_PLAY_TURNS = 10  # after its latest sign, a role-play is taken to go on this long


def entries_for(snapshot: Snapshot, entries: Sequence[Entry]) -> list[Entry]:
    """What a commit's pairs add to the profile, or take from it."""
    pairs = [one.item for one in entries if isinstance(one, Put) and isinstance(one.item, Pair)]
    if not pairs:
        return []
    is_first = not snapshot.pairs.size
    given = {one.source for one in entries if isinstance(one, Statement)}  # by an export
    pairs = [pair for pair in pairs if pair.id not in given]
    return [*_read(snapshot, pairs), *[ProfileMark(id="pattern", position=0)] * is_first]


def read_old_pairs(store: Store) -> None:
    """Give a store from before the profile its entries."""
    snapshot = store.snapshot()
    if not snapshot.pairs.size or snapshot.note(ProfileMark, "pattern"):
        return
    with store.transaction() as transaction:
        snapshot = transaction.snapshot
        if not snapshot.note(ProfileMark, "pattern"):
            transaction.add(*_read(snapshot, snapshot.pairs.items(*KEPT, State.EXPIRED), anew=True))
            transaction.add(ProfileMark(id="pattern", position=snapshot.position))


def statement_of(pair: Pair, find: Find) -> Statement:
    """A new entry, which says just what its quotation does."""
    return Statement(
        id=new_id(),
        kind=find.kind,
        text=find.quote,
        quote=find.quote,
        source=pair.id,
        conversation=pair.conversation,
        time=pair.time,
        found_by="hand" if pair.origin == "manual" else "pattern",
    )


class Plays:
    """Follows, for each conversation, whether a role-play is under way."""

    def __init__(self, snapshot: Snapshot | None) -> None:
        self._snapshot = snapshot
        self._left: dict[str, int] = {}

    def is_played(self, pair: Pair) -> bool:
        """Give it the pairs in order."""
        if pair.conversation not in self._left:
            self._left[pair.conversation] = 0
            for earlier in self._before(pair):
                self.is_played(earlier)
        cue, left = play_cue(pair.input), self._left[pair.conversation]
        self._left[pair.conversation] = left = (
            _PLAY_TURNS if cue > 0 else 0 if cue else max(left - 1, 0)
        )
        return left > 0

    def _before(self, pair: Pair) -> list[Pair]:
        if self._snapshot is None:
            return []
        level = self._snapshot.pairs
        rows = level.rows(*KEPT, conversation=pair.conversation)
        if (own := level.row(pair.id)) is not None:
            rows = rows[level.first[rows] < level.first[own]]
        return level.take(rows[-_PLAY_TURNS:])


def _read(snapshot: Snapshot, pairs: Iterable[Pair], *, anew: bool = False) -> Iterator[Statement]:
    plays = Plays(None if anew else snapshot)
    for pair in pairs:
        if not pair.input:
            continue
        finds = (
            _by_hand(pair)
            if pair.origin == "manual"
            else []
            if plays.is_played(pair)
            else find_statements(pair.input)
        )
        is_known = snapshot.pairs.row(pair.id) is not None
        own = (
            [one for one in snapshot.profile.items() if one.source == pair.id]
            if is_known and snapshot.profile.size
            else []
        )
        for old in own:  # the pair was edited
            is_said = old.quote in pair.input and (
                old.found_by == "model" or Find(old.kind, old.quote) in finds
            )
            if old.quote and not is_said and old.status not in ("withdrawn", "rejected"):
                yield replace(old, status="withdrawn")
        standing = {old.quote for old in own if old.status != "withdrawn"}
        for find in finds:
            if find.quote not in standing:
                yield _as_decided(snapshot, statement_of(pair, find))


def _by_hand(pair: Pair) -> list[Find]:
    text = pair.input.strip()
    return [Find(kind_of(text), text)] if len(text) <= LONGEST_BY_HAND else find_statements(text)


def _as_decided(snapshot: Snapshot, new: Statement) -> Statement:
    """What the user decided about the same words holds when they are said again."""
    decided = snapshot.cached(
        "decided entries",
        lambda: {
            gist(one.quote): one
            for one in snapshot.profile.items()
            if one.status in ("confirmed", "pinned", "rejected")
        },
    )
    old = decided.get(gist(new.quote)) if new.found_by != "hand" else None
    return replace(new, status=old.status, text=old.text) if old else new
