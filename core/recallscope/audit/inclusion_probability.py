"""The exact chance of being among the first N of a softmax draw without replacement.

Such a draw orders the candidates by their logit plus Gumbel noise. A candidate is among the N when
fewer than N others land above it, so its chance is one integral over where it lands.
"""

import numpy as np

from recallscope.recall.select import Floats

_CERTAIN = 20.0  # a lead of this many logits is lost twice in a billion draws
_STEP = 0.5  # the integrand is so smooth that the trapezoid rule is then good to four places
_FOLLOWED_PER_DRAW = 30


def among_first(logits: Floats, n: int, wanted: int) -> Floats:
    """For the first `wanted` candidates, the chance of being drawn in `n` draws.

    The candidates after those must be in falling order.
    """
    if n <= 0 or n >= len(logits):
        return np.full(wanted, float(n > 0))
    first_out, last_in = np.partition(logits, (-n - 1, -n))[[-n - 1, -n]]
    if last_in - first_out > _CERTAIN:
        return np.asarray(logits[:wanted] >= last_in, np.float64)
    # Only the contest for the last place is in doubt, so one short grid serves any temperature.
    logits = np.clip(logits - last_in, -3 * _CERTAIN, _CERTAIN)
    landing = np.arange(first_out - last_in - 4, _CERTAIN + 12, _STEP)
    followed = max(wanted, _FOLLOWED_PER_DRAW * n)
    rate = np.exp(logits[:followed, None] - landing)
    below = np.exp(-rate)
    # The tail of a whole store is many long shots, whose number above a point is Poisson.
    tail = _poisson(np.exp(logits[followed:]).sum() * np.exp(-landing), n)
    earlier = _counts_above(below, tail)
    later = _counts_above(below[::-1], _poisson(np.zeros_like(landing), n))[::-1]
    room = np.einsum("kng,kng->kg", earlier, later.cumsum(axis=1)[:, ::-1])
    chances: Floats = np.clip((rate * below * room).sum(axis=1) * _STEP, 0, 1)
    return chances[:wanted]


def _poisson(mean: Floats, n: int) -> Floats:
    """[j, g]: the chance of exactly j, for each j below `n`."""
    return np.cumprod([np.exp(-mean), *(mean / j for j in range(1, n))], axis=0)


def _counts_above(below: Floats, start: Floats) -> Floats:
    """[k, j, g]: the chance that exactly j of the candidates before k land above grid point g."""
    counts = np.empty((len(below), *start.shape))
    counts[0] = start
    above = 1 - below
    for k in range(1, len(below)):
        np.multiply(counts[k - 1], below[k - 1], out=counts[k])
        counts[k, 1:] += counts[k - 1, :-1] * above[k - 1]
    return counts
