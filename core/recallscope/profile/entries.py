"""The profile as it stands at one position: each entry with its state, history and conflicts."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from math import inf
from typing import Literal

from recallscope.profile.changes import Changes, Meaning, changes_among, meaning_of
from recallscope.records.memory import State, instant
from recallscope.records.profile import EntryKind, Statement
from recallscope.store.snapshot import KEPT, Snapshot

EntryState = Literal["found", "confirmed", "pinned", "superseded", "rejected"]


@dataclass(frozen=True, slots=True, kw_only=True)
class ProfileEntry:
    """A fact about the user, a preference or a standing rule, with the words that it rests on."""

    id: str
    kind: EntryKind
    text: str  # what is sent
    quote: str  # the user's words, as the source has them
    source: str  # the id of that pair
    time: datetime | None
    state: EntryState  # `found` until the user confirms, pins or rejects it
    found_by: Literal["pattern", "model", "hand"]
    superseded_by: str | None
    supersedes: tuple[str, ...]  # its history, oldest first
    conflicts: tuple[str, ...]  # entries that may contradict it; both are sent until one is chosen
    sent: int  # turns that had it in their prompt


@dataclass(frozen=True)
class Profile:
    """`statements` are oldest first, and leave out those whose source no longer says them."""

    statements: list[Statement]
    states: dict[str, EntryState]
    changes: Changes
    matters: dict[str, str]

    @property
    def standing(self) -> list[Statement]:
        """Those that can be sent."""
        return [s for s in self.statements if self.states[s.id] not in ("superseded", "rejected")]


def profile_of(snapshot: Snapshot) -> Profile:
    """Worked out once for each snapshot."""
    return snapshot.cached("profile", lambda: _profile(snapshot))


def entries_of(snapshot: Snapshot) -> list[ProfileEntry]:
    """Every entry, oldest first."""
    profile = profile_of(snapshot)
    sent = Counter(entry for turn in snapshot.turns for entry in turn.profile)
    history: dict[str, list[str]] = {}
    for old in profile.statements:
        if new := profile.changes.superseded_by.get(old.id):
            history.setdefault(new, []).extend([*history.get(old.id, ()), old.id])
    return [
        ProfileEntry(
            id=one.id,
            kind=one.kind,
            text=one.text,
            quote=one.quote,
            source=one.source,
            time=one.time,
            state=profile.states[one.id],
            found_by=one.found_by,
            superseded_by=profile.changes.superseded_by.get(one.id),
            supersedes=tuple(history.get(one.id, ())),
            conflicts=tuple(profile.changes.conflicts.get(one.id, ())),
            sent=sent[one.id],
        )
        for one in profile.statements
    ]


def _profile(snapshot: Snapshot) -> Profile:
    pairs, said = snapshot.pairs, snapshot.pairs.in_state(*KEPT, State.EXPIRED)
    places = {
        one: int(pairs.first[row])
        for one in snapshot.profile.items()
        if one.text and one.status != "withdrawn"
        if (row := pairs.row(one.source)) is not None and said[row]
    }
    statements = _in_order(snapshot, sorted(places, key=places.__getitem__))
    states = {one.id: _state(snapshot, one) for one in statements}
    live = [one for one in statements if states[one.id] != "rejected"]
    known: dict[tuple[str, str], Meaning] = snapshot.profile.index("meanings", dict)
    for one in live:
        if (one.kind, one.text) not in known:
            known[one.kind, one.text] = meaning_of(one)
    vouched = {id for id, state in states.items() if state != "found"}
    changes = changes_among(live, [known[one.kind, one.text] for one in live], vouched)
    for old, new in changes.superseded_by.items():  # saying it again takes nothing from it
        if states[old] != "found" and states[new] == "found":
            states[new] = states[old]
        states[old] = "superseded"
    return Profile(
        statements, states, changes, {one.id: known[one.kind, one.text].matter for one in live}
    )


def _state(snapshot: Snapshot, statement: Statement) -> EntryState:
    if statement.status in ("confirmed", "pinned", "rejected"):
        return statement.status
    if statement.source in snapshot.pinned:
        return "pinned"
    return "confirmed" if statement.found_by == "hand" else "found"


def _in_order(snapshot: Snapshot, arrived: list[Statement]) -> list[Statement]:
    """Live turns by arrival, and imports by date. Within a conversation, arrival decides."""
    latest: dict[str, float] = {}
    keys, last = {}, -inf
    for one in arrived:
        if (when := snapshot.time_key(one.source)[0]) > -inf:
            when = max(when, latest.get(one.conversation, -inf))
        elif one.time:  # an export brings the entries of pruned pairs last, without those pairs
            keys[one.id] = instant(one.time)
            continue
        else:
            when = last
        keys[one.id] = latest[one.conversation] = when
        last = max(last, when)
    return sorted(arrived, key=lambda one: keys[one.id])
