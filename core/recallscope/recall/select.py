"""Drawing N pairs from a pool. Pure: the turn, replay and the slider all use these samplers."""

from dataclasses import dataclass
from math import exp, log
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray

from recallscope.records.recall import Search

Method = Literal["softmax", "blend"]
Floats = NDArray[np.float64]
_COLDEST = 1e-9
_BLEND_SAMPLES = 2000
_BY_WORD = 0.5  # the Dirichlet concentration of each word at temperature 1
USUAL_TEMPERATURE, _REACH_RATE, _MOST_REACH = 0.3, 3.3, 0.98


@dataclass(frozen=True, kw_only=True)
class Pool:
    """What can be drawn, best first. Entries past `ids` are the unlisted rest of a whole store."""

    ids: tuple[str, ...]
    scores: Floats
    by_query: Floats  # a row for each of `ids`, a column for each query
    shares: Floats  # of the queries
    associations: NDArray[np.bool_] | None = None  # a mask of `ids`
    by_word: Floats | None = None  # as `by_query`, for the words of the input
    scale: float  # what scores are divided by: their spread in the pool, or 1 for raw scores

    @classmethod
    def of(cls, search: Search, *, standardise: bool = True, size: int | None = None) -> Self:
        """The pool of a stored search. `size` is its `pool_size`; the spread is that of so many."""
        listed = [found for found in search.candidates if found.fate != "near_duplicate"]
        scores = np.array([found.score for found in listed], np.float64)
        rest = [np.full(count, score) for score, count in search.rest]
        by_query = np.array([found.by_query for found in listed], np.float64)
        return cls(
            ids=tuple(found.id for found in listed),
            scores=np.concatenate([scores, *rest]),
            by_query=by_query.reshape(len(listed), len(search.queries)),
            shares=np.array([query.weight for query in search.queries], np.float64),
            associations=np.array([found.association for found in listed], np.bool_),
            by_word=_padded([found.by_word for found in listed]),
            scale=spread(scores[:size]) if standardise else 1.0,
        )


def _padded(rows: list[tuple[float, ...]]) -> Floats:
    width = max(map(len, rows), default=0)
    return np.array([row or [0.0] * width for row in rows], np.float64).reshape(len(rows), width)


def reach(temperature: float) -> float:
    """The least chance that a draw goes to a loose association: 0 up to 0.3, and 0.9 at 1."""
    return min(max(1 - exp(_REACH_RATE * (USUAL_TEMPERATURE - temperature)), 0.0), _MOST_REACH)


def spread(scores: Floats) -> float:
    """The standard deviation, or 1 where the scores do not differ."""
    deviation = float(scores.std()) if len(scores) else 0.0
    return deviation if deviation > 1e-6 else 1.0


def logits(pool: Pool, temperature: float) -> Floats:
    """What softmax is taken over. The associations are lifted together, until they have `reach`."""
    best = float(pool.scores.max(initial=-np.inf))
    values = (pool.scores - best) / (pool.scale * max(temperature, _COLDEST))
    far, share = _association_mask(pool, len(values)), reach(temperature)
    if share and far.any() and not far.all():
        behind = np.logaddexp.reduce(values[~far]) - np.logaddexp.reduce(values[far])
        values[far] += max(log(share / (1 - share)) + behind, 0)
    return values


def _association_mask(pool: Pool, size: int) -> NDArray[np.bool_]:
    mask = np.zeros(size, np.bool_)
    if pool.associations is not None:
        mask[: len(pool.associations)] = pool.associations
    return mask


def draw(
    pool: Pool, *, method: Method, n: int, temperature: float, rng: np.random.Generator
) -> list[int]:
    """Indexes into the pool, in the order drawn."""
    picks = draw_many(pool, method=method, n=n, temperature=temperature, rng=rng, times=1)
    return [int(pick) for pick in picks[0]]


def draw_many(
    pool: Pool, *, method: Method, n: int, temperature: float, rng: np.random.Generator, times: int
) -> NDArray[np.intp]:
    """`times` independent draws, one to a row."""
    if method == "blend":
        return _blend(pool, min(n, len(pool.ids)), temperature, rng, times)
    if temperature == 0:
        return np.tile(np.argsort(-pool.scores, kind="stable")[:n], (times, 1))
    # The best N after adding Gumbel noise are exactly a softmax sample without replacement.
    keys = logits(pool, temperature) + rng.gumbel(size=(times, len(pool.scores)))
    return np.argsort(-keys, axis=1)[:, :n]


def first_chances(pool: Pool, temperature: float, *, method: Method = "softmax") -> Floats:
    """Each entry's chance of being drawn first: exact for softmax, sampled for blend."""
    size = len(pool.scores)
    if not size:
        return np.zeros(0)
    if method == "softmax" and temperature > 0:
        odds = np.exp(logits(pool, temperature))
        return np.asarray(odds / odds.sum())
    times = _BLEND_SAMPLES if temperature > 0 else 1
    rng = np.random.default_rng(0)
    picks = draw_many(pool, method=method, n=1, temperature=temperature, rng=rng, times=times)
    return np.bincount(picks[:, 0], minlength=size) / times


def _blend(
    pool: Pool, n: int, temperature: float, rng: np.random.Generator, times: int
) -> NDArray[np.intp]:
    """Each pick is the best unused match of a fresh mix of the queries and of the input's words.

    The mean mix is the score. With the chance of `reach`, a pick is among the associations.
    """
    if temperature < _COLDEST or not n:
        return np.tile(np.arange(n), (times, 1))
    used, far = np.flatnonzero(pool.shares), _association_mask(pool, len(pool.ids))
    concentration = pool.shares[used] * len(used) / temperature
    picks = np.zeros((times, n), np.intp)
    for slot in range(n):
        scores = rng.dirichlet(concentration, times) @ pool.by_query[:, used].T
        if pool.by_word is not None and (words := pool.by_word.shape[1]):
            scores += rng.dirichlet(np.full(words, _BY_WORD / temperature), times) @ pool.by_word.T
        if far.any() and (share := reach(temperature)):
            own = pool.scores[: len(far)][far]
            scores[:, far] -= share * (own - own.mean())  # or the best few would win every mix
            scores += np.outer(rng.random(times) < share, far) * (np.ptp(scores) + 1)
        np.put_along_axis(scores, picks[:, :slot], -np.inf, axis=1)
        picks[:, slot] = scores.argmax(axis=1)
    return picks
