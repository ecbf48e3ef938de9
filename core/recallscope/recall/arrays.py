"""Small operations on arrays that line up with a level's rows."""

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.float32]
Mask = NDArray[np.bool_]
Rows = NDArray[np.intp]


def best_rows(scores: Scores, allowed: Mask, count: int) -> Rows:
    """The best `count` of the allowed rows, best first; of equals, the newest first."""
    if len(scores) > count > 0:
        masked = np.where(allowed, scores, -np.inf)
        allowed = allowed & (masked >= np.partition(masked, -count)[-count])
    rows = np.flatnonzero(allowed)[::-1]
    return rows[np.argsort(-scores[rows], kind="stable")[:count]]


def spread(values: Scores, among: Mask) -> tuple[float, float]:
    """The mean and the standard deviation of those `among`."""
    sample = values if among.all() else values[among]
    return (float(sample.mean()), float(sample.std())) if len(sample) else (0.0, 0.0)


def standard(values: Scores, mean: float, deviation: float) -> Scores:
    """How many standard deviations each value lies above the mean."""
    if deviation < 1e-6:
        return np.zeros_like(values)
    scores: Scores = (values - np.float32(mean)) / np.float32(deviation)
    return scores
