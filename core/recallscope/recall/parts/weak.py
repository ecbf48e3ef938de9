"""Takes back the match of a look-up, a denial or an echo, so that a miss never feeds itself."""

import numpy as np

from recallscope.recall.arrays import Scores
from recallscope.recall.scoring import Scoring, match_weakness
from recallscope.settings.parts import ScorePart


def score(scoring: Scoring) -> Scores:
    return -match_weakness(scoring.match) * np.maximum(scoring.so_far, 0)


part = ScorePart(
    name="weak",
    label="Weak evidence",
    description="Hybrid: the penalty for a pair that states nothing new, such as a question "
    "that was answered with “I don't know”.",
    highest=1,
    score=score,
    order=50,
)
