"""The profile as it stands at one position: each entry with its state, history and conflicts."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property
from math import inf
from typing import Literal

from recallscope.profile.changes import Changes, changes_among, gist
from recallscope.profile.expiry import has_expired
from recallscope.records.memory import FACTS, State, instant
from recallscope.records.profile import EntryKind, Finder, Statement
from recallscope.store.snapshot import KEPT, Snapshot

EntryState = Literal["found", "confirmed", "pinned", "superseded", "rejected", "expired"]


@dataclass(frozen=True, slots=True, kw_only=True)
class ProfileEntry:
    """A fact, a preference, a standing rule or a plan, with the words that it rests on."""

    id: str
    kind: EntryKind
    text: str  # what is sent
    quote: str  # the user's words, as the source has them
    source: str  # the id of that pair
    time: datetime | None
    state: EntryState  # `found` until the user confirms, pins or rejects it
    found_by: Finder
    superseded_by: str | None
    supersedes: tuple[str, ...]  # its history, oldest first
    conflicts: tuple[str, ...]  # entries that may contradict it; both are sent until one is chosen
    sent: int  # turns that had it in their prompt
    about: str = ""  # a person, pet or project; empty for the user
    until: date | None = None  # the day of a plan, or the last day on which anything else holds
    withheld_by: str | None = None  # the pair in which the user asked to forget it; it is rejected


@dataclass(frozen=True)
class Profile:
    """`statements` are oldest first, and leave out those whose source no longer says them."""

    statements: list[Statement]
    states: dict[str, EntryState]
    changes: Changes

    @property
    def standing(self) -> list[Statement]:
        """Those that are neither superseded nor rejected."""
        return [s for s in self.statements if self.states[s.id] not in ("superseded", "rejected")]

    def holding(self, now: datetime) -> list[Statement]:
        """Those that can be sent."""
        return [one for one in self.standing if not self.is_expired(one, now)]

    def is_expired(self, entry: Statement, now: datetime) -> bool:
        """A pinned entry is sent whatever its dates."""
        return self.states[entry.id] in ("found", "confirmed") and has_expired(entry, now)

    @cached_property
    def by_id(self) -> dict[str, Statement]:
        return {one.id: one for one in self.statements}

    @cached_property
    def by_source(self) -> dict[str, list[Statement]]:
        found: dict[str, list[Statement]] = {}
        for one in self.statements:
            found.setdefault(one.source, []).append(one)
        return found


def profile_of(snapshot: Snapshot) -> Profile:
    """Worked out once for each snapshot."""
    return snapshot.cached("profile", lambda: _profile(snapshot))


def entries_of(snapshot: Snapshot, now: datetime) -> list[ProfileEntry]:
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
            state="expired" if profile.is_expired(one, now) else profile.states[one.id],
            found_by=one.found_by,
            superseded_by=profile.changes.superseded_by.get(one.id),
            supersedes=tuple(history.get(one.id, ())),
            conflicts=tuple(profile.changes.conflicts.get(one.id, ())),
            sent=sent[one.id],
            about=one.about,
            until=one.until,
            withheld_by=one.withheld_by or None,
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
    hidden = {one.source for one in statements if one.is_hidden or one.is_edited}
    statements = [s if hidden.isdisjoint(s.worded_from) else s.unworded() for s in statements]
    states = {one.id: _state(snapshot, one) for one in statements}
    live = [one for one in statements if states[one.id] != "rejected"]
    gists: dict[str, str] = snapshot.profile.index("gists", dict)
    gists.update({one.quote: gist(one.quote) for one in live if one.quote not in gists})
    decided = {id for id, state in states.items() if state != "found"}
    changes = changes_among(live, [gists[one.quote] for one in live], decided)
    for old, new in changes.superseded_by.items():  # a repeat stays confirmed or pinned
        if states[old] != "found" and states[new] == "found":
            states[new] = states[old]
        states[old] = "superseded"
    return Profile(statements, states, changes)


def _state(snapshot: Snapshot, statement: Statement) -> EntryState:
    if statement.is_hidden:
        return "rejected"
    if statement.status in ("confirmed", "pinned"):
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
            if one.conversation != FACTS.id:  # those can be added with any date
                when = max(when, latest.get(one.conversation, -inf))
        elif one.time:  # an export brings the entries of pruned pairs last, without those pairs
            keys[one.id] = instant(one.time)
            continue
        else:
            when = last
        keys[one.id] = latest[one.conversation] = when
        last = max(last, when)
    return sorted(arrived, key=lambda one: keys[one.id])
