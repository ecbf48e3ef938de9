"""Limiting a recall to some conversations, or to a period."""

from collections.abc import Sequence
from datetime import date, datetime
from typing import Any

import numpy as np

from recallscope.errors import InputError, NotFoundError
from recallscope.recall.arrays import Mask
from recallscope.records.memory import Conversation, instant
from recallscope.store.level import Level
from recallscope.store.snapshot import Snapshot


def out_of_scope(
    snapshot: Snapshot, conversations: Sequence[str] | None, since: date | None, until: date | None
) -> list[str]:
    """Ids of the pairs that are out of scope, and of the summaries above any of those."""
    pairs = snapshot.pairs
    inside = _after(pairs, since, sign=1) & _after(pairs, until, sign=-1)
    if conversations is not None:
        chosen = np.zeros(pairs.size, np.bool_)
        for id in conversations:
            if snapshot.note(Conversation, id) is None:
                raise NotFoundError(f"No conversation has the id {id!r:.60}.")
            chosen[pairs.rows(conversation=id)] = True
        inside &= chosen
    ids = [pair.id for pair in pairs.take(np.flatnonzero(pairs.live & ~inside))]
    within = {pair.id for pair in pairs.take(np.flatnonzero(pairs.live & inside))}
    for level in (snapshot.summaries, snapshot.megasummaries):
        ids += [one.id for one in level.items() if not within.issuperset(one.sources)]
        within = {one.id for one in level.items() if within.issuperset(one.sources)}
    return ids


def _after(pairs: Level[Any], bound: date | None, *, sign: int) -> Mask:
    """The pairs at or after a bound; with a `sign` of -1, at or before it."""
    if bound is None:
        return np.ones(pairs.size, np.bool_)
    if not isinstance(bound, date):
        raise InputError(f"since and until must be dates or datetimes, not {bound!r:.40}.")
    if isinstance(bound, datetime):
        gaps = pairs.time - instant(bound if bound.tzinfo else bound.astimezone())
    else:
        gaps = pairs.day.astype(np.float64) - bound.toordinal()
    return np.asarray((pairs.day > 0) & (sign * gaps >= 0))
