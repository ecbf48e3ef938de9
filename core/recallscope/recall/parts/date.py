"""Being from a date that the query names, or from the conversation that "last time" means."""

from recallscope.recall.arrays import Scores
from recallscope.recall.period import in_period
from recallscope.recall.scoring import Scoring
from recallscope.settings.parts import FieldPart


def score(scoring: Scoring) -> Scores:
    return in_period(scoring.match, scoring.allowed)


part = FieldPart(
    name="date", label="Date", field="date_weight", score=score, order=60, scores_summaries=True
)
