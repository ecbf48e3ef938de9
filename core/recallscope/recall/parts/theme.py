"""For a broad question, closeness to its best matches, which say more of its subject."""

import numpy as np

from recallscope.recall.arrays import Scores, best_rows
from recallscope.recall.scoring import Scoring
from recallscope.settings.parts import ScorePart

_EXAMPLES = 4


def score(scoring: Scoring) -> Scores:
    match, level = scoring.match, scoring.level
    known = level.live & level.embedded
    if not (match.kind == "overview" and match.subject and known.any()):
        return np.zeros(level.size, np.float32)
    if "theme" not in match.kept:
        best = best_rows(match.said_meaning + 2 * match.said_words, known, _EXAMPLES)
        # Less what all the pairs have in common, which would favour the most ordinary ones.
        theme = level.vectors_of(best).mean(axis=0) - level.vectors_of(known).mean(axis=0)
        match.kept["theme"] = match.standard(level.cosines(theme)[1])
    return np.asarray(match.kept["theme"])


part = ScorePart(
    name="theme",
    label="Theme",
    description="Hybrid: in a broad question, closeness to the pairs that match it best.",
    weight=0.5,
    score=score,
    order=45,
)
