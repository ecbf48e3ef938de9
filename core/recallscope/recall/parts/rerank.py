"""A second look at the best few pairs, by a cross-encoder that reads each beside the input."""

from collections.abc import Sequence

import numpy as np

from recallscope.errors import EmbedderError
from recallscope.models.reranker import shared_reranker
from recallscope.recall.arrays import Scores, best_rows
from recallscope.recall.intent import is_follow_up
from recallscope.recall.scoring import Scoring
from recallscope.records.recall import Fallback, Query
from recallscope.settings.parts import FieldPart

_DEPTH = 20
_QUESTION_CHARACTERS = 600


def score(scoring: Scoring) -> Scores:
    """How far each of the best pairs is judged above the worst of them; 0 for all the others."""
    pairs, name = scoring.level, scoring.settings.reranker
    values = np.zeros(pairs.size, np.float32)
    rows = best_rows(scoring.so_far, scoring.allowed, _DEPTH)
    question = _question(scoring.queries)
    known: dict[int, float] = scoring.match.kept.setdefault(("rerank", name, question), {})
    try:
        for row in rows.tolist():
            if row not in known:
                known[row] = shared_reranker(name).relevance(question, pairs[row].text)
    except EmbedderError as error:
        scoring.fallbacks.append(Fallback("rerank", f"{error} The pairs keep their first scores."))
        return values
    if len(rows):
        judged = np.array([known[row] for row in rows.tolist()], np.float32)
        values[rows] = judged - judged.min()
    return values


def _question(queries: Sequence[Query]) -> str:
    texts = {query.kind: query.text[-_QUESTION_CHARACTERS:] for query in queries}
    if "last_pair" in texts and is_follow_up(texts["input"]):
        return f"{texts['last_pair']}\n{texts['input']}"
    return texts["input"]


part = FieldPart(
    name="rerank", label="Reranker", field="rerank_weight", switch="rerank", score=score, order=1000
)
