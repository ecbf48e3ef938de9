"""A second look at the best few pairs, by a cross-encoder that reads each beside the input."""

from collections.abc import Sequence

import numpy as np

from recallscope.errors import EmbedderError
from recallscope.models.reranker import shared_reranker
from recallscope.recall.arrays import Mask, Scores, best_rows
from recallscope.recall.queries import is_follow_up
from recallscope.records.recall import Fallback, Query
from recallscope.settings import Settings
from recallscope.store.snapshot import Snapshot

_DEPTH = 20
_QUESTION_CHARACTERS = 600


def rerank_part(
    snapshot: Snapshot, settings: Settings, queries: Sequence[Query], total: Scores, allowed: Mask
) -> tuple[Scores, tuple[Fallback, ...]]:
    """How far each of the best pairs is judged above the worst of them; 0 for all the others."""
    part = np.zeros(snapshot.pairs.size, np.float32)
    rows = best_rows(total, allowed, _DEPTH)
    question = _question(queries)
    reranker = shared_reranker(settings.reranker)
    known: dict[int, float] = snapshot.cached(("rerank", settings.reranker, question), dict)
    try:
        for row in rows.tolist():
            if row not in known:
                known[row] = reranker.relevance(question, snapshot.pairs[row].text)
    except EmbedderError as error:
        return part, (Fallback("rerank", f"{error} The pairs keep their first scores."),)
    if len(rows):
        judged = np.array([known[row] for row in rows.tolist()], np.float32)
        part[rows] = settings.rerank_weight * (judged - judged.min())
    return part, ()


def _question(queries: Sequence[Query]) -> str:
    texts = {query.kind: query.text[-_QUESTION_CHARACTERS:] for query in queries}
    if "last_pair" in texts and is_follow_up(texts["input"]):
        return f"{texts['last_pair']}\n{texts['input']}"
    return texts["input"]
