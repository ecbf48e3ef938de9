"""How concrete a pair is. Of two that match alike, the one with a name or a time says more."""

import numpy as np

from recallscope.recall.arrays import Scores
from recallscope.recall.scoring import Scoring, said_share
from recallscope.records.memory import Item
from recallscope.records.sides import said
from recallscope.settings.parts import FieldPart
from recallscope.text.names import SAYS_WHEN, count_names_and_numbers, matching


def score(scoring: Scoring) -> Scores:
    """A half for holding a name or a number, and a half for saying when."""
    level = scoring.level
    return np.asarray(level.column("detail", _read) * (1 - said_share(scoring)))


def _read(items: list[Item]) -> object:
    texts = [said(item) for item in items]
    return 0.5 * (count_names_and_numbers(texts) > 0) + 0.5 * matching(texts, SAYS_WHEN)


part = FieldPart(name="detail", label="Detail", field="detail_weight", score=score, order=70)
