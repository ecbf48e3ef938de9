"""Pseudo-relevance feedback: for a broad question, closeness to the mean of its best matches."""

import numpy as np

from recallscope.recall.arrays import Scores, best_rows
from recallscope.recall.match import Match
from recallscope.recall.scoring import Scoring
from recallscope.settings.parts import ScorePart

_EXAMPLES = 4


def score(scoring: Scoring) -> Scores:
    return scoring.match.once(_closeness_to_theme)


def _closeness_to_theme(match: Match) -> Scores:
    level = match.level
    known = level.live & level.embedded
    if not (match.kind == "overview" and match.subject and known.any()):
        return np.zeros(level.size, np.float32)
    best = best_rows(match.said_meaning + 2 * match.said_words, known, _EXAMPLES)
    # Subtract the store's mean, which would otherwise favour the most ordinary pairs.
    theme = level.vectors_of(best).mean(axis=0) - level.vectors_of(known).mean(axis=0)
    return match.standard(level.cosines(theme)[1])


part = ScorePart(
    name="theme",
    label="Theme",
    description="Hybrid: in a broad question, closeness to the pairs that match it best.",
    weight=0.5,
    score=score,
    order=45,
)
