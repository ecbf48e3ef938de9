"""Ordering live turns by arrival, whatever the clock said, and imports by date among them."""

from bisect import bisect_right

import numpy as np
from numpy.typing import NDArray

Times = NDArray[np.float64]


def effective_times(times: Times, said_here: NDArray[np.bool_]) -> Times:
    """Times in order of arrival, with those `said_here` never earlier than any before them.

    A turn that is dated too late is pulled back first, or it would drag all later turns with it.
    """
    times, own = times.copy(), times[said_here]
    if (own[1:] < own[:-1]).any():
        trusted = np.where(_longest_rising_run(own), own, np.inf)
        next_trusted = np.minimum.accumulate(trusted[::-1])[::-1]
        times[said_here] = np.minimum(own, next_trusted)
    return np.where(said_here, np.maximum.accumulate(times), times)


def _longest_rising_run(times: Times) -> NDArray[np.bool_]:
    """A mask of a longest non-decreasing subsequence: the most dates that can all be right."""
    tails: list[float] = []
    lengths = []
    for time in times.tolist():
        lengths.append(length := bisect_right(tails, time))
        tails[length : length + 1] = [time]
    mask, wanted = np.zeros(len(times), np.bool_), len(tails) - 1
    for at in reversed(range(len(times))):
        if lengths[at] == wanted:
            mask[at], wanted = True, wanted - 1
    return mask
