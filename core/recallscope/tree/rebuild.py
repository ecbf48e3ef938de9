"""Making a tree anew where its windows were cut short, as format 1 did around long replies."""

from recallscope.records.memory import State, Summary
from recallscope.runtime import Runtime
from recallscope.store.entries import Move
from recallscope.store.snapshot import KEPT, Snapshot
from recallscope.tree.lineage import ancestors


def cut_short(snapshot: Snapshot) -> list[Summary]:
    """The summaries that a rebuild would replace.

    Those are all the summaries of a conversation whose windows mostly closed early. A summary stays
    if the user edited or quarantined it or what is above it, or if a pair under it is pruned.
    """
    return snapshot.cached("cut short", lambda: _cut_short(snapshot))


def retire_cut_short(runtime: Runtime) -> set[str]:
    """Take them out with the megasummaries above them, and return their conversations."""
    with runtime.store.transaction() as transaction:
        old = cut_short(transaction.snapshot)
        ids = [summary.id for summary in old]
        ids += [above.id for above in ancestors(transaction.snapshot, ids)]
        if ids:
            transaction.add(Move(tuple(ids), State.REPLACED))
    return {summary.conversation for summary in old}


def _cut_short(snapshot: Snapshot) -> list[Summary]:
    size, pairs = snapshot.settings.window_size, snapshot.pairs
    by_conversation: dict[str, list[Summary]] = {}
    for summary in snapshot.summaries.items(*KEPT):
        by_conversation.setdefault(summary.conversation, []).append(summary)
    short = [
        summary
        for summaries in by_conversation.values()
        if sum(2 * len(one.sources) <= size for one in summaries) >= max(len(summaries) / 2, 3)
        for summary in summaries
    ]

    def is_replaceable(summary: Summary) -> bool:
        return summary.method != "manual" and snapshot.state(summary.id) == State.LIVE

    def has_live_pairs(summary: Summary) -> bool:
        rows = [pairs.row(source) for source in summary.sources]
        return all(row is not None and pairs.live[row] for row in rows)

    kept = {
        s
        for top in snapshot.megasummaries.items(*KEPT)
        if not is_replaceable(top)
        for s in top.sources
    }
    return [
        one for one in short if is_replaceable(one) and has_live_pairs(one) and one.id not in kept
    ]
