"""Textbook BM25 (k1 = 1.2, b = 0.75) over stemmed words, as a baseline."""

from collections import Counter
from collections.abc import Iterable
from math import log

import numpy as np

from recallscope.text.words import words


class Bm25:
    """An index of some texts."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._documents = [Counter(words(text)) for text in texts]

    def ranking(self, query: str) -> list[int]:
        """The places of all the texts, best first."""
        documents = self._documents
        lengths = np.array([document.total() for document in documents])
        scores = np.zeros(len(documents))
        for term in set(words(query)):
            counts = np.array([document[term] for document in documents])
            holders = np.count_nonzero(counts)
            rarity = log(1 + (len(documents) - holders + 0.5) / (holders + 0.5))
            scores += rarity * counts / (counts + 1.2 * (0.25 + 0.75 * lengths / lengths.mean()))
        return np.argsort(-scores, kind="stable").tolist()
