"""Closeness of the embeddings, in standard deviations above the store's mean."""

from recallscope.recall.arrays import Scores
from recallscope.recall.scoring import Scoring, said_share
from recallscope.settings.parts import FieldPart


def score(scoring: Scoring) -> Scores:
    return scoring.match.meaning * (1 - said_share(scoring))


part = FieldPart(
    name="meaning",
    label="Meaning",
    field="meaning_weight",
    score=score,
    order=10,
    scores_summaries=True,
)
