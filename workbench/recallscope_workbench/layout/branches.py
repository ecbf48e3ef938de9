"""The tree as rows: one for each window of pairs, with its summary and the megasummaries above."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np
from numpy.typing import NDArray

from recallscope.records.memory import KINDS, Item, Kind, State, Summary
from recallscope.tree.lineage import count_parents
from recallscope.tree.titles import titled
from recallscope.tree.windows import Window, windows
from recallscope.view import KEPT, Snapshot
from recallscope_workbench.layout.listing import Filter, matching

ROWS_PER_PAGE = 26  # three whole megasummaries, at the default window size


@dataclass(frozen=True, kw_only=True)
class Node:
    """A memory in the tree."""

    item: Item
    state: State
    shared: bool = False  # a source of two windows
    matches: bool = False


@dataclass(frozen=True, kw_only=True)
class Branch:
    """One window. Without a `summary`, `waiting` says why it has none."""

    summary: Node | None
    pairs: tuple[Node, ...]
    above: tuple[Node, ...] = ()
    buffered: bool = False  # its summary is among the sources of the next megasummary
    waiting: str = ""


class Tree:
    """The windows of a snapshot, oldest first; with `search`, those that hold or lie under it."""

    def __init__(self, snapshot: Snapshot, search: str = "") -> None:
        self._snapshot = snapshot
        self._search = search.strip()
        self._found = {kind: _containing(snapshot, kind, self._search) for kind in KINDS}
        self._rows = snapshot.cached("tree rows", lambda: snapshot.summaries.rows(*KEPT))
        self._open = [window for window in windows(snapshot, "summary") if not window.rebuilds]
        self._in_open = snapshot.cached(
            "tree overlap", lambda: {p.id for w in self._open for p in w.sources[: w.overlap]}
        )
        if self._search:
            self._rows = self._rows[self._rows_found()[self._rows]]
            self._open = [w for w in self._open if any(map(self._matches, w.new_sources))]

    def __len__(self) -> int:
        return len(self._rows) + len(self._open)

    @property
    def pages(self) -> int:
        """How many pages the rows fill."""
        return max(ceil(len(self) / ROWS_PER_PAGE), 1)

    @property
    def found(self) -> dict[Kind, int]:
        """How many memories of each kind contain the search text."""
        return {kind: int(np.count_nonzero(mask)) for kind, mask in self._found.items()}

    def page(self, number: int) -> list[Branch]:
        """The rows of one page. Page 1 holds the newest."""
        end = max(len(self) - (number - 1) * ROWS_PER_PAGE, 0)
        written = len(self._rows)
        return [
            self._written(self._snapshot.summaries[self._rows[at]])
            if at < written
            else self._unwritten(self._open[at - written])
            for at in range(max(end - ROWS_PER_PAGE, 0), end)
        ]

    def page_of(self, item_id: str) -> int | None:
        """The page that shows a memory, if one does."""
        snapshot = self._snapshot
        if item_id not in snapshot:
            return None
        item = snapshot.get(item_id)
        if isinstance(item, Summary):
            ids: Sequence[str] = item.sources if item.kind == "megasummary" else [item.id]
        else:
            ids = [parent.id for parent in snapshot.parents(item_id)]
        rows = [row for each in ids if (row := snapshot.summaries.row(each)) is not None]
        places = np.flatnonzero(np.isin(self._rows, rows)).tolist()
        places += [at for at, w in enumerate(self._open, len(self._rows)) if item in w.sources]
        return (len(self) - 1 - places[-1]) // ROWS_PER_PAGE + 1 if places else None

    def _written(self, summary: Summary) -> Branch:
        snapshot = self._snapshot
        pairs = [snapshot.get(source) for source in summary.sources if source in snapshot]
        buffered = snapshot.cached(
            "tree buffered",
            lambda: {
                source.id
                for window in windows(snapshot, "megasummary")
                if not window.rebuilds
                for source in window.sources
            },
        )
        return Branch(
            summary=self._node(summary),
            buffered=summary.id in buffered,
            pairs=tuple(map(self._pair, pairs)),
            above=tuple(map(self._node, snapshot.parents(summary.id))),
        )

    def _unwritten(self, window: Window) -> Branch:
        if window.failure:
            waiting = f"Not summarised: {window.failure.reason}"
        elif window.closed:
            waiting = "Waiting for its summary"
        else:
            size = self._snapshot.settings.window_size
            waiting = f"Open buffer: {len(window.sources)} of {size} pairs"
        return Branch(summary=None, pairs=tuple(map(self._pair, window.sources)), waiting=waiting)

    def _pair(self, pair: Item) -> Node:
        snapshot = self._snapshot
        counts = snapshot.cached(
            "tree parents", lambda: count_parents(snapshot.pairs, snapshot.summaries, *KEPT)
        )
        open_windows = 1 if pair.id in self._in_open else 0
        return self._node(pair, shared=bool(counts[snapshot.locate(pair.id)[1]] + open_windows > 1))

    def _node(self, item: Item, *, shared: bool = False) -> Node:
        state, matches = self._snapshot.state(item.id), self._matches(item)
        return Node(item=titled(self._snapshot, item), state=state, shared=shared, matches=matches)

    def _matches(self, item: Item) -> bool:
        return bool(self._found[item.kind][self._snapshot.locate(item.id)[1]])

    def _rows_found(self) -> NDArray[np.bool_]:
        pairs, summaries, megasummaries = (self._snapshot.level(kind) for kind in KINDS)
        found = self._found["summary"].copy()
        holds = self._found["pair"][pairs.current[summaries.link_sources]]
        found[summaries.link_rows[holds]] = True
        # A matching megasummary is drawn beside its rows, so show them all if none matches.
        children = summaries.current[megasummaries.link_sources]
        unseen = self._found["megasummary"].copy()
        unseen[megasummaries.link_rows[found[children]]] = False
        found[children[unseen[megasummaries.link_rows]]] = True
        return found


def _containing(snapshot: Snapshot, kind: Kind, text: str) -> NDArray[np.bool_]:
    found = np.zeros(snapshot.level(kind).size, np.bool_)
    if text:
        wanted = Filter(text=text, any_order=True)
        rows = snapshot.cached(
            ("tree search", kind, text), lambda: matching(snapshot, kind, wanted)
        )
        found[rows] = True
    return found
