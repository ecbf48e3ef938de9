"""Which entries of the profile a prompt gets: the pinned ones, then the others by their bearing."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from math import inf
from typing import Literal

from recallscope.models.tokens import count_tokens
from recallscope.profile.bearing import (
    asks_for_the_profile,
    bearings,
    depends_on_taste,
    needs_only_rules,
)
from recallscope.profile.entries import Profile, profile_of
from recallscope.records.messages import LeftOut
from recallscope.records.profile import SentEntry, Statement
from recallscope.records.recall import Query
from recallscope.settings import Settings
from recallscope.store.snapshot import Snapshot
from recallscope.text.size import likely_tokens

_SMALL_SHARE = 0.25  # of the budget, where taste has no part in the answer
_LISTED_UNSENT = 40
_DATE_TOKENS, _CAUTIOUS_DATE_TOKENS = 6, 18
_NO_ROOM = "There was no room for a pinned entry."


@dataclass
class Choice:
    """By id. `room` is what is left, by the cautious count."""

    room: int
    sent: dict[str, SentEntry] = field(default_factory=dict)
    unsent: dict[str, float] = field(default_factory=dict)  # the best of the rest, with scores
    left_out: list[LeftOut] = field(default_factory=list)


def choose_entries(
    snapshot: Snapshot,
    settings: Settings,
    queries: Sequence[Query],
    room: int,
    abandoned: Collection[str] = (),
) -> Choice:
    """`abandoned` pairs give no entry."""
    profile, choice = profile_of(snapshot), Choice(room)
    steady: list[Statement] = []
    others: list[Statement] = []
    for one in reversed(profile.standing):
        if one.source not in abandoned:
            (steady if _role(profile, one) else others).append(one)
    ranks: Mapping[str, float] = {}
    if queries and _cautious_size(steady) > room:  # then the rules, and those that bear most
        ranks = _bearings(snapshot, queries)
        steady.sort(key=lambda one: (one.kind != "rule", -ranks.get(one.id, -inf)))
    for one in steady:
        if (size := _cautious_size([one])) <= choice.room and (role := _role(profile, one)):
            choice.room -= size
            choice.sent[one.id] = SentEntry(
                id=one.id, source=one.source, role=role, score=ranks.get(one.id)
            )
        else:
            choice.left_out.append(
                LeftOut(section="profile", tokens=size, reason=_NO_ROOM, id=one.id)
            )
    if others and queries:
        text = queries[0].text
        scores = _bearings(snapshot, queries)
        if needs_only_rules(snapshot, text):
            others = [one for one in others if one.kind == "rule"]
        _fill(choice, profile, others, scores, _budget(settings, text))
    return choice


def _role(profile: Profile, one: Statement) -> Literal["instruction", "pinned"] | None:
    """None for an entry that is sent only by its bearing."""
    if one.kind == "rule" and profile.states[one.id] != "found":
        return "instruction"
    return "pinned" if profile.states[one.id] == "pinned" else None


def _fill(
    choice: Choice,
    profile: Profile,
    others: Sequence[Statement],
    scores: Mapping[str, float],
    budget: int,
) -> None:
    by_id = {one.id: one for one in others}
    for entry_id in sorted((i for i in by_id if i in scores), key=lambda i: -scores[i]):
        # One side of a conflict alone would read as settled.
        ids = (entry_id, *profile.changes.conflicts.get(entry_id, ()))
        sides = [by_id[i] for i in ids if i in by_id and i not in choice.sent]
        cost = sum(likely_tokens(side.text) + _DATE_TOKENS for side in sides)
        if cost <= budget and (size := _cautious_size(sides)) <= choice.room:
            budget, choice.room = budget - cost, choice.room - size
            for side in sides:
                choice.sent[side.id] = SentEntry(
                    id=side.id, source=side.source, role="quotation", score=scores.get(side.id)
                )
        elif entry_id not in choice.sent:
            choice.unsent[entry_id] = scores[entry_id]
            if len(choice.unsent) == _LISTED_UNSENT:
                return


def _cautious_size(statements: Sequence[Statement]) -> int:
    return sum(count_tokens(one.text) + _CAUTIOUS_DATE_TOKENS for one in statements)


def _budget(settings: Settings, text: str) -> int:
    if asks_for_the_profile(text):
        return max(settings.profile_tokens, settings.recall_tokens * 3 // 4)
    return int(settings.profile_tokens * (1 if depends_on_taste(text) else _SMALL_SHARE))


def _bearings(snapshot: Snapshot, queries: Sequence[Query]) -> dict[str, float]:
    """The same question is often laid out again and again, under other settings."""
    latest: dict[object, dict[str, float]] = snapshot.cached("latest bearings", dict)
    if (found := latest.get(key := tuple(query.text for query in queries))) is None:
        latest.clear()
        latest[key] = found = bearings(snapshot, queries)
    return found
