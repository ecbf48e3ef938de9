"""The stage that draws from the judged pool, and writes down all that decided the recall."""

from datetime import datetime

import numpy as np

from recallscope.reading.statements import telling
from recallscope.recall import select
from recallscope.recall.arrays import Rows
from recallscope.recall.judge import Judged
from recallscope.recall.queries import subject_words
from recallscope.recall.score import Scored
from recallscope.records.recall import ABOUT_THE_PAST, Candidate, Fallback, Fate, Search
from recallscope.settings import Settings
from recallscope.text.words import words

_LISTED_DUPLICATES = 25
_REST_BINS = 128
_MOST_WORDS = 4
_WORD_PULL = 2.0  # what a blend on a single word adds, in standard deviations of the pool


def draw(judged: Judged, settings: Settings, seed: int) -> Search:
    """Draw N pairs, and list the other relevant ones, best first."""
    scored, pooled, ratings = judged.scored, judged.pooled, judged.ratings
    pairs = scored.snapshot.pairs
    rest = _rest(scored, settings, [*pooled, *judged.copies])
    rows = [*pooled, *rest.tolist()]
    pool = _pool(judged, settings, rest)
    method, temperature = settings.selection, settings.temperature
    relevant = {row for row, one in ratings.items() if one.ground}
    rng = np.random.default_rng(seed)
    picks = select.draw(pool, method=method, n=settings.n, temperature=temperature, rng=rng)
    associations = set(judged.associations if select.reach(temperature) else ())
    declined = judged.declined if associations.isdisjoint(rows[at] for at in picks) else None
    picks = [] if declined else picks
    others = [row for at, row in enumerate(pooled) if row in relevant and at not in picks]
    chances = select.first_chances(pool, temperature, method=method)
    listed = sorted({*range(len(pooled)), *picks})

    by_word = dict(zip(pooled, map(tuple, np.asarray(pool.by_word).tolist()), strict=True))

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
            association=row in judged.associations,
            by_word=by_word.get(row, ()),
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
        following=tuple(pairs[row].id for row in others) if mentions_follow(settings) else (),
        overview=judged.overview,
        path=judged.path,
        respelt=judged.respelt,
        declined=declined,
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
    """Whether the other relevant pairs follow the N."""
    return settings.brief_mentions and settings.n > 0


def is_sent_if_drawn(candidate: Candidate, search: Search, temperature: float) -> bool:
    """Whether a pair is relevant, or is an association and the draw is warm enough for those."""
    if search.bar is None or candidate.relevant:
        return True
    return candidate.association and select.reach(temperature) > 0


def most_associations(settings: Settings) -> int:
    """The most associations to send. Otherwise they fill all N places when nothing is relevant."""
    return max(round(select.reach(settings.temperature) * settings.n), 1)


def spends_share(candidate: Candidate, search: Search) -> bool:
    """Whether a drawn pair uses the mentions' budget. An association must not displace answers."""
    is_asked = search.reading is not None and search.reading.kind in ABOUT_THE_PAST
    return not (candidate.association and is_asked)


def _rest(scored: Scored, settings: Settings, seen: list[int]) -> Rows:
    if not settings.whole_store or settings.selection != "softmax":
        return np.zeros(0, np.intp)
    others = scored.allowed.copy()
    others[seen] = False
    return np.flatnonzero(others)


def _pool(judged: Judged, settings: Settings, rest: Rows) -> select.Pool:
    scored, pooled = judged.scored, judged.pooled
    scores = scored.total[pooled].astype(np.float64)
    spread = select.spread(scores[: max(settings.pool_size, settings.n)])
    return select.Pool(
        ids=tuple(pair.id for pair in scored.snapshot.pairs.take(pooled)),
        scores=np.concatenate([scores, scored.total[rest]]),
        by_query=np.array([alone[pooled] for alone in scored.by_query], np.float64).T,
        shares=np.array([query.weight for query in scored.queries]),
        associations=np.isin(pooled, judged.associations),
        by_word=(spread * _by_word(scored, pooled)).round(6),
        scale=spread if settings.standardise else 1.0,
    )


def _by_word(scored: Scored, pooled: list[int]) -> select.Floats:
    """How much nearer each pair is to each main word of the input than to the others."""
    typed = subject_words(scored.queries[0].text[:1000], scored.reading.kind).split()
    main = sorted(dict.fromkeys(typed), key=lambda w: -sum(map(telling, words(w))))[:_MOST_WORDS]
    if len(main) < 2 or len(pooled) < 2:
        return np.zeros((len(pooled), 0))
    cosines = scored.snapshot.pairs.vectors_of(pooled) @ scored.searching.reader.vectors(main).T
    near = (cosines - cosines.mean(axis=0)) / np.maximum(cosines.std(axis=0), 1e-6)
    near -= near.mean(axis=1, keepdims=True)
    return np.asarray(_WORD_PULL * near / max(float(near.std()), 1e-6), np.float64)


def _binned(scores: select.Floats) -> tuple[tuple[float, int], ...]:
    """A histogram of the unlisted scores, best first, for redrawing at another temperature."""
    if not len(scores):
        return ()
    counts, edges = np.histogram(scores, _REST_BINS)
    sums = np.histogram(scores, edges, weights=scores)[0]
    bins = zip(sums[::-1].tolist(), counts[::-1].tolist(), strict=True)
    return tuple((total / count, count) for total, count in bins if count)
