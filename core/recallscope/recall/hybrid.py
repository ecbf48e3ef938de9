"""The default scorer: the sum of the weighted parts in `parts/`, and of any that are installed."""

from collections.abc import Sequence
from datetime import datetime
from functools import reduce
from typing import Any

import numpy as np

from recallscope.recall.arrays import Mask, Scores
from recallscope.recall.match import Match
from recallscope.recall.scoring import Scoring
from recallscope.records.recall import Fallback, Query
from recallscope.settings import Settings
from recallscope.settings.parts import FieldPart, ScorePart, broken_parts, score_parts
from recallscope.store.level import Level


class Matches:
    """The matches of one search's queries. They outlast any change of the weights."""

    def __init__(self, now: datetime) -> None:
        self._now = now
        self._known: dict[object, Match] = {}

    def of(self, level: Level[Any], query: Query, settings: Settings) -> Match:
        """What a query finds in a level."""
        key = (level, query.kind, query.text, settings.day_first)
        if key not in self._known:
            self._known[key] = Match(level, query, self._now, day_first=settings.day_first)
        return self._known[key]


def parts_in_use(settings: Settings) -> list[ScorePart]:
    """The parts that make up the score under `settings`, in the order of scoring."""
    return [
        part
        for part in score_parts().values()
        if settings.scorer == "hybrid"
        and (not _is_last(part) or getattr(settings, getattr(part, "switch", "")))
    ]


def hybrid_parts(
    level: Level[Any], queries: Sequence[Query], settings: Settings, matches: Matches, allowed: Mask
) -> tuple[dict[str, Scores], list[Scores], list[Fallback]]:
    """The parts for all the queries together, the total for each alone, and what went wrong."""
    of_pairs = not level.size or level[0].kind == "pair"
    parts = [part for part in parts_in_use(settings) if of_pairs or part.scores_summaries]
    each = [Scoring(matches.of(level, q, settings), settings, queries, allowed) for q in queries]
    for scoring in each:
        _add(scoring, [part for part in parts if not _is_last(part)])
    alone, first = [scoring.so_far for scoring in each], each[0]
    if each[1:]:
        shares = [query.weight for query in queries]
        first.parts = {
            name: reduce(np.add, (s * one.parts[name] for s, one in zip(shares, each, strict=True)))
            for name in first.parts
        }
    for part in filter(_is_last, parts):
        _add(first, [part])
        alone = [total + first.parts[part.name] for total in alone]
    notes = [note for scoring in each for note in scoring.fallbacks]
    notes += [
        Fallback("score", f"The score part {name} cannot be loaded, so it was left out: {why}.")
        for name, why in broken_parts().items()
    ]
    return first.parts, alone, list(dict.fromkeys(notes))


def _is_last(part: ScorePart) -> bool:
    return isinstance(part, FieldPart) and bool(part.switch)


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
