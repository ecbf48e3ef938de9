"""The pairs that answer a broad question, found by descending the tree to its subject."""

from dataclasses import dataclass
from itertools import chain

import numpy as np

from recallscope.recall.arrays import Mask, Rows, Scores, best_rows
from recallscope.recall.rater import UNRELATED, Rater
from recallscope.recall.weakness import is_informative
from recallscope.records.readings import PairReading
from recallscope.store.snapshot import Snapshot

LINE_TOKENS = 24  # the least that a line of the timeline is cut to
_OVERHEAD = 5  # tokens beside each line
_BEST_OF_WINDOW = 3  # a window is rated by this many of its best pairs
# Thresholds, as shares of the best window's rating: for a window to be searched at all, for all
# of its pairs to be kept, and for a single pair of a weaker window to be kept.
_SEARCH_WINDOW, _KEEP_WINDOW, _KEEP_PAIR = 0.35, 0.7, 0.3


@dataclass(frozen=True)
class Timeline:
    """The rows that get a line, and the ids of the megasummaries and summaries above them."""

    rows: list[int]
    path: tuple[str, ...]


def timeline(rater: Rater, within: Mask, budget: int) -> Timeline:
    """Each window on the subject gives its best pair, and the best of the rest fill the budget."""
    scored = rater.scored
    snapshot, pairs = scored.snapshot, scored.snapshot.pairs
    among = scored.allowed & within & is_informative(pairs)
    windows = {id: rows[among[rows]] for id, rows in _windows(snapshot).items()}
    windows = {id: rows for id, rows in windows.items() if len(rows)}
    if windows and rater.match.subject and not rater.match.is_only_about_time:
        windows = _on_the_subject(windows, rater.overlap("pair") - UNRELATED)
    most = budget // (LINE_TOKENS + _OVERHEAD)
    leaders = [int(rows[scored.total[rows].argmax()]) for rows in windows.values()]
    leaders = [row for row in dict.fromkeys(leaders) if _has_content(snapshot, row)]
    stretches = np.array_split(pairs.in_time_order(np.array(leaders, np.intp)), max(most // 2, 1))
    spread = [int(some[scored.total[some].argmax()]) for some in stretches if len(some)]
    reached = np.zeros(pairs.size, np.bool_)
    reached[list(chain.from_iterable(windows.values()))] = True
    best = [
        row
        for row in best_rows(scored.total, reached, 2 * most).tolist()
        if _has_content(snapshot, row)
    ]
    rows = list(dict.fromkeys([*spread, *best]))[:most]
    summaries = [
        id for id, under in windows.items() if id and not {*rows}.isdisjoint(under.tolist())
    ]
    above = dict.fromkeys(one.id for id in summaries for one in snapshot.parents(id))
    return Timeline(rows, (*above, *summaries))


def _windows(snapshot: Snapshot) -> dict[str, Rows]:
    """The rows under each summary, and under "" those that have none yet."""

    def gather() -> dict[str, Rows]:
        pairs, level = snapshot.pairs, snapshot.summaries
        sources = pairs.current[level.link_sources]
        bounds = np.searchsorted(level.link_rows, np.arange(level.size + 1))
        found = {level[row].id: sources[bounds[row] : bounds[row + 1]] for row in level.rows()}
        return found | {"": np.setdiff1d(pairs.rows(), sources[level.live[level.link_rows]])}

    return snapshot.cached("pairs by window", gather)


def _on_the_subject(windows: dict[str, Rows], relevance: Scores) -> dict[str, Rows]:
    rated = {
        id: float(np.sort(relevance[rows])[-_BEST_OF_WINDOW:].mean())
        for id, rows in windows.items()
    }
    best = max(rated.values())
    floors = {
        id: -np.inf if id and rating >= _KEEP_WINDOW * best else _KEEP_PAIR * best
        for id, rating in rated.items()
        if rating >= _SEARCH_WINDOW * best or not id
    }
    kept = {id: windows[id][relevance[windows[id]] >= floor] for id, floor in floors.items()}
    return {id: rows for id, rows in kept.items() if len(rows)}


def _has_content(snapshot: Snapshot, row: int) -> bool:
    reading = snapshot.note(PairReading, snapshot.pairs[row].id)
    return not (reading and reading.is_small_talk)
