"""Matching forgotten pairs to a file's pairs by time and position, since their text is gone."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, time
from itertools import pairwise
from typing import NamedTuple

from recallscope.records.memory import instant


class Moment(NamedTuple):
    """A pair's time, to the second. It is `exact` if it has a time of day, and not only a date."""

    second: int | None = None
    exact: bool = False

    @classmethod
    def of(cls, when: datetime | None) -> "Moment":
        return cls(int(instant(when)), when.time() != time()) if when else cls()


class Slot(NamedTuple):
    """A stored pair of the conversation."""

    id: str
    moment: Moment
    by_place: bool  # it was forgotten, and an import must keep it out


def find_places(
    slots: Sequence[Slot], anchors: dict[int, int], moments: Sequence[Moment]
) -> dict[int, str | None]:
    """Map positions in the file to ids of forgotten pairs, or to None where the match is unsure.

    `anchors` maps the slots that were recognised by their text to their positions in the file, and
    `moments` has the time at each position.
    """
    found: dict[int, str | None] = {}
    taken = set(anchors.values())
    at_second: dict[int | None, list[int]] = defaultdict(list)
    for at, moment in enumerate(moments):
        at_second[moment.second].append(at)
    # First, match each forgotten pair whose time is unique in the file.
    anchors = dict(anchors)
    for number, slot in enumerate(slots):
        same = at_second[slot.moment.second]
        is_alone = slot.moment.exact and len(same) == 1 and same[0] not in taken
        if slot.by_place and number not in anchors and is_alone:
            found[same[0]], anchors[number] = slot.id, same[0]
            taken.add(same[0])

    # Then match the rest by their order in the gaps between the matched pairs.
    known = sorted(anchors.items())
    step = -1 if known and known[0][1] > known[-1][1] else 1  # the file may be the other way round
    anchored = range(min(taken, default=0), max(taken, default=0))
    first, last = (-1, len(moments)) if step == 1 else (len(moments), -1)
    for (before, start), (after, end) in pairwise([(-1, first), *known, (len(slots), last)]):
        gap = slots[before + 1 : after]
        for second in {slot.moment.second for slot in gap if slot.by_place}:
            own = [slot for slot in gap if slot.moment.second == second]
            free = [at for at in at_second[second][::step] if at not in taken]
            rows = [at for at in free if start * step < at * step < end * step]
            # A later import adds to the end of a conversation, wherever the file had the pair.
            rows = rows or [at for at in free if after == len(slots) or at in anchored]
            if after == len(slots):
                is_run = not rows or abs(rows[-1] - rows[0]) < len(rows)
                rows = rows[: len(own)] if is_run or not own[0].moment.exact else rows
            elif before < 0:
                rows = rows[-len(own) :]
            if len(rows) == len(own) or (len(rows) < len(own) and all(s.by_place for s in own)):
                found |= {at: s.id for at, s in zip(rows, own, strict=False) if s.by_place}
            else:
                found |= dict.fromkeys(rows)
            taken.update(rows)
    return found
