"""Which pairs would be pruned, in what order, and why."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from recallscope.curation.loss import content_value, use
from recallscope.curation.near_duplicates import near_duplicates
from recallscope.records.memory import Pair, State, Summary, SummaryFailure, instant
from recallscope.records.readings import PairReading
from recallscope.records.recall import Check
from recallscope.records.sides import said
from recallscope.settings import Settings
from recallscope.store.snapshot import Snapshot
from recallscope.text.names import key_terms, lacks
from recallscope.tree.lineage import count_parents

_SHORTLIST = 3  # times the number wanted; only these get the costly comparisons


@dataclass(frozen=True, kw_only=True)
class PruneCandidate:
    """A pair that may go, with the evidence."""

    pair: Pair
    retrievals: int
    chances: int  # turns since it was stored
    age_days: int | None
    duplicates: tuple[str, ...]  # ids of live pairs that say nearly the same
    summary: Summary  # the one that will outlive it
    missing: tuple[str, ...]  # the user's names, numbers and dates that no summary above has
    loss: float  # the loss-aware policy takes the lowest first
    reason: str


@dataclass(frozen=True, kw_only=True)
class PrunePlan:
    """A preview of pruning."""

    candidates: tuple[PruneCandidate, ...]
    policy: str
    pairs: int  # live, before pruning
    limit: int
    protected: dict[str, int]  # pairs that cannot go: pinned, recent, restored, unsummarised
    bytes: int  # of text and vectors, which leave RAM; the disk keeps them
    expiring: int  # pairs that the owner's `trash_size` would delete to make room
    broken_checks: tuple[Check, ...] = ()


def protection(snapshot: Snapshot) -> dict[str, NDArray[np.bool_]]:
    """For each reason, a mask of the live pairs that it keeps from pruning."""
    pairs = snapshot.pairs
    pinned = pairs.mask(snapshot.pinned)
    order = pairs.rows()
    newest = order[max(len(order) - snapshot.settings.keep_recent, 0) :]
    recent, restored = np.zeros((2, pairs.size), np.bool_)
    if len(newest):
        # A restored pair is protected for as long as a new one would be.
        restored = pairs.moved > pairs.log_position[pairs.first[newest[0]]]
        recent[newest] = True
    failed = {i for failure in snapshot.notes(SummaryFailure).values() for i in failure.sources}
    unsummarised = count_parents(pairs, snapshot.summaries, State.LIVE) == 0
    unsummarised |= count_parents(pairs, snapshot.summaries, State.WITHHELD) > 0
    unsummarised |= pairs.mask(failed)
    masks = {"pinned": pinned, "recent": recent & ~pinned}
    masks["unsummarised"] = unsummarised & ~recent & ~pinned
    if (restored := restored & pairs.live & ~(recent | pinned | unsummarised)).any():
        masks["restored"] = restored
    return {reason: mask & pairs.live for reason, mask in masks.items()}


def plan_prune(
    snapshot: Snapshot,
    settings: Settings,
    now: datetime,
    count: int,
    *,
    restored: bool = False,
    among: Collection[str] | None = None,
) -> PrunePlan:
    """The first `count` pairs that the policy would prune; with `restored`, of those too."""
    pairs = snapshot.pairs
    protected = protection(snapshot)
    if restored:
        protected.pop("restored", None)
    retrievals, chances = _usage(snapshot)
    rows = pairs.rows()
    rows = rows[~np.any(list(protected.values()), axis=0)[rows]]
    if among is not None:
        rows = rows[pairs.mask(among)[rows]]
    content = content_value(snapshot)
    loss = content + use(retrievals, chances)
    if settings.prune_policy == "least_retrieved":
        rows = rows[np.argsort(retrievals[rows], kind="stable")[:count]]
    else:
        rows = rows[np.argsort(loss[rows], kind="stable")[: count * _SHORTLIST]]
    twins = near_duplicates(pairs, rows)
    # Only the newest of some near-duplicates keeps its value, since it makes the rest redundant.
    redundant = [
        row for row in twins if any(pairs.first[twin] > pairs.first[row] for twin in twins[row])
    ]
    loss[redundant] -= content[redundant]
    if settings.prune_policy == "loss_aware":
        rows = rows[np.argsort(loss[rows], kind="stable")[:count]]
    candidates = tuple(
        _candidate(snapshot, settings, now, row, twins[row], loss[row]) for row in rows.tolist()
    )
    return PrunePlan(
        candidates=candidates,
        policy=settings.prune_policy,
        pairs=pairs.count,
        limit=settings.max_pairs,
        protected={reason: int(mask.sum()) for reason, mask in protected.items()},
        bytes=sum(len(pair.text.encode()) for pair in pairs.take(rows))
        + pairs.vectors[np.isin(pairs.vector_rows, rows)].nbytes,
        expiring=overflow(snapshot, len(rows)),
    )


def overflow(snapshot: Snapshot, added: int) -> int:
    """How many pairs the owner's limit on the trash deletes, if `added` more are pruned."""
    if not added or (limit := snapshot.settings.trash_size) is None:
        return 0
    return max(int(snapshot.pairs.in_state(State.PRUNED).sum()) + added - limit, 0)


def nearness_to_pruning(snapshot: Snapshot) -> dict[str, float]:
    """By id, 1 for the pair that goes first and near 0 for the last. Duplicates are not sought."""
    pairs, (retrievals, chances) = snapshot.pairs, _usage(snapshot)
    rows = pairs.rows()
    rows = rows[~np.any(list(protection(snapshot).values()), axis=0)[rows]]
    is_by_use = snapshot.settings.prune_policy == "least_retrieved"
    loss = retrievals if is_by_use else content_value(snapshot) + use(retrievals, chances)
    order = pairs.take(rows[np.argsort(loss[rows], kind="stable")])
    return {pair.id: 1 - at / len(order) for at, pair in enumerate(order)}


def _usage(snapshot: Snapshot) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """For each row, its retrievals and the turns since it was stored."""
    return snapshot.cached("usage by row", lambda: _count_usage(snapshot))


def _count_usage(snapshot: Snapshot) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    pairs = snapshot.pairs
    retrievals = pairs.by_row(snapshot.retrievals)
    searches = np.sort(np.array([turn.position for turn in snapshot.turns], np.int64))
    chances = len(searches) - np.searchsorted(searches, pairs.log_position[pairs.first])
    return retrievals * pairs.live, chances.astype(np.int64) * pairs.live


def _candidate(
    snapshot: Snapshot, settings: Settings, now: datetime, row: int, twins: list[int], loss: float
) -> PruneCandidate:
    pair = snapshot.pairs[row]
    retrievals, chances = (int(counts[row]) for counts in _usage(snapshot))
    above = [s for s in snapshot.parents(pair.id) if snapshot.state(s.id) == State.LIVE]
    terms = key_terms(said(pair))
    missing = lacks(" ".join(summary.text for summary in above), terms)
    used = f"recalled in {retrievals:,} of {chances:,} turns"
    if settings.prune_policy == "least_retrieved":
        reason = f"It was {used}." if chances else "No turn has had the chance to recall it."
    else:
        why = _why_low_loss(snapshot, row, twins, terms)
        reason = f"{why}, and it was {used}." if chances else f"{why}."
    return PruneCandidate(
        pair=pair,
        retrievals=retrievals,
        chances=chances,
        age_days=max(int((instant(now) - instant(pair.time)) // 86_400), 0) if pair.time else None,
        duplicates=tuple(snapshot.pairs[twin].id for twin in twins),
        summary=min(above, key=lambda summary: len(lacks(summary.text, terms))),
        missing=tuple(missing),
        loss=round(float(loss), 3),
        reason=reason,
    )


def _why_low_loss(snapshot: Snapshot, row: int, twins: list[int], terms: list[str]) -> str:
    """What gave the pair its low loss."""
    pairs = snapshot.pairs
    pair = pairs[row]
    if any(pairs.first[twin] > pairs.first[row] for twin in twins):
        return "A later pair says nearly the same"
    reading = snapshot.note(PairReading, pair.id) or PairReading(id=pair.id)
    if reading.is_small_talk:
        return "It is small talk"
    if not pairs.long[row]:
        return "It has few words that other pairs lack"
    told = "few names or numbers" if terms else "no name or number"
    if reading.reacts:
        return f"You only followed up on the reply before, and gave {told}"
    return f"You gave {told} in it, and its reply could be asked for again"
