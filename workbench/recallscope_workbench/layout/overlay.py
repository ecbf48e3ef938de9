"""One turn on the map: what it searched with, and what it recalled."""

from dataclasses import dataclass

import numpy as np

from recallscope.records.memory import Item
from recallscope.records.recall import Query
from recallscope.records.trace import Trace
from recallscope.view import Snapshot
from recallscope_workbench.layout.atlas import Map, locate
from recallscope_workbench.layout.geometry import Floats


@dataclass(frozen=True, kw_only=True)
class Overlay:
    """Queries and recalled memories with their points. `note` says what could not be drawn."""

    queries: list[tuple[Query, Floats]]
    recalled: list[tuple[Item, Floats]]
    note: str = ""


def overlay_of(snapshot: Snapshot, drawn: Map, trace: Trace) -> Overlay:
    """The turn on today's map."""
    recalled = locate(snapshot, drawn, trace.prompt.recalled)
    queries = [query for query in trace.search.queries if query.weight and query.vector]
    if trace.embedder != snapshot.header.embedder:
        note = f"The turn's queries are not drawn: {trace.embedder} embedded them."
        return Overlay(queries=[], recalled=recalled, note=note)
    if not queries or not len(drawn.fitted):
        return Overlay(queries=[], recalled=recalled)
    points = drawn.place(np.array([query.vector for query in queries], np.float32))
    return Overlay(queries=list(zip(queries, points, strict=True)), recalled=recalled)
