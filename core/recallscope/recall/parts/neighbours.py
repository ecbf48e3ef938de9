"""What the neighbours' words add, and a share of the best neighbour's lead."""

import numpy as np

from recallscope.recall.arrays import Scores
from recallscope.recall.neighbours import Line, best_beside
from recallscope.recall.scoring import Scoring, said_share, weak_rows
from recallscope.settings.parts import FieldPart


def score(scoring: Scoring) -> Scores:
    match, level, settings = scoring.match, scoring.level, scoring.settings
    weight = settings.neighbour_weight
    if ("neighbours", weight) not in match.kept:
        match.kept["neighbours", weight] = match.keywords.with_neighbours(weight)
    whole = 1 - said_share(scoring)  # a long pair mostly stands by itself
    keywords = settings.keyword_weight * whole
    together = keywords * match.kept["neighbours", weight]
    matched = scoring.parts["meaning"] + together + scoring.parts.get("said", 0)
    lent = matched * (1 - weak_rows(match))
    lead = best_beside(Line.of(level), lent, level.live) - np.maximum(matched, 0)
    return np.asarray(
        (together - keywords * match.own_words) / weight + whole * np.maximum(lead, 0)
    )


part = FieldPart(
    name="neighbours", label="Neighbours", field="neighbour_weight", score=score, order=40
)
