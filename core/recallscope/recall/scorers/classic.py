"""The classic scorer: `0.9·cosine(query, item) + 0.1·(‖input‖ − ‖reply‖)²`."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from recallscope.models.embedder import Embedder
from recallscope.recall.arrays import Mask, Scores, best_rows
from recallscope.recall.score import Parts
from recallscope.recall.searching import Searching
from recallscope.records.memory import Pair
from recallscope.records.recall import Fallback, Query
from recallscope.records.sides import Side
from recallscope.settings import Settings
from recallscope.settings.strategies import Scorer
from recallscope.store.level import Level

_COSINE = 0.9
_MAGNITUDE = 0.1
_MEASURED_PAIRS = 400  # norms are not stored, and measuring one pair takes two embeddings


def score(
    level: Level[Any],
    queries: Sequence[Query],
    settings: Settings,
    searching: Searching,
    allowed: Mask,
) -> Parts:
    """Summaries have the first term alone."""
    alone = [_cosine(level, [query]) for query in queries]
    cosine = _cosine(level, queries) if len(alone) > 1 else alone[0]
    if level is not searching.snapshot.pairs:
        return {"cosine": cosine}, alone, []
    if settings.norms == "stored":
        magnitude, notes = _stored_magnitudes(searching.embedder, level, cosine, allowed)
    else:
        value = _exchange_magnitude(searching.embedder, queries)
        magnitude, notes = np.full(level.size, value, np.float32), ()
    if partly := np.sum(level.live & level.embedded & ~level.has(Side.WHOLE)):
        reason = (
            f"{partly:,} long pairs were scored by their opening. Their whole text is embedded "
            "once the store's saved scorer is classic."
        )
        notes += (Fallback("score", reason),)
    parts = {"cosine": cosine, "magnitude": magnitude}
    return parts, [one + magnitude for one in alone], list(notes)


def _cosine(level: Level[Any], queries: Sequence[Query]) -> Scores:
    """The first term, for the weighted average of the query vectors."""
    shares = [query.weight if len(queries) > 1 else 1.0 for query in queries]
    mean = np.array(shares, np.float32) @ np.array([q.vector for q in queries], np.float32)
    return _COSINE * level.cosine(mean / max(float(np.linalg.norm(mean)), 1e-12))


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


scorer = Scorer(score=score, judge="none", packer="whole", reads_whole_pairs=True)
