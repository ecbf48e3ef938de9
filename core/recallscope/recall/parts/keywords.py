"""Shared words, rare ones most."""

from recallscope.recall.arrays import Scores
from recallscope.recall.scoring import Scoring, said_share
from recallscope.settings.parts import FieldPart


def score(scoring: Scoring) -> Scores:
    """The bonus counts in full, or a rare word that only a long reply has would never be found."""
    return scoring.match.words * (1 - said_share(scoring)) + scoring.match.exact


part = FieldPart(
    name="keywords",
    label="Keywords",
    field="keyword_weight",
    score=score,
    order=20,
    scores_summaries=True,
)
