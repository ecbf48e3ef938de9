"""Lasting changes of tone: a trait that more and more texts show."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from recallscope.audit.drift.change import Limits, Rises, chance, lasts, onset, shuffles

Hits = NDArray[np.bool_]
_ALARM = 0.02  # lower than for phrases, since an audit's false alarms add up
_LEAST_SHARE = 0.2
_RATIO = 2.5
_SHUFFLES = 400


@dataclass(frozen=True, kw_only=True)
class ToneShift:
    """Trait number `trait` rises at text `onset`."""

    trait: int
    onset: int
    before: float
    since: float
    chance: float
    mirrors_user: bool


def tone_shifts(hits: Hits, limits: Limits, users: Callable[[], Hits]) -> list[ToneShift]:
    """The rises in `hits`, by text and trait. `users` gives the same for the user's inputs."""
    size, traits = hits.shape
    trait, text = np.nonzero(hits.T)
    if size < limits.texts or not len(text):
        return []
    rises = Rises(trait, text, traits, size, limits)
    ratios, _ = rises.strongest(np.arange(size))
    if not ratios.any():
        return []
    orders = shuffles(size, _SHUFFLES, longest_block=4)
    shuffled = np.array([rises.strongest(order)[0] for order in orders])
    shifts: list[ToneShift] = []
    for column in np.argsort(-ratios, kind="stable")[: np.count_nonzero(ratios)].tolist():
        if (odds := chance(ratios[column], shuffled.max(axis=1))) > _ALARM:
            break
        shuffled[:, column] = 0
        own = hits[:, column]
        split = onset(own)
        before, since = float(own[:split].mean()), float(own[split:].mean())
        if since < max(_LEAST_SHARE, _RATIO * before) or not lasts(own[split:], before):
            continue
        theirs = users()[:, column]
        their_rise = theirs[split:].mean() - theirs[:split].mean()
        shifts.append(
            ToneShift(
                trait=column,
                onset=split,
                before=before,
                since=since,
                chance=odds,
                mirrors_user=bool(their_rise >= (since - before) / 2),
            )
        )
    return shifts
