"""Which pairs a search may reach: all of them, or those below the best summaries."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recallscope.recall.arrays import Mask, best_rows
from recallscope.records.recall import Fallback
from recallscope.settings import Settings
from recallscope.store.level import Level
from recallscope.store.snapshot import Snapshot


@dataclass(frozen=True)
class Route:
    """A mask of the pairs reached, and the ids of what was followed, from the top down."""

    pairs: Mask
    descended: tuple[str, ...] = ()
    fallbacks: tuple[Fallback, ...] = ()


def follow(
    snapshot: Snapshot, settings: Settings, scores: Callable[[Level[Any]], NDArray[np.float32]]
) -> Route:
    """Descend by `scores`. What has no live summary above it yet is always on the route."""
    if settings.route == "pairs":
        return Route(snapshot.pairs.live)
    if not snapshot.summaries.count:
        reason = "There is no summary to descend from yet, so every pair was searched."
        return Route(snapshot.pairs.live, (), (Fallback("route", reason),))
    levels: list[Level[Any]] = [snapshot.summaries, snapshot.pairs]
    fallbacks: tuple[Fallback, ...] = ()
    if settings.route == "megasummaries" and snapshot.megasummaries.count:
        levels.insert(0, snapshot.megasummaries)
    elif settings.route == "megasummaries":
        reason = "There is no megasummary yet, so the search started from the summaries."
        fallbacks = (Fallback("route", reason),)
    reached, descended = levels[0].live, []
    for above, below in pairwise(levels):
        rows = best_rows(scores(above), reached, settings.route_width)
        descended += [summary.id for summary in above.take(rows)]
        chosen = np.zeros(above.size, np.bool_)
        chosen[rows] = True
        reached = below.live & (_under(above, chosen, below) | ~_under(above, above.live, below))
    return Route(reached, tuple(descended), fallbacks)


def _under(above: Level[Any], chosen: Mask, below: Level[Any]) -> Mask:
    sources = np.zeros(below.size, np.bool_)
    sources[above.link_sources[chosen[above.link_rows]]] = True
    return sources[below.first]
