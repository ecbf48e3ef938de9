"""Saving summaries that were written without the lock, unless their sources changed meanwhile."""

from collections.abc import Sequence
from dataclasses import replace

from recallscope.records.memory import State, Summary, SummaryFailure
from recallscope.runtime import Runtime
from recallscope.store.entries import Drop, Move
from recallscope.store.snapshot import KEPT, Snapshot
from recallscope.tree.lineage import withhold_above
from recallscope.tree.windows import Window, parents


def save(runtime: Runtime, written: Sequence[tuple[Window, Summary]]) -> int:
    """Embed and commit the summaries that are still wanted, and return how many."""
    summaries = [
        replace(summary, id=window.rebuilds.id) if window.rebuilds else summary
        for window, summary in written
    ]
    puts = runtime.embed(summaries)
    saved = 0
    with runtime.store.transaction() as transaction:
        snapshot = transaction.snapshot
        for (window, summary), put in zip(written, puts, strict=True):
            # The model may have seen forgotten text in the persona or in earlier summaries.
            stale = bool(summary.prompt) and window.position < snapshot.erased_at
            if stale or not _still_wanted(snapshot, window):
                continue
            saved += 1
            transaction.add(put)
            if window.failure:
                transaction.add(Drop.of(window.failure))
            if window.rebuilds:
                if snapshot.state(put.item.id) == State.WITHHELD:
                    level, row = snapshot.locate(put.item.id)
                    transaction.add(Move((put.item.id,), level.state_before_withheld(row)))
                transaction.add(*withhold_above(snapshot, [put.item.id]))
    return saved


def save_failure(runtime: Runtime, window: Window, reason: str, model: str) -> None:
    """Count one more failed attempt at a window."""
    before = window.failure
    failure = SummaryFailure(
        id=before.id if before else window.sources[-1].id,
        sources=tuple(item.id for item in window.sources),
        attempts=before.attempts + 1 if before and before.model == model else 1,
        reason=reason,
        model=model,
    )
    with runtime.store.transaction() as transaction:
        if _still_wanted(transaction.snapshot, window):
            transaction.add(failure)


def reset_attempts(runtime: Runtime) -> None:
    """Give every failed window its attempts back."""
    with runtime.store.transaction() as transaction:
        failures = transaction.snapshot.notes(SummaryFailure).values()
        transaction.add(*(replace(failure, attempts=0) for failure in failures))


def retire(runtime: Runtime, window: Window) -> None:
    """Take out a withheld summary that has no source left to be rebuilt from."""
    assert window.rebuilds is not None
    with runtime.store.transaction() as transaction:
        if _still_wanted(transaction.snapshot, window):
            state = State.REPLACED if window.rebuilds.text else State.FORGOTTEN
            transaction.add(Move((window.rebuilds.id,), state))


def _still_wanted(snapshot: Snapshot, window: Window) -> bool:
    states = KEPT if window.kind == "megasummary" else (*KEPT, State.EXPIRED)
    for item in window.sources:
        state = snapshot.state(item.id)
        if snapshot.get(item.id) != item or state not in states or state == State.WITHHELD:
            return False
    if old := window.rebuilds:
        level, row = snapshot.locate(old.id)
        # By position, since a rebuild may give the very same text.
        return snapshot.state(old.id) in KEPT and int(level.log_position[row]) <= window.position
    if window.failure:
        return snapshot.note(SummaryFailure, window.failure.id) is not None
    parent_counts = parents(snapshot, window.kind)
    return not any(parent_counts[snapshot.locate(item.id)[1]] for item in window.new_sources)
