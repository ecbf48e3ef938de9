"""Removing from a trace the scores that would let someone test guesses at erased text."""

from collections.abc import Collection
from dataclasses import replace

from recallscope.forget.needle import MARK
from recallscope.records.messages import Prompt
from recallscope.records.recall import LEADING, Candidate, Search
from recallscope.records.trace import Trace


def without_scores(trace: Trace, erased: Collection[str]) -> Trace:
    """The trace without the erased candidates; the same object if it has none."""
    search = trace.search
    left = [one for one in search.candidates if one.id not in erased]
    inheriting = {one.id for one in search.entries if one.inherited in erased}
    entries = tuple(
        replace(one, score=0.0, inherited="") if one.id in inheriting else one
        for one in search.entries
        if one.id not in erased
    )
    is_same = (len(left), entries) == (len(search.candidates), search.entries)
    if (
        is_same
        and not (erased and search.statistics)
        and not {*erased} & {*trace.prompt.profile_unsent}
    ):
        return trace
    # Renormalise, or the missing probability would reveal the erased candidate's.
    total, rest = (sum(one.probability for one in some) for some in (search.candidates, left))
    scale = total / rest if rest else 1
    search = replace(
        search,
        candidates=tuple(_rescaled(one, scale, erased) for one in left),
        entries=entries,
        bar=_bar_without(search, left),
        drawn=tuple(i for i in search.drawn if i not in erased),
        following=tuple(i for i in search.following if i not in erased),
        statistics={},
    )
    prompt, *later = (
        _without_numbers(one, erased, inheriting) for one in (trace.prompt, *trace.follow_ups)
    )
    return replace(trace, search=search, prompt=prompt, follow_ups=tuple(later))


def _rescaled(candidate: Candidate, scale: float, erased: Collection[str]) -> Candidate:
    rating = candidate.rating
    if rating:
        rating = replace(rating, updates=tuple(i for i in rating.updates if i not in erased))
    return replace(candidate, probability=candidate.probability * scale, rating=rating)


def _bar_without(search: Search, left: list[Candidate]) -> float | None:
    """The bar depends on the top ratings. If one is erased, use the lowest that passed it."""
    ratings = {one.id: one.rating.relevance for one in search.candidates if one.rating}
    leading = sorted(ratings, key=lambda id: -ratings[id])[:LEADING]
    if search.bar is None or {*leading} <= {one.id for one in left}:
        return search.bar
    return min((one.rating.relevance for one in left if one.rating and one.relevant), default=0.0)


def _without_numbers(prompt: Prompt, erased: Collection[str], inheriting: set[str]) -> Prompt:
    spending, unscored = prompt.spending, inheriting.union(erased)
    if spending:
        costs = {id: cost for id, cost in spending.costs.items() if id not in erased}
        spending = replace(spending, costs=costs)
    return replace(
        prompt,
        spending=spending,
        profile=tuple(replace(e, score=None) if e.id in unscored else e for e in prompt.profile),
        profile_unsent={id: s for id, s in prompt.profile_unsent.items() if id not in unscored},
    )


def without_erased_queries(old: Search, redacted: Search) -> Search:
    """`redacted` without the vectors of the queries that lost text, or any score against them."""
    queries, last_pair_changed = list(old.queries), False
    for at, (was, now) in enumerate(zip(old.queries, redacted.queries, strict=True)):
        last_pair_changed |= was.kind == "last_pair" and now != was  # expansions paraphrase it
        if was.kind != "input" and (last_pair_changed or now != was):
            queries[at] = replace(now, text=MARK, vector=(), focused=(), reply_at=0, unrelated=0.0)
    search = replace(redacted, queries=tuple(queries))
    if search.queries == old.queries:
        return search
    return replace(search, candidates=(), drawn=(), following=(), rest=(), entries=())
