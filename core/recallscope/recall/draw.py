"""The stage that draws from the judged pool, and writes down all that decided the recall."""

from datetime import datetime

import numpy as np

from recallscope.recall import select
from recallscope.recall.arrays import Rows
from recallscope.recall.judge import Judged
from recallscope.recall.score import Scored
from recallscope.records.recall import Candidate, Fallback, Fate, Search
from recallscope.settings import Settings

_LISTED_DUPLICATES = 25
_REST_BINS = 128
_USUAL_TEMPERATURE, _REACH_PER_DEGREE = 0.3, 8.0


def draw(judged: Judged, settings: Settings, seed: int) -> Search:
    """Draw N pairs, and go on through the other relevant ones."""
    scored, pooled, ratings = judged.scored, judged.pooled, judged.ratings
    pairs = scored.snapshot.pairs
    rest = _rest(scored, settings, [*pooled, *judged.copies])
    rows = [*pooled, *rest.tolist()]
    pool = _pool(scored, settings, pooled, rest)
    method, temperature = settings.selection, settings.temperature
    relevant = {row for row, one in ratings.items() if one.ground}
    goes_on = mentions_follow(settings) and relevant
    # The draw simply goes on after the first N, so these are the same with or without the rest.
    count = max(len(pooled), settings.n) if goes_on else settings.n
    rng = np.random.default_rng(seed)
    order = select.draw(pool, method=method, n=count, temperature=temperature, rng=rng)
    order = [] if judged.declined else order
    picks = order[: settings.n]
    chances = select.first_chances(pool, temperature, method=method)
    listed = sorted({*range(len(pooled)), *picks})

    def candidate(row: int, fate: Fate, probability: float, twin: str | None = None) -> Candidate:
        return Candidate(
            id=pairs[row].id,
            kind="pair",
            score=float(scored.total[row]),
            parts=scored.parts_of(row),
            probability=probability,
            fate=fate,
            by_query=tuple(float(alone[row]) for alone in scored.by_query),
            duplicate_of=twin,
            relevant=row in relevant,
            rating=ratings.get(row),
        )

    candidates = [
        candidate(rows[at], "drawn" if at in picks else "not_drawn", float(chances[at]))
        for at in listed
    ]
    candidates += [
        candidate(row, "near_duplicate", 0.0, pairs[original].id)
        for row, original in list(judged.copies.items())[:_LISTED_DUPLICATES]
    ]
    return Search(
        position=scored.snapshot.position,
        seed=seed,
        reading=scored.reading,
        queries=scored.queries,
        excluded=scored.excluded,
        searched=int(np.count_nonzero(scored.allowed)),
        candidates=tuple(sorted(candidates, key=lambda found: -found.score)),
        drawn=tuple(pairs[rows[at]].id for at in picks),
        summary=judged.summary,
        fallbacks=(*scored.fallbacks, *judged.fallbacks),
        now=scored.searching.now,
        descended=scored.descended,
        rest=_binned(np.delete(pool.scores, listed)),
        following=tuple(pairs[rows[at]].id for at in order[settings.n :] if rows[at] in relevant),
        overview=judged.overview,
        respelt=judged.respelt,
        declined=judged.declined,
        doubtful=judged.doubtful,
        unanswered=judged.unanswered,
        rater=judged.rater,
        bar=judged.bar,
        share=judged.share,
        entries=judged.entries,
    )


def failed_search(
    position: int, seed: int, excluded: tuple[str, ...], now: datetime, cause: str
) -> Search:
    """The record of a recall that could not be made."""
    return Search(
        position=position,
        seed=seed,
        queries=(),
        excluded=excluded,
        searched=0,
        candidates=(),
        drawn=(),
        summary=None,
        fallbacks=(Fallback("search", f"{cause} Nothing was recalled."),),
        now=now,
    )


def mentions_follow(settings: Settings) -> bool:
    """Whether the draw goes on after its N pairs."""
    return settings.brief_mentions and settings.n > 0


def is_sent_if_drawn(candidate: Candidate, search: Search, temperature: float) -> bool:
    """Whether a pair is relevant, or falls short by no more than a warm draw may reach."""
    if search.bar is None or candidate.relevant:
        return True
    reach = _REACH_PER_DEGREE * (temperature - _USUAL_TEMPERATURE)
    rating = candidate.rating
    return rating is not None and reach > 0 and rating.relevance >= search.bar - reach


def _rest(scored: Scored, settings: Settings, seen: list[int]) -> Rows:
    if not settings.whole_store or settings.selection != "softmax":
        return np.zeros(0, np.intp)
    others = scored.allowed.copy()
    others[seen] = False
    return np.flatnonzero(others)


def _pool(scored: Scored, settings: Settings, pooled: list[int], rest: Rows) -> select.Pool:
    scores = scored.total[pooled].astype(np.float64)
    measured = scores[: max(settings.pool_size, settings.n)] if len(rest) else scores
    return select.Pool(
        ids=tuple(pair.id for pair in scored.snapshot.pairs.take(pooled)),
        scores=np.concatenate([scores, scored.total[rest]]),
        by_query=np.array([alone[pooled] for alone in scored.by_query], np.float64).T,
        shares=np.array([query.weight for query in scored.queries]),
        scale=select.spread(measured) if settings.standardise else 1.0,
    )


def _binned(scores: select.Floats) -> tuple[tuple[float, int], ...]:
    """Enough of the unlisted scores to redraw at another temperature, best first."""
    if not len(scores):
        return ()
    counts, edges = np.histogram(scores, _REST_BINS)
    sums = np.histogram(scores, edges, weights=scores)[0]
    bins = zip(sums[::-1].tolist(), counts[::-1].tolist(), strict=True)
    return tuple((total / count, count) for total, count in bins if count)
