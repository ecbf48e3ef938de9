"""Credit from adjacent pairs: for their keywords, and for how far the best outscores this one."""

import numpy as np

from recallscope.recall.arrays import Scores
from recallscope.recall.match import Match
from recallscope.recall.neighbours import Line, best_beside
from recallscope.recall.scoring import Scoring, match_weakness, said_share
from recallscope.settings.parts import FieldPart


def score(scoring: Scoring) -> Scores:
    match, level, settings = scoring.match, scoring.level, scoring.settings
    weight = settings.neighbour_weight
    whole = 1 - said_share(scoring)  # a long pair mostly stands by itself
    keywords = settings.keyword_weight * whole
    together = keywords * match.once(_keywords_with_neighbours, weight)
    matched = scoring.parts["meaning"] + together + scoring.parts.get("said", 0)
    lent = np.asarray(matched * (1 - match_weakness(match)), np.float32)
    lead = best_beside(Line.of(level), lent, level.live) - np.maximum(matched, 0)
    return np.asarray((together - keywords * match.words) / weight + whole * np.maximum(lead, 0))


def _keywords_with_neighbours(match: Match, weight: float) -> Scores:
    return match.keywords.with_neighbours(weight)


part = FieldPart(
    name="neighbours", label="Neighbours", field="neighbour_weight", score=score, order=40
)
