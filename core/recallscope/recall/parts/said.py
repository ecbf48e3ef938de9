"""Meaning and keywords again, on what the user said apart from a long reply.

Its weight is a share: the parts that read the whole exchange give up as much.
"""

import numpy as np

from recallscope.recall.arrays import Scores
from recallscope.recall.scoring import Scoring
from recallscope.settings.parts import ScorePart


def score(scoring: Scoring) -> Scores:
    match, settings, long = scoring.match, scoring.settings, scoring.level.long
    if not long.any():
        return np.zeros(len(long), np.float32)
    both = settings.meaning_weight * match.said_meaning + settings.keyword_weight * match.said_words
    return both * long


part = ScorePart(
    name="said",
    label="What you said",
    description="Hybrid: the share of a long pair's match that comes from the user's words alone.",
    weight=0.7,
    highest=1,
    score=score,
    order=30,
)
