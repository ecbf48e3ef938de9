"""Kernel ridge regression from example sentences to labels, over meaning and wording."""

import re
import tomllib
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from hashlib import sha256
from importlib.resources import files
from itertools import pairwise
from secrets import token_hex
from threading import Lock
from typing import Any
from zipfile import BadZipFile

import numpy as np

from recallscope.models.cache import model_cache
from recallscope.models.embedder import Embedder, Vectors
from recallscope.records.vectors import unit_length
from recallscope.text.folding import fold
from recallscope.text.scripts import BY_CHARACTER

_VERSION = 2  # of the fit, which is cached
_BIAS, _SHARPNESS = 0.1, 2.0
# The embedding's share of the kernel, and the ridge to use with it. The share with the lowest
# leave-one-out error is chosen, so a weak embedder falls back on wording alone.
_RIDGES = {0.0: 0.3, 0.85: 0.05}
_TOKEN = re.compile(rf"[{BY_CHARACTER}]|[^\W\d]+|\d+|\?")
_fitted: dict[tuple[str, str, int], "Classifier"] = {}
_fitting = Lock()


class Classifier:
    """Gives each label a score of about 1 where it fits a text, and about 0 where it does not."""

    def __init__(self, labels: Sequence[str], fit: Mapping[str, Any]) -> None:
        self.labels, self._fit = tuple(labels), dict(fit)
        self._columns = {gram: at for at, gram in enumerate(str(fit["grams"]).split("\n"))}

    def scores(self, texts: Sequence[str], vectors: Vectors) -> list[dict[str, float]]:
        """For each text, with its vector as a query, the score of each label."""
        fit = self._fit
        rows = (
            _rbf_kernel(unit_length(vectors - fit["centre"]), fit["meanings"]) @ fit["by_example"]
        )
        for row, text in zip(rows, texts, strict=True):
            known = sorted(self._columns[gram] for gram in _grams(text) if gram in self._columns)
            row += unit_length(fit["rarity"][known]) @ fit["by_gram"][known] + fit["bias"]
        return [dict(zip(self.labels, row, strict=True)) for row in rows.round(4).tolist()]


@cache
def examples(name: str) -> dict[str, list[str]]:
    """The sentences of a file in `examples/`, by label."""
    text = (files(__package__) / "examples" / f"{name}.toml").read_text(encoding="utf-8")
    return {label: lines.strip().split("\n") for label, lines in tomllib.loads(text).items()}


def classifier(name: str, embedder: Embedder) -> Classifier:
    """The classifier for a file in `examples/`."""
    with _fitting:
        if (key := (name, embedder.name, embedder.dimension)) not in _fitted:
            _fitted[key] = Classifier(list(examples(name)), _cached_fit(examples(name), embedder))
        return _fitted[key]


def fit(labelled: Mapping[str, Sequence[str]], embedder: Embedder) -> dict[str, Any]:
    """The arrays of a classifier."""
    from scipy.sparse import csr_array

    texts = list(dict.fromkeys(text for some in labelled.values() for text in some))
    members = [set(some) for some in labelled.values()]
    targets = np.array([[text in some for some in members] for text in texts], np.float32)
    vectors = embedder.queries(texts)
    centre = vectors.mean(axis=0)
    meanings = unit_length(vectors - centre)

    counts = Counter(gram for text in texts for gram in _grams(text))
    columns = {gram: at for at, gram in enumerate(sorted(counts))}
    rarity = np.log([len(texts) / counts[gram] for gram in columns], dtype=np.float32)
    held = [sorted(columns[gram] for gram in _grams(text)) for text in texts]
    starts = np.cumsum([0, *map(len, held)])
    values = np.concatenate([unit_length(rarity[row]) for row in held])
    wordings = csr_array((values, np.concatenate(held), starts))

    by_meaning, by_wording = _rbf_kernel(meanings, meanings), (wordings @ wordings.T).toarray()
    fits = {
        share: _solve(share * by_meaning + (1 - share) * by_wording, ridge, targets)
        for share, ridge in _RIDGES.items()
    }
    share = min(fits, key=lambda share: fits[share][1])
    weights = fits[share][0]
    return {
        "centre": centre,
        "meanings": meanings,
        "by_example": share * weights,
        "grams": np.array("\n".join(columns)),
        "rarity": rarity,
        "by_gram": (1 - share) * (wordings.T @ weights),
        "bias": _BIAS * weights.sum(axis=0),
    }


def _cached_fit(labelled: Mapping[str, Sequence[str]], embedder: Embedder) -> Mapping[str, Any]:
    """Kept beside the downloaded models, since fitting would add seconds to every start."""
    probe = embedder.queries(["Which embedder is this?"]).round(2)[0, :16].tolist()
    key = repr((_VERSION, embedder.name, embedder.dimension, probe, labelled))
    file = model_cache() / f"classifier-{sha256(key.encode()).hexdigest()[:16]}.npz"
    with suppress(OSError, ValueError, EOFError, BadZipFile), np.load(file) as kept:
        return dict(kept)
    arrays = fit(labelled, embedder)
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        np.savez(draft := file.with_suffix(f".{token_hex(4)}.npz"), **arrays)
        draft.replace(file)
    return arrays


def _grams(text: str) -> set[str]:
    """Words and pairs of words. Stop words are kept, since they say the most about intent."""
    plain = fold(text).replace("'", "")
    tokens = ["0" if token.isdigit() else token for token in _TOKEN.findall(plain)]
    return {*tokens, *map(" ".join, pairwise(["^", *tokens]))}


def _rbf_kernel(some: Vectors, others: Vectors) -> Vectors:
    return np.asarray(np.exp(_SHARPNESS * (some @ others.T - 1)))


def _solve(kernel: Vectors, ridge: float, targets: Vectors) -> tuple[Vectors, float]:
    """The weights, and the error on each example when it is left out."""
    inverse = np.linalg.inv(kernel + _BIAS + ridge * np.eye(len(kernel), dtype=np.float32))
    weights = inverse @ targets
    return weights.astype(np.float32), float(np.mean((weights / np.diag(inverse)[:, None]) ** 2))
