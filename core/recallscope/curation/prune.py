"""Moving pairs to the trash and back, and emptying it."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from math import ceil

import numpy as np

from recallscope.curation.prune_plan import overflow, plan_prune, protection
from recallscope.errors import InputError
from recallscope.forget.rewrite import erase_expired
from recallscope.records.memory import Pair, State
from recallscope.records.trace import Trace
from recallscope.runtime import Runtime
from recallscope.store.entries import Move
from recallscope.store.level import Rows
from recallscope.store.snapshot import Snapshot
from recallscope.store.store import Transaction

_WHY_NOT = {
    "pinned": "it is pinned",
    "recent": "it is recent",
    "unsummarised": "no up-to-date summary covers it yet",
}


def batch_size(snapshot: Snapshot) -> int:
    """As many whole batches as bring the store within its limit, and at least one."""
    settings = snapshot.settings
    excess = snapshot.pairs.count - settings.max_pairs
    return max(ceil(excess / settings.prune_batch), 1) * settings.prune_batch


def prune(runtime: Runtime, ids: Sequence[str]) -> int:
    """Move these pairs to the trash, or none of them if one is protected."""
    with runtime.store.transaction() as transaction:
        snapshot = transaction.snapshot
        protected = protection(snapshot)
        protected.pop("restored", None)  # such pairs are not suggested, but may be named
        live = []
        for pair_id in dict.fromkeys(ids):
            level, row = snapshot.locate(pair_id)
            if level is not snapshot.pairs:
                raise InputError("Only pairs are pruned; summaries stay.")
            if why := next((_WHY_NOT[key] for key, mask in protected.items() if mask[row]), None):
                raise InputError(f"The pair {level[row].text[:40]!r} cannot be pruned: {why}.")
            if level.live[row]:
                live.append(pair_id)
        _to_trash(transaction, live, runtime.clock())
    return len(live)


def due_with_turn(snapshot: Snapshot, trace: Trace) -> list[Pair]:
    """The batch to prune if this turn takes the store over its limit. Call it outside the lock."""
    if not _goes_over(snapshot, trace) or awaits_consent(snapshot):
        return []
    # The turn's own retrievals are not counted yet, so what it used is passed over.
    used, batch = {*trace.prompt.recalled, trace.replaces}, snapshot.settings.prune_batch
    plan = plan_prune(snapshot, snapshot.settings, trace.time, batch + len(used))
    return [one.pair for one in plan.candidates if one.pair.id not in used][:batch]


def prune_with_turn(transaction: Transaction, trace: Trace, due: Sequence[Pair]) -> Trace:
    """Prune those of `due` that still may go, in the turn's commit, and note it in the trace."""
    now = transaction.snapshot
    if not (due and _goes_over(now, trace)):
        return trace
    free = now.pairs.live & ~np.any(list(protection(now).values()), axis=0)
    rows = {pair: now.locate(pair.id)[1] for pair in due if pair.id != trace.replaces}
    ids = tuple(pair.id for pair, row in rows.items() if free[row] and now.pairs[row] == pair)
    return replace(trace, pruned=ids, expired=_to_trash(transaction, ids, trace.time))


def _goes_over(snapshot: Snapshot, trace: Trace) -> bool:
    added = 0 if trace.replaces else 1
    return snapshot.pairs.count + added > snapshot.settings.max_pairs


def awaits_consent(snapshot: Snapshot) -> bool:
    """Whether an import took the store over its limit; then nothing goes until the user prunes."""
    pairs = snapshot.pairs
    beyond = pairs.rows()[snapshot.settings.max_pairs :]
    # An imported pair may have the origin `chat`, so check for a turn record instead.
    chatted = {turn.id for turn in snapshot.every_turn}
    return any(p.origin != "manual" and p.id not in chatted for p in pairs.take(beyond))


def trash_rows(snapshot: Snapshot) -> Rows:
    """The rows of the pairs that can be restored, in the order they were pruned."""
    rows = snapshot.pairs.rows(State.PRUNED)
    return rows[np.argsort(snapshot.pairs.moved[rows], kind="stable")]


def trash(snapshot: Snapshot) -> list[Pair]:
    """The pairs of `trash_rows`."""
    return snapshot.pairs.take(trash_rows(snapshot))


def restore(runtime: Runtime, ids: Sequence[str] | None) -> int:
    """Take these pairs, or all, out of the trash."""
    return _leave_trash(runtime, ids, State.LIVE)


def empty_trash(runtime: Runtime, ids: Sequence[str] | None) -> int:
    """Delete these pruned pairs, or all, and free their text and vectors."""
    count = _leave_trash(runtime, ids, State.EXPIRED)
    erase_expired(runtime.store, force=True)
    return count


def limit_warning(snapshot: Snapshot) -> str:
    """A sentence, if the owner's limit on the trash has deleted pairs and is still set."""
    if (limit := snapshot.settings.trash_size) is None or not snapshot.deleted_by_limit:
        return ""
    return (
        f"The trash is limited to {limit:,} (trash_size), so pruning deletes pairs for good: "
        f"{snapshot.deleted_by_limit:,} so far."
    )


def _leave_trash(runtime: Runtime, ids: Sequence[str] | None, to: State) -> int:
    with runtime.store.transaction() as transaction:
        snapshot = transaction.snapshot
        wanted = [pair.id for pair in trash(snapshot)] if ids is None else dict.fromkeys(ids)
        for pair_id in wanted:
            if (state := snapshot.state(pair_id)) not in (State.PRUNED, to):
                raise InputError(f"The memory {pair_id} is {state.name.lower()}, not in the trash.")
        pruned = tuple(pair_id for pair_id in wanted if snapshot.state(pair_id) == State.PRUNED)
        if pruned:
            transaction.add(Move(pruned, to))
    return len(pruned)


def _to_trash(transaction: Transaction, ids: Sequence[str], now: datetime) -> int:
    """Returns how many pairs the owner's limit deleted to make room."""
    snapshot = transaction.snapshot
    if ids:
        transaction.add(Move(tuple(ids), State.PRUNED, time=now))
    if excess := overflow(snapshot, len(ids)):
        oldest = [pair.id for pair in snapshot.pairs.take(trash_rows(snapshot)[:excess])]
        transaction.add(Move((*oldest, *ids)[:excess], State.EXPIRED, by_limit=True))
    return excess
