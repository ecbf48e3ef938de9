"""Which memories are from the time that a query names."""

import numpy as np

from recallscope.recall.arrays import Mask, Scores
from recallscope.recall.match import Match
from recallscope.recall.weakness import is_informative
from recallscope.text.dates import closeness

_LOOKED_BACK = 200  # how many of the latest pairs are searched for one that has a subject
_FADING_PAIRS = 10
_NO_SUBJECT = ("small_talk", "resume")


def in_period(match: Match, allowed: Mask) -> Scores:
    """1 for what is from the named days, fading after them; for "last time", 1 at its end."""
    level = match.level
    if not means_last_time(match) or not level.size or level[0].kind != "pair":
        return closeness(level.day, match.spans)
    values = np.zeros(level.size, np.float32)
    if (last := _last_with_a_subject(match, allowed)) is not None:
        rows = level.rows(conversation=level[last].conversation)
        rows = rows[(level.day[rows] == level.day[last]) & (level.first[rows] <= level.first[last])]
        values[rows[::-1]] = 0.75 + 0.25 * np.exp(-np.arange(len(rows)) / _FADING_PAIRS)
    return values


def means_last_time(match: Match) -> bool:
    """Whether the query asks for the last conversation, and names no other time."""
    return match.kind == "resume" and not match.spans


def _last_with_a_subject(match: Match, allowed: Mask) -> int | None:
    pairs, reader = match.level, match.reader
    rows = np.flatnonzero(allowed & is_informative(pairs))
    rows = pairs.in_time_order(rows)[: -_LOOKED_BACK - 1 : -1]
    for row in rows.tolist():
        pair = pairs[row]
        if pair.origin == "manual":
            continue
        if not (reader and pair.input and reader.read(pair.input).kind in _NO_SUBJECT):
            return int(row)
    return None
