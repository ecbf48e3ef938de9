"""Fits the estimate of tokens to the counts that a server has reported.

The estimate errs by one factor for English and code, and by quite another for other scripts, so
there is a factor for each.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from recallscope.text.tokens import other_tokens

Scale = tuple[float, float]  # for ASCII text, and for all other
Counted = tuple[int, int, int]  # the estimate of each, and the server's count of both
UNSCALED: Scale = (1.0, 1.0)
_CREDIBLE = (0.15, 2.5)  # outside this, a server has cut the prompt or counts something else
_PRIOR_TOKENS = 20
_SURE_TOKENS = 500  # in shorter prompts, a template's own words would pass for a higher factor


def fitted(samples: Iterable[Counted]) -> Scale:
    """Least squares, with a prior of no scaling for when there are few samples."""
    credible = [s for s in samples if _CREDIBLE[0] <= s[2] / max(s[0] + s[1], 1) <= _CREDIBLE[1]]
    if not credible:
        return UNSCALED
    prior = _PRIOR_TOKENS
    rows = np.array([*credible, (prior, 0, prior), (0, prior, prior)], np.float64)
    factors = np.linalg.lstsq(rows[:, :2], rows[:, 2], rcond=None)[0]
    highest = np.where(rows[:, :2].max(axis=0) >= _SURE_TOKENS, _CREDIBLE[1], 1)
    plain, other = factors.clip(_CREDIBLE[0], highest).round(3).tolist()
    return plain, other


def split_by_script(total: int, texts: Sequence[str]) -> tuple[int, int]:
    """Split an estimate of `total` tokens for `texts` into its ASCII part and the rest."""
    other = min(sum(map(other_tokens, texts)), total)
    return total - other, other


def factor(scale: Scale, parts: tuple[int, int]) -> float:
    """The overall factor for a text with these two parts."""
    if scale == UNSCALED or not any(parts):
        return 1.0
    return round((scale[0] * parts[0] + scale[1] * parts[1]) / sum(parts), 3)
