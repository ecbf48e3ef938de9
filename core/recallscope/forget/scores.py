"""Taking out of a trace the numbers against which guesses at erased text could be tested."""

from collections.abc import Collection
from dataclasses import replace

from recallscope.forget.needle import MARK
from recallscope.records.recall import Search
from recallscope.records.trace import Trace


def without_scores(trace: Trace, erased: Collection[str]) -> Trace:
    """The trace without the erased candidates; the same object if it has none."""
    search = trace.search
    left = [one for one in search.candidates if one.id not in erased]
    if len(left) == len(search.candidates) and not (erased and search.statistics):
        return trace
    # Otherwise, what the chances lack of their total would be the erased candidate's.
    total, rest = (sum(one.probability for one in some) for some in (search.candidates, left))
    scale = total / rest if rest else 1
    search = replace(
        search,
        candidates=tuple(replace(one, probability=one.probability * scale) for one in left),
        drawn=tuple(i for i in search.drawn if i not in erased),
        following=tuple(i for i in search.following if i not in erased),
        statistics={},
    )
    return replace(trace, search=search)


def without_erased_queries(old: Search, redacted: Search) -> Search:
    """`redacted` without the vectors of the queries that lost text, or any score against them."""
    queries, is_retold = list(old.queries), False
    for at, (was, now) in enumerate(zip(old.queries, redacted.queries, strict=True)):
        is_retold |= was.kind == "last_pair" and now != was  # an expansion retells the last pair
        if was.kind != "input" and (is_retold or now != was):
            queries[at] = replace(now, text=MARK, vector=(), focused=(), reply_at=0, unrelated=0.0)
    search = replace(redacted, queries=tuple(queries))
    if search.queries == old.queries:
        return search
    return replace(search, candidates=(), drawn=(), following=(), rest=())
