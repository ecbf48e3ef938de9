"""The default scorer: meaning, keywords, neighbours, date and detail."""

from datetime import datetime
from typing import Any

import numpy as np

from recallscope.recall.arrays import Scores, standard
from recallscope.recall.dates import closeness, named_spans
from recallscope.recall.detail import detail
from recallscope.recall.keywords import Keywords
from recallscope.recall.neighbours import Line, best_beside
from recallscope.recall.words import query_words
from recallscope.records.recall import Query
from recallscope.settings import Settings
from recallscope.store.level import Level


def hybrid_parts(
    level: Level[Any], query: Query, settings: Settings, now: datetime
) -> dict[str, Scores]:
    """Each row's score for one query, in parts. Only pairs have neighbours and detail."""
    # The dates in the last reply are the assistant's, and not something that was asked for.
    asked = query.text[: query.reply_at] if query.kind == "last_pair" else query.text
    spans = named_spans(asked, now.date(), day_first=settings.day_first)
    keywords = Keywords(level, query_words(query.text))
    meaning = settings.meaning_weight * _meaning(level, query)
    own = settings.keyword_weight * keywords.own()
    # "In March" asks for what was said then, and not for the one pair that holds the word.
    exact = 0.0 if spans else settings.keyword_weight * keywords.exact()
    date = settings.date_weight * closeness(level.day, spans)
    if level.size and level[0].kind != "pair":
        return {"meaning": meaning, "keywords": own + exact, "date": date}
    return {
        "meaning": meaning,
        "keywords": own + exact,
        "neighbours": _neighbours(level, settings, keywords, meaning, own),
        "date": date,
        "detail": settings.detail_weight * detail(level),
    }


def _meaning(level: Level[Any], query: Query) -> Scores:
    cosine = level.cosine(np.array(query.focused or query.vector, np.float32))
    return standard(cosine, level.live & level.embedded) * level.embedded


def _neighbours(
    level: Level[Any], settings: Settings, keywords: Keywords, meaning: Scores, own: Scores
) -> Scores:
    """What the neighbours' words add, and a share of the best neighbour's lead."""
    if not (weight := settings.neighbour_weight):
        return np.zeros_like(own)
    together = settings.keyword_weight * keywords.with_neighbours(weight)
    match = meaning + together
    lead = best_beside(Line.of(level), match, level.live) - np.maximum(match, 0)
    return np.asarray(together - own + weight * np.maximum(lead, 0), np.float32)
