"""Where one memory stands in a search: its rank, its score in parts and its chance."""

from dataclasses import dataclass

import numpy as np

from recallscope.audit.chances import chance_of_any, naming, pool_of
from recallscope.audit.scene import Outcome, Scene
from recallscope.recall.score import level_parts
from recallscope.recall.search import choose
from recallscope.records.memory import Item, Pair
from recallscope.settings import Settings


@dataclass(frozen=True, slots=True, kw_only=True)
class Place:
    """A memory's `rank` among the `of` that were searched; off the route, the one it would have."""

    item: Item
    rank: int
    of: int
    score: float
    parts: dict[str, float]  # these add up to `score`


def place_of(scene: Scene, outcome: Outcome, item: Item) -> Place:
    """From the search's own record where it lists the memory, and by scoring again if not."""
    listed = outcome.search.candidates
    for rank, candidate in enumerate(listed, 1):
        if candidate.id == item.id:
            of = outcome.search.searched
            return Place(item=item, rank=rank, of=of, score=candidate.score, parts=candidate.parts)
    level, row = scene.snapshot.locate(item.id)
    scored = scene.scored(outcome.settings)
    if isinstance(item, Pair):
        parts, rivals = scored.parts, scored.allowed
    else:
        parts = level_parts(level, scored.queries, outcome.settings, scored.now)[0]
        rivals = level.live
    total = np.sum(list(parts.values()), axis=0)
    return Place(
        item=item,
        rank=int(np.count_nonzero(total[rivals] > total[row])) + 1,
        of=int(np.count_nonzero(rivals)) + (not rivals[row]),
        score=float(total[row]),
        parts={name: float(values[row]) for name, values in parts.items()},
    )


def rank_of(scene: Scene, settings: Settings, pair: Pair) -> int | None:
    """The least N that takes a pair at temperature 0, if any does."""
    widest = settings.changed(n=50, temperature=0)
    drawn = choose(scene.scored(settings), widest, 0).drawn
    return drawn.index(pair.id) + 1 if pair.id in drawn else None


def chance_in(scene: Scene, outcome: Outcome, item: Item) -> float:
    """The chance that a search like this one draws the memory, whatever the seed."""
    search = outcome.search
    if not isinstance(item, Pair):
        return float(item.id == search.summary)
    pool = pool_of(search, outcome.settings)
    if search.rest and all(candidate.id != item.id for candidate in search.candidates):
        scored = scene.scored(outcome.settings)
        row = scene.snapshot.locate(item.id)[1]
        pool = naming(pool, item.id, float(scored.total[row])) if scored.allowed[row] else pool
    return chance_of_any(pool, outcome.settings, {item.id})
