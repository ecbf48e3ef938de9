"""Moving pairs to the trash and back."""

import logging
from collections.abc import Sequence

import numpy as np

from recallscope.curation.prune_plan import plan_prune, protection
from recallscope.errors import InputError, StoreError
from recallscope.records.memory import Pair, State
from recallscope.runtime import Runtime
from recallscope.store.entries import Move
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
    return max(-(-excess // settings.prune_batch), 1) * settings.prune_batch


def prune(runtime: Runtime, ids: Sequence[str]) -> int:
    """Move these pairs to the trash, or none of them if one is protected."""
    with runtime.store.transaction() as transaction:
        snapshot = transaction.snapshot
        protected = protection(snapshot)
        protected.pop("restored", None)  # that only keeps a pair from being offered
        live = []
        for pair_id in dict.fromkeys(ids):
            level, row = snapshot.locate(pair_id)
            if level is not snapshot.pairs:
                raise InputError("Only pairs are pruned; summaries stay.")
            if why := next((_WHY_NOT[key] for key, mask in protected.items() if mask[row]), None):
                raise InputError(f"The pair {level[row].text[:40]!r} cannot be pruned: {why}.")
            if level.live[row]:
                live.append(pair_id)
        _to_trash(transaction, live)
    return len(live)


def prune_at_limit(runtime: Runtime) -> None:
    """Prune a batch if chat has taken the store over its size limit."""
    try:
        _prune_batch(runtime)
    except StoreError as error:  # the turn is stored, and must not be reported as failed
        logging.getLogger(__name__).warning("Pruning waits for the next turn. %s", error)


def _prune_batch(runtime: Runtime) -> None:
    snapshot = runtime.store.snapshot()
    if snapshot.pairs.count <= snapshot.settings.max_pairs or awaits_consent(snapshot):
        return
    # Planned before the lock is taken, so that no other turn waits for it.
    plan = plan_prune(snapshot, snapshot.settings, runtime.clock(), snapshot.settings.prune_batch)
    with runtime.store.transaction() as transaction:
        now = transaction.snapshot
        if now.pairs.count <= now.settings.max_pairs:
            return
        free = now.pairs.live & ~np.any(list(protection(now).values()), axis=0)
        pairs = [(one.pair, now.locate(one.pair.id)[1]) for one in plan.candidates]
        _to_trash(transaction, [p.id for p, row in pairs if free[row] and now.pairs[row] == p])


def awaits_consent(snapshot: Snapshot) -> bool:
    """Whether an import took the store over its limit; then nothing goes until the user prunes."""
    pairs = snapshot.pairs
    beyond = pairs.rows()[snapshot.settings.max_pairs :]
    # An exported chat turn keeps its origin, but brings no turn with it.
    chatted = {turn.id for turn in snapshot.every_turn}
    return any(p.origin != "manual" and p.id not in chatted for p in pairs.take(beyond))


def trash(snapshot: Snapshot) -> list[Pair]:
    """The pairs that can be restored, in the order they were pruned."""
    rows = snapshot.pairs.rows(State.PRUNED)
    return snapshot.pairs.take(rows[np.argsort(snapshot.pairs.moved[rows], kind="stable")])


def restore(runtime: Runtime, ids: Sequence[str] | None) -> int:
    """Take these pairs, or all, out of the trash."""
    with runtime.store.transaction() as transaction:
        snapshot = transaction.snapshot
        wanted = [pair.id for pair in trash(snapshot)] if ids is None else dict.fromkeys(ids)
        for pair_id in wanted:
            if (state := snapshot.state(pair_id)) not in (State.PRUNED, State.LIVE):
                raise InputError(f"The memory {pair_id} is {state.name.lower()}, not in the trash.")
        pruned = tuple(pair_id for pair_id in wanted if snapshot.state(pair_id) == State.PRUNED)
        if pruned:
            transaction.add(Move(pruned, State.LIVE))
    return len(pruned)


def _to_trash(transaction: Transaction, ids: Sequence[str]) -> None:
    if not ids:
        return
    waiting = [*(pair.id for pair in trash(transaction.snapshot)), *ids]
    transaction.add(Move(tuple(ids), State.PRUNED))
    if (excess := len(waiting) - transaction.snapshot.settings.trash_size) > 0:
        transaction.add(Move(tuple(waiting[:excess]), State.EXPIRED))
