"""The stage that decides which of the best-scored memories are worth sending, if any are."""

from dataclasses import dataclass, field

from recallscope.recall.arrays import Scores, best_rows
from recallscope.recall.duplicates import distinct_rows
from recallscope.recall.score import Scored
from recallscope.records.recall import Declined, EntryRating, Fallback, Rating
from recallscope.settings import Settings
from recallscope.settings.strategies import judge_of, scorer_of


@dataclass(frozen=True, kw_only=True)
class Judged:
    """The pool, with what a judge made of it. With no `bar`, every drawn pair is sent."""

    scored: Scored
    pooled: list[int]  # the rows that can be drawn, best first
    copies: dict[int, int]  # the near-duplicates, each with the row that it repeats
    summary: str | None
    ratings: dict[int, Rating] = field(default_factory=dict)  # by row
    bar: float | None = None
    share: float = 1.0  # of recall's budget that this input is worth
    rater: str = ""
    overview: tuple[str, ...] = ()
    path: tuple[str, ...] = ()
    associations: tuple[int, ...] = ()  # rows
    entries: tuple[EntryRating, ...] = ()
    declined: Declined | None = None
    doubtful: bool = False
    unanswered: bool = False
    respelt: tuple[str, ...] = ()
    fallbacks: tuple[Fallback, ...] = ()


def judge(scored: Scored, settings: Settings) -> Judged:
    """Pool the best pairs, and hand them to the judge that the settings name."""
    pooled, copies = pooled_rows(scored, settings)
    unjudged = Judged(scored=scored, pooled=pooled, copies=copies, summary=scored.summary)
    judged: Judged = judge_of(settings)(unjudged, settings)
    return judged


def pooled_rows(scored: Scored, settings: Settings) -> tuple[list[int], dict[int, int]]:
    """The rows that can be drawn, best first, and the near-copies with the rows they repeat."""

    def best(scores: Scores, size: int) -> tuple[list[int], dict[int, int]]:
        if not settings.skip_duplicates:
            return best_rows(scores, scored.allowed, size).tolist(), {}
        pairs, plain = scored.snapshot.pairs, scorer_of(settings).reads_whole_pairs
        return distinct_rows(pairs, scores, scored.allowed, size, settings.n, by_wording=plain)

    pooled, copies = best(scored.total, max(settings.pool_size, settings.n))
    if settings.selection == "blend" and settings.n:
        # A mix may lean on one query, whose best matches can lie far down the mean's ranking.
        for query, alone in zip(scored.queries, scored.by_query, strict=True):
            rows = best(alone, settings.n)[0] if query.weight else []
            pooled += [row for row in rows if row not in pooled and row not in copies]
        pooled.sort(key=lambda row: -scored.total[row])
    return pooled, copies
