"""Where one memory stands in a search: its rank, its score in parts and its chance."""

from dataclasses import dataclass

import numpy as np

from recallscope.audit.chances import chance_of_any, mentions_of, pool_of, with_listed
from recallscope.audit.replayer import Outcome, Replayer
from recallscope.recall.judge import pooled_rows
from recallscope.records.memory import Item, Pair
from recallscope.settings import Settings

MOST_N = 50
_FAR = 2  # in pool sizes; a pair ranked lower stays out even once duplicates are skipped


@dataclass(frozen=True, slots=True, kw_only=True)
class Ranked:
    """A memory's `rank` among the `of` that were searched; off the route, the one it would have."""

    item: Item
    rank: int
    of: int
    score: float
    parts: dict[str, float]  # these add up to `score`


def ranked_in(replayer: Replayer, outcome: Outcome, item: Item) -> Ranked:
    """From the search's own record where it lists the memory, and by scoring again if not."""
    listed = outcome.search.candidates
    for rank, candidate in enumerate(listed, 1):
        if candidate.id == item.id:
            of = outcome.search.searched
            return Ranked(item=item, rank=rank, of=of, score=candidate.score, parts=candidate.parts)
    level, row = replayer.snapshot.locate(item.id)
    scored = replayer.judged(replayer.runnable(outcome)).scored
    if isinstance(item, Pair):
        parts, rivals = scored.parts, scored.allowed
    else:
        parts = scored.parts_above(level)
        rivals = level.live
    total = np.sum(list(parts.values()), axis=0)
    return Ranked(
        item=item,
        rank=int(np.count_nonzero(total[rivals] > total[row])) + 1,
        of=int(np.count_nonzero(rivals)) + (0 if rivals[row] else 1),
        score=float(total[row]),
        parts={name: float(values[row]) for name, values in parts.items()},
    )


def rank_of(replayer: Replayer, settings: Settings, pair: Pair) -> int | None:
    """The least N that takes a pair at temperature 0, if any does."""
    scored, row = replayer.judged(settings).scored, replayer.snapshot.locate(pair.id)[1]
    ahead = np.count_nonzero(scored.total[scored.allowed] > scored.total[row])
    if not scored.allowed[row] or ahead > _FAR * max(settings.pool_size, MOST_N):
        return None
    pooled = pooled_rows(scored, settings.model_copy(update={"n": MOST_N}))[0]
    return pooled.index(row) + 1 if row in pooled else None


def chance_in(replayer: Replayer, outcome: Outcome, item: Item) -> float:
    """The chance that a search like this one sends the memory, whatever the seed."""
    search = outcome.search
    if not isinstance(item, Pair):
        return float(item.id in (search.overview or (search.summary,)))
    pool = pool_of(search, outcome.settings)
    if search.rest and all(candidate.id != item.id for candidate in search.candidates):
        scored = replayer.scored(replayer.runnable(outcome))
        row = replayer.snapshot.locate(item.id)[1]
        pool = with_listed(pool, item.id, float(scored.total[row])) if scored.allowed[row] else pool
    return chance_of_any(pool, outcome.settings, {item.id}, mentions_of(search, outcome.prompt))
