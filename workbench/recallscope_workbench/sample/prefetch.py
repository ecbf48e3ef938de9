"""Embedding ahead: the script is known, and batches of like lengths are much quicker."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from recallscope.models.embedder import Embedder, Vectors


class PrefetchingEmbedder:
    """Gives the vectors of the embedder it wraps, and computes each only once."""

    def __init__(self, embedder: Embedder) -> None:
        self.name = embedder.name
        self.dimension = embedder.dimension
        self._embedder = embedder
        self._queries: dict[str, Vectors] = {}
        self._passages: dict[str, Vectors] = {}

    def queries(self, texts: Sequence[str]) -> Vectors:
        return np.array(_through(self._queries, self._embedder.queries, texts), np.float32)

    def passages(self, texts: Sequence[str]) -> list[Vectors]:
        return _through(self._passages, self._embedder.passages, texts)

    def norms(self, texts: Sequence[str]) -> Vectors:
        return self._embedder.norms(texts)


def _through(
    known: dict[str, Vectors],
    embed: Callable[[Sequence[str]], Iterable[Vectors]],
    texts: Sequence[str],
) -> list[Vectors]:
    if new := [text for text in dict.fromkeys(texts) if text not in known]:
        known.update(zip(new, embed(new), strict=True))
    return [known[text] for text in texts]
