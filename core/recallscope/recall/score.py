"""Routing and scoring: every pair's score in its parts, before anything is drawn."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache, reduce
from typing import Any

import numpy as np

from recallscope.models.embedder import Embedder
from recallscope.recall import classic
from recallscope.recall.arrays import Mask, Scores, best_rows
from recallscope.recall.hybrid import hybrid_parts
from recallscope.recall.queries import weigh
from recallscope.recall.rerank import rerank_part
from recallscope.recall.route import follow
from recallscope.records.recall import Fallback, Query
from recallscope.settings import Settings
from recallscope.store.level import Level
from recallscope.store.snapshot import Snapshot


@dataclass(frozen=True)
class Part:
    """What a part of the score is called on screen, and the setting that weighs it."""

    label: str
    setting: str | None = None


PARTS = {
    "meaning": Part("Meaning", "meaning_weight"),
    "keywords": Part("Keywords", "keyword_weight"),
    "neighbours": Part("Neighbours", "neighbour_weight"),
    "date": Part("Date", "date_weight"),
    "detail": Part("Detail", "detail_weight"),
    "rerank": Part("Reranker", "rerank_weight"),
    "cosine": Part("Cosine"),
    "magnitude": Part("Magnitude"),
}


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
) -> Scored:
    """Weigh the queries by `settings`, route and score. Only `classic` calls the embedder."""
    queries = weigh(queries, settings)
    pairs, summaries = snapshot.pairs, snapshot.summaries

    @cache
    def totals(level: Level[Any]) -> Scores:
        return _sum(level_parts(level, queries, settings, now)[0])

    route = follow(snapshot, settings, totals)
    allowed = _without(pairs, route.pairs, excluded)
    parts, by_query = level_parts(pairs, queries, settings, now)
    extra, notes = _shared_part(snapshot, embedder, settings, queries, parts, allowed)
    parts |= extra
    by_query = [reduce(np.add, extra.values(), alone) for alone in by_query]
    best = best_rows(totals(summaries), _without(summaries, summaries.live, excluded), 1)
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
        fallbacks=route.fallbacks + notes,
    )


def level_parts(
    level: Level[Any], queries: Sequence[Query], settings: Settings, now: datetime
) -> tuple[dict[str, Scores], list[Scores]]:
    """The parts for all the queries together, and the total for each alone."""
    if settings.scorer == "classic":
        alone = [classic.cosine_part(level, [query]) for query in queries]
        return {"cosine": classic.cosine_part(level, queries) if alone[1:] else alone[0]}, alone
    each = [hybrid_parts(level, query, settings, now) for query in queries]
    if len(each) == 1:
        return each[0], [_sum(each[0])]
    parts = {
        name: reduce(np.add, (q.weight * one[name] for q, one in zip(queries, each, strict=True)))
        for name in each[0]
    }
    return parts, [_sum(one) for one in each]


def _shared_part(
    snapshot: Snapshot,
    embedder: Embedder,
    settings: Settings,
    queries: Sequence[Query],
    parts: dict[str, Scores],
    allowed: Mask,
) -> tuple[dict[str, Scores], tuple[Fallback, ...]]:
    """The part, if any, that needs a model and is the same for every query."""
    pairs = snapshot.pairs
    if settings.scorer == "hybrid":
        if not settings.rerank:
            return {}, ()
        part, notes = rerank_part(snapshot, settings, queries, _sum(parts), allowed)
        return {"rerank": part}, notes
    if settings.norms == "stored":
        part, notes = classic.stored_magnitudes(embedder, pairs, parts["cosine"], allowed)
        return {"magnitude": part}, notes
    constant = classic.exchange_magnitude(embedder, queries)
    return {"magnitude": np.full(pairs.size, constant, np.float32)}, ()


def _sum(parts: dict[str, Scores]) -> Scores:
    return reduce(np.add, parts.values())


def _without(level: Level[Any], mask: Mask, ids: Collection[str]) -> Mask:
    mask = mask.copy()
    mask[[row for item_id in ids if (row := level.row(item_id)) is not None]] = False
    return mask
