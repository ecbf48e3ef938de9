"""Change points, and how often shuffled history gives one as strong."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Hits = NDArray[np.bool_]  # for each text, whether it shows what is looked for
_LOWEST_RATE = 0.06  # a rarer phrase is no habit, however sure its rise
_ODDS_RATIO = 3
_TAIL_EVENTS = 10
_ABSENT = 0.2  # the prior chance that a habit had no use at all before its onset
_NEAR = 9  # texts
_FLOOR = 1e-9
_LEAST_SIDE, _LEAST_HITS, _LEAST_RATE, _SHORT_ALARM = 5, 4, 0.3, 0.025


@dataclass(frozen=True, kw_only=True)
class Limits:
    """The least evidence for a rise: texts before it, texts since, and uses since."""

    before: int
    since: int
    uses: int
    span: int  # texts from first use to last, for words that could be a passing subject


def likelihood_ratio(
    hits_before: Ints | int, before: Ints | int, hits: Ints | int, size: int
) -> Floats:
    """The log likelihood ratio of two rates, split after `before` texts, against one."""

    def fit(k: Ints | int, n: Ints | int) -> Floats:
        return _xlogx(k) + _xlogx(np.subtract(n, k)) - _xlogx(n)

    since = fit(np.subtract(hits, hits_before), np.subtract(size, before))
    return fit(hits_before, before) + since - fit(hits, size)


class Rises:
    """The strongest rise of many phrases at once, in the true order or in another."""

    def __init__(self, gram: Ints, text: Ints, grams: int, size: int, limits: Limits) -> None:
        self._gram, self._text, self._size, self._limits = gram, text, size, limits
        counts = np.bincount(gram, minlength=grams)
        self._grams = grams
        self._earlier = np.arange(len(gram)) - (np.cumsum(counts) - counts)[gram]
        self._later = counts[gram] - self._earlier

    def strongest(self, order: Ints) -> tuple[Floats, Ints]:
        """For each gram its ratio (0 if it never rises) and split, with text i at `order[i]`."""
        size, limits = self._size, self._limits
        # The best split of a rise is always just before a use.
        split = np.sort(self._gram * size + order[self._text]) - self._gram * size
        earlier, later, since = self._earlier, self._later, size - split
        rising = np.flatnonzero(
            (later * (split - earlier) >= _ODDS_RATIO * earlier * (since - later))
            & (later * split > earlier * since)
            & (later >= np.maximum(limits.uses, _LOWEST_RATE * since))
            & (split >= limits.before)
            & (since >= limits.since)
        )
        gram, split, earlier = self._gram[rising], split[rising], earlier[rising]
        ratio = likelihood_ratio(earlier, split, earlier + later[rising], size)
        ratios, splits = np.zeros(self._grams), np.zeros(self._grams, np.int64)
        np.maximum.at(ratios, gram, ratio)
        best = ratio == ratios[gram]
        splits[gram[best]] = split[best]
        return ratios, splits


def shuffles(
    size: int, count: int, *, longest_block: int, groups: Ints | None = None
) -> Iterator[Ints]:
    """Orders that keep each of the `groups` together, or else short runs of texts."""
    generator = np.random.default_rng(size)
    block = int(np.clip(size // 50, 1, longest_block))
    for _ in range(count):
        runs = (np.arange(size) + generator.integers(block)) // block
        blocks = runs if groups is None else groups - groups[0]
        moved = np.argsort(generator.permutation(blocks[-1] + 1)[blocks], kind="stable")
        yield np.argsort(moved)


def chance(score: float, shuffled: Floats) -> float:
    """The share of shuffles whose best score reaches `score`; past the last few, a fitted tail."""
    reached = int(np.count_nonzero(shuffled >= score - 1e-6))
    top = np.sort(shuffled)[-_TAIL_EVENTS - 1 :]
    if reached >= _TAIL_EVENTS:
        return (reached + 1) / (len(shuffled) + 1)
    scale = max(float(np.mean(top[1:] - top[0])), 1.0)
    tail = (_TAIL_EVENTS + 1) / (len(shuffled) + 1) * np.exp((top[0] - score) / scale)
    return max(float(tail), reached / len(shuffled), _FLOOR)


@dataclass(frozen=True)
class Change:
    """A share or a mean on each side of text `onset`, and how often shuffles change as much."""

    onset: int
    before: float | None  # None if it was there from the first text
    since: float
    chance: float | None  # None if a rule found it


def lasting_rise(hits: Hits, groups: Sequence[Hashable]) -> Change | None:
    """The rise in one short series, if it has one. Hits of one group are shuffled together."""
    size, total = len(hits), int(hits.sum())
    splits = np.arange(_LEAST_SIDE, size - _LEAST_SIDE + 1)
    if total < _LEAST_HITS or not len(splits):
        return None

    def ratios(series: Hits) -> Floats:
        earlier = np.cumsum(series, dtype=np.int64)[splits - 1]
        is_rise = earlier * size < total * splits
        return np.where(is_rise, likelihood_ratio(earlier, splits, total, size), 0)

    numbers = {group: at for at, group in enumerate(dict.fromkeys(groups))}
    group, generator = np.array([numbers[one] for one in groups]), np.random.default_rng(size)
    orders = (generator.permutation(len(numbers))[group].argsort(kind="stable") for _ in range(400))
    observed = ratios(hits)
    odds = chance(observed.max(), np.array([ratios(hits[order]).max() for order in orders]))
    split = int(splits[observed.argmax()])
    before, since = float(hits[:split].mean()), float(hits[split:].mean())
    is_large = since >= max(2 * before, _LEAST_RATE)
    if odds > _SHORT_ALARM or not (is_large and lasts(hits[split:], before)):
        return None
    return Change(onset=first_hit(hits, split), before=before, since=since, chance=odds)


def first_hit(hits: Hits, start: int) -> int:
    """The first text from `start` on that shows it."""
    return start + int(hits[start:].argmax())


def lasts(hits: Hits, before: float) -> bool:
    """Whether a rise is still there in the later half of the time since."""
    return bool(hits[len(hits) // 2 :].mean() > before + (hits.mean() - before) / 3)


def onset(hits: Hits) -> int:
    """Where a rise most likely began. A rare habit starts before its first use."""
    size, total = len(hits), int(hits.sum())
    split = np.arange(1, size)
    earlier: Ints = np.cumsum(hits.astype(np.int64))[:-1]
    factorials = np.concatenate([[0.0], np.cumsum(np.log(np.arange(1, size + 2)))])

    def evidence(k: Ints, n: Ints) -> Floats:
        value: Floats = factorials[k] + factorials[n - k] - factorials[n + 1]
        return value

    # A uniform prior on each rate, with extra weight on an earlier rate of zero.
    before = np.logaddexp(evidence(earlier, split), np.where(earlier, -np.inf, np.log(_ABSENT)))
    weights = before + evidence(total - earlier, size - split)
    weights[(total - earlier) * split <= earlier * (size - split)] = weights.min()
    mass = np.cumsum(np.exp(weights - weights.max()))
    mass /= mass[-1]
    padded = np.pad(mass, (_NEAR + 1, _NEAR), constant_values=(0, 1))
    near = padded[2 * _NEAR + 1 :] - padded[: -2 * _NEAR - 1]
    # Of the splits likeliest to be within `_NEAR` of the truth, take the closest to the median.
    good = np.flatnonzero(near >= near.max() - 0.02)
    return int(split[good[np.argmin(np.abs(good - np.searchsorted(mass, 0.5)))]])


def _xlogx(x: Ints | int) -> Floats:
    return np.asarray(x * np.log(np.maximum(x, 1)), np.float64)
