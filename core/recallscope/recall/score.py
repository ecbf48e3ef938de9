"""The stage that routes and scores: every pair's score in its parts, before anything is judged."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, reduce
from typing import Any

import numpy as np

from recallscope.recall.arrays import Mask, Scores, best_rows
from recallscope.recall.queries import weigh
from recallscope.recall.route import follow
from recallscope.recall.searching import Searching
from recallscope.records.memory import Pair
from recallscope.records.recall import Fallback, Query, Reading
from recallscope.settings import Settings
from recallscope.settings.strategies import scorer_of
from recallscope.store.level import Level
from recallscope.store.snapshot import Snapshot

# What a scorer returns: the parts for all the queries together, the total for each query alone,
# and what went wrong.
Parts = tuple[dict[str, Scores], list[Scores], list[Fallback]]


@dataclass(frozen=True, kw_only=True)
class Scored:
    """Arrays by pair row. Pairs off the route or in the prompt are scored too, for why-not."""

    searching: Searching
    queries: tuple[Query, ...]  # weighed
    excluded: tuple[str, ...]
    parts: dict[str, Scores]
    total: Scores
    by_query: list[Scores]
    on_route: Mask  # live and reached
    allowed: Mask  # on the route and not excluded
    descended: tuple[str, ...]
    summary: str | None
    fallbacks: tuple[Fallback, ...]
    parts_above: Callable[[Level[Any]], dict[str, Scores]]  # of the summaries or megasummaries

    @property
    def snapshot(self) -> Snapshot:
        return self.searching.snapshot

    @property
    def reading(self) -> Reading:
        return self.searching.reading

    def parts_of(self, row: int) -> dict[str, float]:
        """The parts of any row's score."""
        return {name: float(values[row]) for name, values in self.parts.items()}


def score(searching: Searching, settings: Settings, excluded: Collection[str] = ()) -> Scored:
    """Weigh the queries by `settings`, route, and score with the scorer that they name."""
    queries, scorer = weigh(searching.queries, searching.reading, settings), scorer_of(settings)
    snapshot = searching.snapshot
    pairs, summaries = snapshot.pairs, snapshot.summaries

    @cache
    def parts_above(level: Level[Any]) -> dict[str, Scores]:
        found: Parts = scorer.score(level, queries, settings, searching, level.live)
        return found[0]

    route = follow(snapshot, settings, lambda level: total_of(parts_above(level)))
    allowed = _without(pairs, route.pairs, excluded)
    parts, by_query, fallbacks = scorer.score(pairs, queries, settings, searching, allowed)
    above = _without(summaries, summaries.live, excluded)
    best = best_rows(total_of(parts_above(summaries)), above, 1)
    return Scored(
        searching=searching,
        queries=queries,
        excluded=tuple(dict.fromkeys(excluded)),
        parts=parts,
        total=total_of(parts) if len(by_query) > 1 else by_query[0],
        by_query=by_query,
        on_route=route.pairs,
        allowed=allowed,
        descended=route.descended,
        summary=summaries[best[0]].id if len(best) else None,
        fallbacks=(*route.fallbacks, *fallbacks, *_unembedded(pairs)),
        parts_above=parts_above,
    )


def with_part(scored: Scored, name: str, values: Mapping[int, float], weight: float) -> Scored:
    """The scores with one more part, which is 0 for the rows that `values` lacks."""
    part = np.zeros_like(scored.total)
    part[list(values)] = [weight * value for value in values.values()]
    return replace(
        scored,
        parts={**scored.parts, name: part},
        total=scored.total + part,
        by_query=[alone + part for alone in scored.by_query],
    )


def total_of(parts: dict[str, Scores]) -> Scores:
    """The sum of a score's parts."""
    return reduce(np.add, parts.values())


def erased_rows(level: Level[Any]) -> Mask:
    """In a past snapshot, the rows that were live then and have lost their text since."""
    mask = level.live & ~level.embedded
    mask[mask] = [not item.text for item in level.take(np.flatnonzero(mask))]
    return mask


def _unembedded(pairs: Level[Pair]) -> Iterator[Fallback]:
    bare = np.flatnonzero(pairs.live & ~pairs.embedded)
    if len(bare) and pairs[bare[-1]].text:
        reason = f"{len(bare):,} of the pairs had no vector yet, so their meaning scored 0."
        yield Fallback("score", reason)


def _without(level: Level[Any], mask: Mask, ids: Collection[str]) -> Mask:
    return mask & ~erased_rows(level) & ~level.mask(ids)
