"""Cosines on one scale for every embedder: 0 for unrelated texts, 1 for equal ones."""

from typing import Any

import numpy as np

from recallscope.models.embedder import Embedder, Vectors
from recallscope.store.level import Level

# Embedders differ in how alike they find unrelated texts; these show where each one's zero is.
UNRELATED_TEXTS = (
    "The invoice is due at the end of the quarter.",
    "Granite weathers slowly in a dry climate.",
    "Can you sort this list?\nYes, here it is.",
    "The referee stopped the match after an hour.",
    "Hello.\nHow can I help you today?",
)


def unrelated_cosine(embedder: Embedder, level: Level[Any], vector: Vectors) -> float:
    """A query's cosine to texts that have nothing to do with it."""
    probes = level.index("unrelated texts", lambda: np.vstack(embedder.passages(UNRELATED_TEXTS)))
    return min(float(np.median(probes @ vector)), 0.99)


def closeness(cosines: Vectors, zero: float) -> Vectors:
    """The cosines on that scale."""
    return np.clip((cosines - zero) / (1 - zero), 0, 1)
