"""Shared words, rare ones most."""

from recallscope.recall.arrays import Scores
from recallscope.recall.scoring import Scoring, said_share
from recallscope.settings.parts import FieldPart


def score(scoring: Scoring) -> Scores:
    return scoring.match.words * (1 - said_share(scoring))


part = FieldPart(
    name="keywords",
    label="Keywords",
    field="keyword_weight",
    score=score,
    order=20,
    scores_summaries=True,
)
