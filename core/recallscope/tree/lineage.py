"""What lies above a memory."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recallscope.records.memory import State, Summary
from recallscope.store.entries import Entry, Move
from recallscope.store.level import Level
from recallscope.store.snapshot import KEPT, Snapshot


def ancestors(snapshot: Snapshot, ids: Iterable[str]) -> list[Summary]:
    """The summaries above any of the memories, then the megasummaries above those."""
    ids = list(ids)
    summaries = _above(snapshot.pairs, snapshot.summaries, ids)
    ids += [summary.id for summary in summaries]
    return summaries + _above(snapshot.summaries, snapshot.megasummaries, ids)


def withhold_above(snapshot: Snapshot, ids: Iterable[str], *, edited: bool = False) -> list[Entry]:
    """Entries that keep all that was derived from the memories out of recall until rebuilt.

    A summary that was `edited` by hand stays as it is, unless that is asked for.
    """
    above = tuple(s.id for s in ancestors(snapshot, ids) if edited or s.method != "manual")
    return [Move(above, State.WITHHELD)] if above else []


def count_parents(below: Level[Any], above: Level[Summary], *states: State) -> NDArray[np.intp]:
    """For each row of `below`, how many summaries in one of `states` stand above it."""
    sources = above.link_sources[above.in_state(*states)[above.link_rows]]
    return np.bincount(sources, minlength=below.size)[below.first]


def _above(below: Level[Any], above: Level[Summary], ids: list[str]) -> list[Summary]:
    firsts = [below.first[row] for item_id in ids if (row := below.row(item_id)) is not None]
    rows = np.unique(above.link_rows[np.isin(above.link_sources, firsts)])
    return above.take(rows[above.in_state(*KEPT)[rows]])
