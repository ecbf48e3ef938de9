"""One recall from start to finish: embed, route, score, pool and draw."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Literal

import numpy as np

from recallscope.models.embedder import Embedder
from recallscope.recall import select
from recallscope.recall.arrays import Rows, Scores, best_rows
from recallscope.recall.duplicates import distinct_rows
from recallscope.recall.overview import overview
from recallscope.recall.queries import make_queries
from recallscope.recall.relevance import Relevance, judge
from recallscope.recall.score import Scored, score
from recallscope.records.memory import Pair
from recallscope.records.recall import Candidate, Search
from recallscope.settings import Settings
from recallscope.settings.recall import sends_whole_pairs
from recallscope.store.snapshot import Snapshot

_LISTED_DUPLICATES = 25
_REST_BINS = 128


def search(
    snapshot: Snapshot,
    embedder: Embedder,
    settings: Settings,
    *,
    text: str,
    now: datetime,
    seed: int,
    last_pair: Pair | None = None,
    expansion: Sequence[str] = (),
    excluded: Collection[str] = (),
) -> Search:
    """Recall for an input. `excluded` are the ids of what is already in the prompt."""
    queries = make_queries(embedder, settings, text, last_pair, expansion, pairs=snapshot.pairs)
    scored = score(snapshot, embedder, settings, queries=queries, now=now, excluded=excluded)
    return choose(scored, settings, seed)


def mentions_follow(settings: Settings) -> bool:
    """Whether the draw goes on after its N pairs."""
    return settings.brief_mentions and settings.n > 0 and not sends_whole_pairs(settings)


def choose(scored: Scored, settings: Settings, seed: int) -> Search:
    """Pool the best pairs and draw from them."""
    pairs = scored.snapshot.pairs
    pooled, copies = pooled_rows(scored, settings)
    rest = _rest(scored, settings, [*pooled, *copies])
    rows = np.concatenate([np.array(pooled, np.intp), rest])
    pool = _pool(scored, settings, pooled, rest)
    method, temperature = settings.selection, settings.temperature
    rng = np.random.default_rng(seed)
    budgeted = not sends_whole_pairs(settings)
    relevance = judge(scored, settings) if budgeted else Relevance(np.zeros(pairs.size, np.bool_))
    count = max(len(pooled), settings.n) if mentions_follow(settings) else settings.n
    # The draw simply goes on after the first N, so these are the same with or without the rest.
    order = select.draw(pool, method=method, n=count, temperature=temperature, rng=rng)
    order = [] if relevance.declined else order
    picks = order[: settings.n]
    following = [at for at in order[settings.n :] if at < len(pooled) and relevance.pairs[rows[at]]]
    chances = select.first_chances(pool, temperature, method=method)
    listed = sorted({*range(len(pooled)), *picks})
    candidates = [
        _candidate(scored, rows[at], "drawn" if at in picks else "not_drawn", float(chances[at]))
        for at in listed
    ]
    candidates = [
        replace(one, relevant=bool(relevance.pairs[rows[at]]) and at < len(pooled))
        for at, one in zip(listed, candidates, strict=True)
    ]
    candidates += [
        _candidate(scored, row, "near_duplicate", 0.0, pairs[original].id)
        for row, original in list(copies.items())[:_LISTED_DUPLICATES]
    ]
    return Search(
        position=scored.snapshot.position,
        seed=seed,
        queries=scored.queries,
        excluded=scored.excluded,
        searched=int(np.count_nonzero(scored.allowed)),
        candidates=tuple(sorted(candidates, key=lambda found: -found.score)),
        drawn=tuple(pair.id for pair in pairs.take(rows[picks])),
        summary=None if relevance.declined else scored.summary,
        fallbacks=scored.fallbacks,
        now=scored.now,
        descended=scored.descended,
        rest=_binned(np.delete(pool.scores, listed)),
        following=tuple(pair.id for pair in pairs.take(rows[following])),
        overview=overview(scored, settings) if budgeted and not relevance.declined else (),
        respelt=tuple(scored.matches.of(pairs, scored.queries[0], settings).respelt)
        if budgeted
        else (),
        declined=relevance.declined,
        doubtful=relevance.doubtful,
    )


def pooled_rows(scored: Scored, settings: Settings) -> tuple[list[int], dict[int, int]]:
    """The rows that can be drawn, best first, and the near-copies with the rows they repeat."""

    def best(scores: Scores, size: int) -> tuple[list[int], dict[int, int]]:
        if not settings.skip_duplicates:
            return best_rows(scores, scored.allowed, size).tolist(), {}
        pairs, plain = scored.snapshot.pairs, sends_whole_pairs(settings)
        return distinct_rows(pairs, scores, scored.allowed, size, settings.n, by_wording=plain)

    pooled, copies = best(scored.total, max(settings.pool_size, settings.n))
    if settings.selection == "blend" and settings.n:
        # A mix may lean on one query, whose best matches can lie far down the mean's ranking.
        for query, alone in zip(scored.queries, scored.by_query, strict=True):
            rows = best(alone, settings.n)[0] if query.weight else []
            pooled += [row for row in rows if row not in pooled and row not in copies]
        pooled.sort(key=lambda row: -scored.total[row])
    return pooled, copies


def _rest(scored: Scored, settings: Settings, seen: list[int]) -> Rows:
    if not settings.whole_store or settings.selection != "softmax":
        return np.zeros(0, np.intp)
    others = scored.allowed.copy()
    others[seen] = False
    return np.flatnonzero(others)


def _pool(scored: Scored, settings: Settings, pooled: list[int], rest: Rows) -> select.Pool:
    scores = scored.total[pooled].astype(np.float64)
    return select.Pool(
        ids=tuple(pair.id for pair in scored.snapshot.pairs.take(pooled)),
        scores=np.concatenate([scores, scored.total[rest]]),
        by_query=np.array([alone[pooled] for alone in scored.by_query], np.float64).T,
        shares=np.array([query.weight for query in scored.queries]),
        scale=select.spread(scores) if settings.standardise else 1.0,
    )


def _candidate(
    scored: Scored,
    row: int,
    fate: Literal["drawn", "not_drawn", "near_duplicate"],
    probability: float,
    duplicate_of: str | None = None,
) -> Candidate:
    return Candidate(
        id=scored.snapshot.pairs[row].id,
        kind="pair",
        score=float(scored.total[row]),
        parts=scored.parts_of(row),
        probability=probability,
        fate=fate,
        by_query=tuple(float(alone[row]) for alone in scored.by_query),
        duplicate_of=duplicate_of,
    )


def _binned(scores: select.Floats) -> tuple[tuple[float, int], ...]:
    """Enough of the unlisted scores to redraw at another temperature, best first."""
    if not len(scores):
        return ()
    counts, edges = np.histogram(scores, _REST_BINS)
    sums = np.histogram(scores, edges, weights=scores)[0]
    bins = zip(sums[::-1].tolist(), counts[::-1].tolist(), strict=True)
    return tuple((total / count, count) for total, count in bins if count)
