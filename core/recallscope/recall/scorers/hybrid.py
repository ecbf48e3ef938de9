"""The default scorer: the sum of the weighted parts in `parts/`, and of any that are installed."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np

from recallscope.recall.arrays import Mask, Scores
from recallscope.recall.score import Parts
from recallscope.recall.scoring import Scoring
from recallscope.recall.searching import Searching
from recallscope.records.recall import Fallback, Query
from recallscope.settings import Settings
from recallscope.settings.parts import ScorePart, broken_parts, score_parts
from recallscope.settings.strategies import Scorer
from recallscope.store.level import Level


def score(
    level: Level[Any],
    queries: Sequence[Query],
    settings: Settings,
    searching: Searching,
    allowed: Mask,
) -> Parts:
    """Each query is scored alone, and the parts are their weighted mean."""
    of_pairs = level is searching.snapshot.pairs
    parts = [part for part in score_parts().values() if of_pairs or part.scores_summaries]
    each = [
        Scoring(searching.match(level, q, settings), settings, queries, allowed) for q in queries
    ]
    for scoring in each:
        _add(scoring, parts)
    together = each[0].parts
    if len(each) > 1:
        shares = [query.weight for query in queries]
        together = {
            name: reduce(np.add, (s * one.parts[name] for s, one in zip(shares, each, strict=True)))
            for name in together
        }
    notes = [note for scoring in each for note in scoring.fallbacks]
    notes += [
        Fallback("score", f"The score part {name} cannot be loaded, so it was left out: {why}.")
        for name, why in broken_parts().items()
    ]
    return together, [scoring.so_far for scoring in each], list(dict.fromkeys(notes))


def _add(scoring: Scoring, parts: Sequence[ScorePart]) -> None:
    for part in parts:
        weight = getattr(scoring.settings, part.setting)
        values = _values(scoring, part) if weight else np.zeros(scoring.level.size, np.float32)
        scoring.parts[part.name] = weight * values


def _values(scoring: Scoring, part: ScorePart) -> Scores:
    if getattr(part.score, "__module__", "").startswith("recallscope.recall.parts."):
        return np.asarray(part.score(scoring), np.float32)
    size = scoring.level.size
    try:
        values = np.asarray(part.score(scoring), np.float32)
        if values.shape != (size,) or not np.isfinite(values).all():
            raise ValueError(f"it must give {size:,} finite numbers, one for each item")
    except Exception as error:  # noqa: BLE001 - another package's fault must not stop chat
        reason = f"The score part {part.name} failed and counts 0: {error!s:.200}."
        scoring.fallbacks.append(Fallback("score", reason))
        return np.zeros(size, np.float32)
    return values


scorer = Scorer(
    score=score,
    judge="relevance",
    packer="notes",
    weights=lambda: [part.setting for part in score_parts().values()],
)
