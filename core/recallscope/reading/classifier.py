"""Kernel ridge regression from example sentences to labels, over meaning and wording."""

import re
import tomllib
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from hashlib import sha256
from importlib.resources import files
from itertools import pairwise
from threading import Lock

import numpy as np

from recallscope.models.cache import model_cache
from recallscope.models.embedder import Embedder, SentenceEmbedder, Vectors
from recallscope.text.folding import fold
from recallscope.text.scripts import BY_CHARACTER

_RIDGE = 0.2
# The share of the kernel that is meaning. The one that predicts the examples best is used, so an
# embedder that knows little of language does no harm.
_MEANING_SHARES = (0.0, 0.5, 0.75)
_TOKEN = re.compile(rf"[{BY_CHARACTER}]|[^\W\d]+|\d+|\?")
_fitted: dict[tuple[str, str, int], "Classifier"] = {}
_fitting = Lock()


class Classifier:
    """Gives each label a score of about 1 where it fits a text, and about 0 where it does not."""

    def __init__(self, examples: Mapping[str, Sequence[str]], embedder: Embedder) -> None:
        texts = list(dict.fromkeys(text for some in examples.values() for text in some))
        self.labels = tuple(examples)
        vectors = _example_vectors(embedder, texts)
        self._centre = vectors.mean(axis=0)
        self._meanings = _unit(vectors - self._centre)
        counts = Counter(gram for text in texts for gram in _grams(text))
        self._columns = {gram: at for at, gram in enumerate(sorted(counts))}
        self._rarity = np.log([len(texts) / counts[gram] for gram in self._columns])
        self._wordings = self._wording(texts)
        wanted = np.array([[text in some for some in examples.values()] for text in texts], float)
        kernels = self._kernels(texts, vectors)
        fits = {share: _fit(_mixed(kernels, share), wanted) for share in _MEANING_SHARES}
        self._share = min(fits, key=lambda share: fits[share][1])
        self._weights = fits[self._share][0]

    def scores(self, texts: Sequence[str], vectors: Vectors) -> list[dict[str, float]]:
        """For each text, with its vector as a query, the score of each label."""
        rows = _mixed(self._kernels(texts, vectors), self._share) @ self._weights
        return [dict(zip(self.labels, row, strict=True)) for row in rows.tolist()]

    def _kernels(self, texts: Sequence[str], vectors: Vectors) -> tuple[Vectors, Vectors]:
        meaning = _unit(vectors - self._centre) @ self._meanings.T
        return meaning, self._wording(texts) @ self._wordings.T

    def _wording(self, texts: Sequence[str]) -> Vectors:
        rows = np.zeros((len(texts), len(self._columns)), np.float32)
        for row, text in zip(rows, texts, strict=True):
            known = [self._columns[gram] for gram in _grams(text) if gram in self._columns]
            row[known] = self._rarity[known]
        return _unit(rows)


def classifier(name: str, embedder: Embedder) -> Classifier:
    """The classifier for a file in `examples/`, fitted once in each process."""
    with _fitting:
        if (key := (name, embedder.name, embedder.dimension)) not in _fitted:
            file = files(__package__) / "examples" / f"{name}.toml"
            table = tomllib.loads(file.read_text(encoding="utf-8"))
            examples = {label: lines.strip().split("\n") for label, lines in table.items()}
            _fitted[key] = Classifier(examples, embedder)
        return _fitted[key]


def _grams(text: str) -> set[str]:
    """Words and pairs of words. Grammar tells the most about intent, so none is left out."""
    tokens = ["0" if token.isdigit() else token for token in _TOKEN.findall(fold(text))]
    return {*tokens, *map(" ".join, pairwise(["^", *tokens]))}


def _mixed(kernels: tuple[Vectors, Vectors], share: float) -> Vectors:
    return np.asarray(share * kernels[0] + (1 - share) * kernels[1] + 0.1)


def _fit(kernel: Vectors, wanted: np.ndarray) -> tuple[Vectors, float]:
    """The weights, and the error on each example when it is left out."""
    inverse = np.linalg.inv(kernel + _RIDGE * np.eye(len(kernel)))
    weights = inverse @ wanted
    return weights, float(np.mean((weights / np.diag(inverse)[:, None]) ** 2))


def _example_vectors(embedder: Embedder, texts: list[str]) -> Vectors:
    """Kept beside a downloaded model, since they would add seconds to every start."""
    if not isinstance(embedder, SentenceEmbedder):
        return embedder.queries(texts)
    digest = sha256(repr((embedder.name, embedder.dimension, texts)).encode()).hexdigest()[:16]
    file = model_cache() / f"examples-{digest}.npy"
    with suppress(OSError, ValueError, EOFError):  # absent, or cut short by a crash
        return np.asarray(np.load(file))
    vectors = embedder.queries(texts)
    with suppress(OSError):
        np.save(file, vectors)
    return vectors


def _unit(rows: Vectors) -> Vectors:
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9))
