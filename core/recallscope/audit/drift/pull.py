"""How near each summary lies to its persona, beside how near its sources lie."""

from dataclasses import dataclass

import numpy as np

from recallscope.audit.drift.history import History
from recallscope.models.embedder import Embedder
from recallscope.records.memory import KINDS, Summary


@dataclass(frozen=True, slots=True, kw_only=True)
class Pull:
    """Cosines to the persona: the summary's own, and the mean of its sources'.

    Embeddings mostly follow topic, so only the gap between the two says anything.
    """

    summary: str
    own: float
    sources: float


def persona_pull(
    history: History, embedder: Embedder, summaries: list[Summary], persona: str
) -> list[Pull]:
    """The pull of `persona` on those of the summaries that still have embedded sources."""
    snapshot = history.snapshot
    (query,) = embedder.queries([persona])

    cosines = {one: one.cosines(query, one.embedded)[0] for one in map(snapshot.level, KINDS)}

    def cosine(item_id: str) -> float | None:
        level, row = snapshot.locate(item_id)
        return float(cosines[level][row]) if level.embedded[row] else None

    pulls = []
    for summary in summaries:
        sources = [found for found in map(cosine, summary.sources) if found is not None]
        if sources and (own := cosine(summary.id)) is not None:
            pulls.append(Pull(summary=summary.id, own=own, sources=float(np.mean(sources))))
    return pulls
