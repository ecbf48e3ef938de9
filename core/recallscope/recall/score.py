"""Routing and scoring: every pair's score in its parts, before anything is drawn."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache, reduce
from typing import Any

import numpy as np

from recallscope.models.embedder import Embedder
from recallscope.recall import classic
from recallscope.recall.arrays import Mask, Scores, best_rows
from recallscope.recall.hybrid import Matches, hybrid_parts
from recallscope.recall.queries import weigh
from recallscope.recall.route import follow
from recallscope.records.memory import Pair
from recallscope.records.recall import Fallback, Query
from recallscope.records.sides import Side
from recallscope.settings import Settings
from recallscope.store.level import Level
from recallscope.store.snapshot import Snapshot


@dataclass(frozen=True, kw_only=True)
class Scored:
    """Arrays by pair row. Pairs off the route or in the prompt are scored too, for why-not."""

    snapshot: Snapshot
    queries: tuple[Query, ...]
    now: datetime
    excluded: tuple[str, ...]
    parts: dict[str, Scores]
    total: Scores
    by_query: list[Scores]
    on_route: Mask  # live and reached
    allowed: Mask  # on the route and not excluded
    descended: tuple[str, ...]
    summary: str | None
    fallbacks: tuple[Fallback, ...]
    matches: Matches
    totals: Callable[[Level[Any]], Scores]  # of the summaries, or the megasummaries

    def parts_of(self, row: int) -> dict[str, float]:
        """The parts of any row's score."""
        return {name: float(values[row]) for name, values in self.parts.items()}


def score(
    snapshot: Snapshot,
    embedder: Embedder,
    settings: Settings,
    *,
    queries: Sequence[Query],
    now: datetime,
    excluded: Collection[str] = (),
    matches: Matches | None = None,
) -> Scored:
    """Weigh the queries by `settings`, route and score. Only `classic` calls the embedder.

    `matches` are those of an earlier scoring with the same queries, which saves most of the work.
    """
    known = matches or Matches(now)
    queries = weigh(queries, settings)
    pairs, summaries = snapshot.pairs, snapshot.summaries

    @cache
    def totals(level: Level[Any]) -> Scores:
        return _sum(level_parts(level, queries, settings, known, level.live)[0])

    route = follow(snapshot, settings, totals)
    allowed = _without(pairs, route.pairs & ~erased_rows(pairs), excluded)
    parts, by_query, notes = level_parts(pairs, queries, settings, known, allowed)
    if settings.scorer == "classic":
        parts["magnitude"], more = classic.magnitudes(
            embedder, settings, pairs, queries, parts["cosine"], allowed
        )
        by_query, notes = [alone + parts["magnitude"] for alone in by_query], [*notes, *more]
    best = best_rows(
        totals(summaries),
        _without(summaries, summaries.live & ~erased_rows(summaries), excluded),
        1,
    )
    return Scored(
        snapshot=snapshot,
        queries=queries,
        now=now,
        excluded=tuple(dict.fromkeys(excluded)),
        parts=parts,
        total=_sum(parts) if by_query[1:] else by_query[0],
        by_query=by_query,
        on_route=route.pairs,
        allowed=allowed,
        descended=route.descended,
        summary=summaries[best[0]].id if len(best) else None,
        fallbacks=(*route.fallbacks, *notes, *_unembedded(pairs, settings)),
        matches=known,
        totals=totals,
    )


def level_parts(
    level: Level[Any], queries: Sequence[Query], settings: Settings, matches: Matches, allowed: Mask
) -> tuple[dict[str, Scores], list[Scores], list[Fallback]]:
    """The parts for all the queries together, the total for each alone, and what went wrong."""
    if settings.scorer == "hybrid":
        return hybrid_parts(level, queries, settings, matches, allowed)
    alone = [classic.cosine_part(level, [query]) for query in queries]
    return {"cosine": classic.cosine_part(level, queries) if alone[1:] else alone[0]}, alone, []


def erased_rows(level: Level[Any]) -> Mask:
    """In a past snapshot, the rows that were live then and have lost their text since."""
    mask = level.live & ~level.embedded
    mask[mask] = [not item.text for item in level.take(np.flatnonzero(mask))]
    return mask


def _unembedded(pairs: Level[Pair], settings: Settings) -> Iterator[Fallback]:
    is_classic = settings.scorer == "classic"
    bare = np.flatnonzero(pairs.live & ~pairs.embedded)
    if len(bare) and pairs[bare[-1]].text:
        instead = "they scored 0" if is_classic else "only their words were searched"
        yield Fallback("score", f"{len(bare):,} of the pairs had no vector yet, so {instead}.")
    if is_classic and (partly := np.sum(pairs.live & pairs.embedded & ~pairs.has(Side.WHOLE))):
        yield Fallback(
            "score",
            f"{partly:,} long pairs were scored by their opening. Their whole text is embedded "
            "once the store's saved scorer is classic.",
        )


def _sum(parts: dict[str, Scores]) -> Scores:
    return reduce(np.add, parts.values())


def _without(level: Level[Any], mask: Mask, ids: Collection[str]) -> Mask:
    mask = mask.copy()
    mask[[row for item_id in ids if (row := level.row(item_id)) is not None]] = False
    return mask
