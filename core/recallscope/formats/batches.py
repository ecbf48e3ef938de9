"""Splitting an import into commits, so that the store is consistent if it stops after any one."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field

from recallscope.formats.drafts import PairDraft, SummaryDraft
from recallscope.formats.plan import Plan

# Large enough that commits cost little, small enough that a turn hardly waits for one.
PAIRS = 256
CHARACTERS = 2_000_000


@dataclass
class Batch:
    """What one commit adds."""

    pairs: list[PairDraft] = field(default_factory=list)
    summaries: list[SummaryDraft] = field(default_factory=list)


def batches(plan: Plan) -> Iterator[Batch]:
    """The plan in order. A pair is committed together with the imported summary that covers it.

    Otherwise background work would find the pair without a summary, and write another.
    """
    queues = [
        deque(draft for draft in plan.summaries if draft.summary.kind == kind)
        for kind in ("summary", "megasummary")
    ]
    to_come = {draft.pair.id for draft in plan.pairs} | {d.summary.id for d in plan.summaries}
    summarised = {source for draft in queues[0] for source in draft.summary.sources}
    awaiting_summary: set[str] = set()
    batch, characters = Batch(), 0
    for draft in plan.pairs:
        batch.pairs.append(draft)
        characters += len(draft.pair.text)
        to_come.discard(draft.pair.id)
        if draft.pair.id in summarised:
            awaiting_summary.add(draft.pair.id)
        for queue in queues:
            while queue and to_come.isdisjoint(queue[0].summary.sources):
                batch.summaries.append(ready := queue.popleft())
                to_come.discard(ready.summary.id)
                awaiting_summary.difference_update(ready.summary.sources)
        if not awaiting_summary and (len(batch.pairs) >= PAIRS or characters >= CHARACTERS):
            yield batch
            batch, characters = Batch(), 0
    batch.summaries += [*queues[0], *queues[1]]
    if batch.pairs or batch.summaries:
        yield batch
