"""The default scorer: meaning, keywords, neighbours, date and detail."""

from datetime import datetime
from typing import Any

import numpy as np

from recallscope.recall.arrays import Scores, standard
from recallscope.recall.dates import closeness, named_spans
from recallscope.recall.detail import detail
from recallscope.recall.keywords import bm25_beside
from recallscope.recall.neighbours import Line, best_beside
from recallscope.recall.words import words
from recallscope.records.recall import Query
from recallscope.settings import Settings
from recallscope.store.level import Level


def hybrid_parts(
    level: Level[Any], query: Query, settings: Settings, now: datetime
) -> dict[str, Scores]:
    """Each row's score for one query, in parts. Only pairs have neighbours and detail."""
    of_pairs = not level.size or level[0].kind == "pair"
    beside = settings.neighbour_weight if of_pairs else 0.0
    own, borrowed = bm25_beside(level, words(query.text), beside)
    parts = {
        "meaning": settings.meaning_weight * _meaning(level, query),
        "keywords": settings.keyword_weight * own,
    }
    if of_pairs:
        borrowed *= settings.keyword_weight
        match = parts["meaning"] + parts["keywords"] + borrowed
        parts["neighbours"] = borrowed + beside * _lead_of_neighbours(level, match)
    parts["date"] = settings.date_weight * _date(level, query, settings, now)
    if of_pairs:
        parts["detail"] = settings.detail_weight * detail(level)
    return parts


def _meaning(level: Level[Any], query: Query) -> Scores:
    cosine = level.cosine(np.array(query.focused or query.vector, np.float32))
    return standard(cosine, level.live & level.embedded) * level.embedded


def _lead_of_neighbours(level: Level[Any], match: Scores) -> Scores:
    """By how much the best neighbour's match, times its nearness, exceeds a row's own."""
    line = Line.of(level)
    best = best_beside(line.lay(level.live, match[level.live]))[line.places]
    return np.maximum(best - np.maximum(match, 0), 0)


def _date(level: Level[Any], query: Query, settings: Settings, now: datetime) -> Scores:
    # The dates in the last reply are the assistant's, and not something that was asked for.
    asked = query.text[: query.reply_at] if query.kind == "last_pair" else query.text
    return closeness(level.day, named_spans(asked, now.date(), day_first=settings.day_first))
