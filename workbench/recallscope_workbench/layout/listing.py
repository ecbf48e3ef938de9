"""The memories that match a search and its filters, in order, a page at a time."""

from dataclasses import dataclass
from datetime import date
from math import ceil
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from recallscope.records.memory import KINDS, Item, Kind, State, Summary
from recallscope.text.folding import fold_spacing, may_hold
from recallscope.view import KEPT, Level, Snapshot
from recallscope_workbench.wording import shorten

PAGE_SIZE = 100
Status = Literal["any", "live", "pinned", "edited", "never recalled", "pruned", "held back"]
Order = Literal["newest", "oldest", "most recalled"]
Mask = NDArray[np.bool_]


@dataclass(frozen=True, kw_only=True)
class Filter:
    """What to list. `text` is matched as forgetting matches it."""

    text: str = ""
    kind: Kind | None = None
    conversation: str | None = None
    status: Status = "any"
    days: tuple[date, ...] = ()  # the first and, if given, the last
    order: Order = "newest"
    any_order: bool = False  # of the words of `text`


class Listing:
    """The matches of one filter in one snapshot."""

    def __init__(self, snapshot: Snapshot, wanted: Filter) -> None:
        self._levels = [snapshot.level(kind) for kind in KINDS]
        found = [matching(snapshot, kind, wanted) for kind in KINDS]
        self.counts = {kind: len(rows) for kind, rows in zip(KINDS, found, strict=True)}
        # By level, the ordinal of each dated match's day.
        self.days = {
            kind: days[days > 0]
            for kind, level, rows in zip(KINDS, self._levels, found, strict=True)
            if (days := level.day[rows]).any()
        }
        self.pruned = int(np.count_nonzero(snapshot.pairs.state[found[0]] == State.PRUNED))
        self._kinds = np.repeat(np.arange(len(KINDS)), list(self.counts.values()))
        self._rows = np.concatenate(found)
        places = list(zip(self._levels, found, strict=True))
        times = np.concatenate([level.effective_time[rows] for level, rows in places])
        arrivals = np.concatenate([level.log_position[level.first[rows]] for level, rows in places])
        keys = [arrivals, times]
        if wanted.order == "most recalled":
            counts = [level.by_row(snapshot.retrievals)[rows] for level, rows in places]
            keys.append(np.concatenate(counts))
        order = np.lexsort(keys)
        self._order = order if wanted.order == "oldest" else order[::-1]

    def __len__(self) -> int:
        return len(self._rows)

    @property
    def pages(self) -> int:
        return max(ceil(len(self) / PAGE_SIZE), 1)

    def page(self, number: int) -> list[Item]:
        """The memories of a page; the first is 1."""
        chosen = self._order[(number - 1) * PAGE_SIZE : number * PAGE_SIZE]
        return [self._levels[self._kinds[index]][self._rows[index]] for index in chosen]


def listing(snapshot: Snapshot, wanted: Filter) -> Listing:
    """The listing, kept while the snapshot and the filter stay the same."""
    latest: dict[Filter, Listing] = snapshot.cached("listing", dict)
    found = latest.get(wanted)
    if found is None:
        latest.clear()
        found = latest[wanted] = Listing(snapshot, wanted)
    return found


def one_line(item: Item, search: str = "") -> str:
    """A memory for a table's cell; from a little before `search`, if that would be out of view."""
    sides = (item.title, item.text) if isinstance(item, Summary) else (item.input, item.reply)
    text = (": " if isinstance(item, Summary) else " → ").join(filter(None, sides))
    if (at := text.lower().find(search.lower())) >= 50:
        text = "…" + text[text.find(" ", at - 30, at) + 1 or at - 30 :]
    return shorten(text, 400)


def matching(snapshot: Snapshot, kind: Kind, wanted: Filter) -> NDArray[np.intp]:
    """The rows of one level that pass the filter, in order of arrival."""
    level = snapshot.level(kind)
    if wanted.kind not in (None, kind):
        return np.zeros(0, np.intp)
    rows = level.rows(*KEPT, conversation=wanted.conversation)
    rows = rows[_with_status(snapshot, level, wanted.status)[rows]]
    if wanted.days:
        first, last = wanted.days[0].toordinal(), wanted.days[-1].toordinal()
        rows = rows[(level.day[rows] >= first) & (level.day[rows] <= last)]
    whole = fold_spacing(wanted.text)
    needles = whole.split() if wanted.any_order else [whole]
    for needle in filter(None, needles):
        rows = rows[np.array([_holds(item.text, needle) for item in level.take(rows)], np.bool_)]
    return rows


def _holds(text: str, needle: str) -> bool:
    return may_hold(text, needle.partition(" ")[0]) and needle in fold_spacing(text)


def _with_status(snapshot: Snapshot, level: Level[Any], status: Status) -> Mask:
    mask = np.zeros(level.size, np.bool_)
    match status:
        case "any":
            return ~mask
        case "live":
            return level.live
        case "pruned":
            return level.in_state(State.PRUNED)
        case "held back":
            return level.in_state(State.WITHHELD, State.QUARANTINED)
        case "never recalled":
            return np.asarray(level.live & (level.by_row(snapshot.retrievals) == 0))
        case "pinned":
            return level.mask(snapshot.pinned)
        case "edited":
            rewritten = np.flatnonzero(~level.is_first)
            mask[rewritten] = [is_edited(snapshot, item) for item in level.take(rewritten)]
    return mask


def is_edited(snapshot: Snapshot, item: Item) -> bool:
    """Whether the user changed its text. A rebuilt summary was not edited."""
    if isinstance(item, Summary):
        return item.method == "manual"
    return any(version.text != item.text for version in snapshot.pairs.versions(item.id))
