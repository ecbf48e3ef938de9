"""Scores sentences on traits, by kernel ridge regression on the vectors of examples."""

from collections.abc import Callable, Sequence

import numpy as np

from recallscope.audit.drift.tone import traits as known
from recallscope.models.embedder import Vectors
from recallscope.records.traits import Trait
from recallscope.records.vectors import unit_length

_RIDGE = 0.3
_SHARE = 0.4  # of what a trait's own examples score, each with itself left out
_FLOOR = 0.12


class ToneModel:
    """A score of 1 or more means that the sentence shows the trait."""

    def __init__(self, traits: Sequence[Trait], embed: Callable[[Sequence[str]], Vectors]) -> None:
        built_in = {trait.id: trait.examples for trait in known.built_in()}
        plain, boilerplate = known.ordinary(), known.ordinary_personas()
        usual = [*plain, *(line for lines in built_in.values() for line in lines)]
        every = [*usual, *boilerplate, *(line for trait in traits for line in trait.examples)]
        rows = {line: row for row, line in enumerate(dict.fromkeys(every))}
        vectors = embed(list(rows))
        self._centre = vectors[: len(plain)].mean(axis=0)
        self._examples = self._centred(vectors)
        self._weights = np.zeros((len(rows), len(traits)), np.float32)
        kernel = self._kernel(vectors)
        for column, trait in enumerate(traits):
            # The built-in traits are told from each other. A user's may well overlap with one.
            rivals = usual if trait.id in built_in else [*plain, *boilerplate]
            lines = list(dict.fromkeys([*rivals, *trait.examples]))
            chosen = [rows[line] for line in lines]
            labels = np.isin(lines, trait.examples)
            self._weights[chosen, column] = _fit(
                kernel[np.ix_(chosen, chosen)], labels, np.isin(lines, plain) & ~labels
            )

    def scores(self, vectors: Vectors) -> Vectors:
        """A row for each sentence, and a column for each trait."""
        return self._kernel(vectors) @ self._weights

    def _centred(self, vectors: Vectors) -> Vectors:
        return unit_length(vectors - self._centre)

    def _kernel(self, vectors: Vectors) -> Vectors:
        """Squared, so that one close example counts for more than many distant ones."""
        likeness: Vectors = np.maximum(self._centred(vectors) @ self._examples.T, 0) ** 2
        return likeness


def _fit(kernel: Vectors, labels: np.ndarray, is_plain: np.ndarray) -> Vectors:
    """The weights, scaled so that the threshold lies at 1."""
    inverse = np.linalg.inv(kernel + _RIDGE * np.eye(len(kernel)))
    weights = inverse @ labels
    left_out = labels - weights / np.diag(inverse)
    threshold = max(_SHARE * left_out[labels].mean(), np.sort(left_out[is_plain])[-2], _FLOOR)
    return np.asarray(weights / threshold, np.float32)
