"""The classic scorer: `0.9·cosine(query, item) + 0.1·(‖input‖ − ‖reply‖)²`."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from recallscope.models.embedder import Embedder
from recallscope.recall.arrays import Mask, Scores, best_rows
from recallscope.records.memory import Pair
from recallscope.records.recall import Fallback, Query
from recallscope.settings import Settings
from recallscope.store.level import Level

_COSINE = 0.9
_MAGNITUDE = 0.1
_MEASURED_PAIRS = 400  # norms are not stored, and each pair's cost two embeddings


def cosine_part(level: Level[Any], queries: Sequence[Query]) -> Scores:
    """The first term, for the weighted average of the query vectors."""
    shares = [query.weight if len(queries) > 1 else 1.0 for query in queries]
    mean = np.array(shares, np.float32) @ np.array([q.vector for q in queries], np.float32)
    return _COSINE * level.cosine(mean / max(float(np.linalg.norm(mean)), 1e-12))


def magnitudes(
    embedder: Embedder,
    settings: Settings,
    pairs: Level[Pair],
    queries: Sequence[Query],
    cosine: Scores,
    allowed: Mask,
) -> tuple[Scores, tuple[Fallback, ...]]:
    """The second term for each pair."""
    if settings.norms == "stored":
        return _stored_magnitudes(embedder, pairs, cosine, allowed)
    return np.full(pairs.size, _exchange_magnitude(embedder, queries), np.float32), ()


def _exchange_magnitude(embedder: Embedder, queries: Sequence[Query]) -> float:
    """The second term for the last pair, which is the same for every candidate; 0 without one."""
    last = next((query for query in queries if query.kind == "last_pair"), None)
    if last is None:
        return 0.0
    return _magnitude(embedder, last.text[: last.reply_at].rstrip("\n"), last.text[last.reply_at :])


def _stored_magnitudes(
    embedder: Embedder, pairs: Level[Pair], cosine: Scores, allowed: Mask
) -> tuple[Scores, tuple[Fallback, ...]]:
    """The second term for each stored pair; in a large store, only for the nearest."""
    known: dict[int, float] = pairs.index("magnitudes", dict)
    part = np.zeros(pairs.size, np.float32)
    for row in best_rows(cosine, allowed, _MEASURED_PAIRS).tolist():
        if row not in known:
            known[row] = _magnitude(embedder, pairs[row].input, pairs[row].reply)
        part[row] = known[row]
    if np.count_nonzero(allowed) <= _MEASURED_PAIRS:
        return part, ()
    reason = f"Only the {_MEASURED_PAIRS} nearest pairs had their norms measured; others count 0."
    return part, (Fallback("score", reason),)


def _magnitude(embedder: Embedder, said: str, reply: str) -> float:
    first, second = embedder.norms([said, reply]).tolist()
    return float(_MAGNITUDE * (first - second) ** 2)
