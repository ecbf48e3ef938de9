"""The default scorer."""

from datetime import datetime
from typing import Any

import numpy as np

from recallscope.recall.arrays import Scores, standard
from recallscope.recall.keywords import bm25
from recallscope.recall.words import words
from recallscope.records.recall import Query
from recallscope.settings import Settings
from recallscope.store.level import Level


def hybrid_parts(
    level: Level[Any], query: Query, settings: Settings, now: datetime
) -> dict[str, Scores]:
    """Each row's score for one query, in parts."""
    cosine = level.cosine(np.array(query.vector, np.float32))
    meaning = standard(cosine, level.live & level.embedded) * level.embedded
    keywords = standard(bm25(level, words(query.text)), level.live)
    return {
        "meaning": settings.meaning_weight * meaning,
        "keywords": settings.keyword_weight * keywords,
    }
