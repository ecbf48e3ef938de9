"""Which memories win too often, and which never do, judged by the chances each has had."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from recallscope.records.memory import Item, Kind
from recallscope.store.snapshot import Snapshot
from recallscope.text.plural import counted

# A memory wins too often when all three hold. The last spares the few memories of a young store.
_LEAST_WINS = 5
_LEAST_SHARE = 0.1
_LEAST_TIMES_FAIR = 2.0
_LISTED = 50  # of those that never won


@dataclass(frozen=True, slots=True, kw_only=True)
class Standing:
    """One memory's `wins` in the `turns` since it was stored; an even draw gives `fair` wins."""

    item: Item
    wins: int
    turns: int
    fair: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Usage:
    """How the recalls of real turns were shared among the live memories of one level."""

    kind: Kind
    turns: int
    memories: int
    never_count: int
    wins: tuple[int, ...]  # of each memory that has won at all, most first
    too_often: tuple[Standing, ...]  # most wins first
    never: tuple[Standing, ...]  # most chances first

    @property
    def sentence(self) -> str:
        """The finding, in words."""
        noun = "pairs" if self.kind == "pair" else "summaries"
        if not self.turns:
            return "No chat turn has recalled anything yet."
        often = counted(len(self.too_often), "wins", "win") if self.too_often else "None wins"
        return (
            f"In {counted(self.turns, 'turn')}, {len(self.wins):,} of "
            f"{self.memories:,} {noun} were recalled and {self.never_count:,} never were. "
            f"{often} too often."
        )


def usage(snapshot: Snapshot, kind: Kind = "pair") -> Usage:
    """Count wins from turn records, and list some of those that never won."""
    return snapshot.cached(("usage", kind), lambda: _usage(snapshot, kind))


def _usage(snapshot: Snapshot, kind: Kind) -> Usage:
    level = snapshot.level(kind)
    wins = np.zeros(level.size, np.int64)
    recalled = np.zeros(len(snapshot.turns))
    for index, turn in enumerate(snapshot.turns):
        rows = [row for item_id in turn.recalled if (row := level.row(item_id)) is not None]
        wins[rows] += 1
        recalled[index] = len(rows)
    positions = np.array([turn.position for turn in snapshot.turns], np.int64)
    live = np.flatnonzero(level.live)
    turns, fair = _chances(level.log_position[level.first[live]], positions, recalled)
    wins = wins[live]

    def standings(chosen: NDArray[np.intp]) -> tuple[Standing, ...]:
        return tuple(
            Standing(
                item=level[live[i]], wins=int(wins[i]), turns=int(turns[i]), fair=float(fair[i])
            )
            for i in chosen
        )

    bar = np.maximum(np.maximum(_LEAST_SHARE * turns, _LEAST_TIMES_FAIR * fair), _LEAST_WINS)
    often, never = np.flatnonzero(wins >= bar), np.flatnonzero(wins == 0)
    return Usage(
        kind=kind,
        turns=len(positions),
        memories=len(live),
        never_count=len(never),
        wins=tuple(np.sort(wins[wins > 0])[::-1].tolist()),
        too_often=standings(often[np.argsort(-wins[often], kind="stable")]),
        never=standings(never[np.argsort(-turns[never], kind="stable")[:_LISTED]]),
    )


def _chances(
    stored_at: NDArray[np.int64], positions: NDArray[np.int64], recalled: NDArray[np.float64]
) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """For each memory, the turns it has seen and the wins an even draw would have given it."""
    order = np.argsort(positions, kind="stable")
    positions, recalled = positions[order], recalled[order]
    rivals = np.searchsorted(np.sort(stored_at), positions, side="right")
    even = np.minimum(recalled / np.maximum(rivals, 1), 1.0)
    still_to_come = np.append(np.cumsum(even[::-1])[::-1], 0.0)
    first_turn = np.searchsorted(positions, stored_at)
    return len(positions) - first_turn, still_to_come[first_turn]
