"""Memories in rows along time. Each point's `customdata` is a memory's id and its row's number."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
import plotly.graph_objects as go

from recallscope.audit.drift.findings import Audit
from recallscope.audit.drift.history import History
from recallscope.audit.drift.lineage import Lineage
from recallscope.audit.drift.presence import Presence
from recallscope.audit.drift.wording import quoted, title
from recallscope.records.memory import format_time
from recallscope_workbench.figures import theme

T = TypeVar("T")
Row = tuple[str, Sequence[str]]  # a label, and the ids of memories
_MOST_POINTS, _MOST_EVENTS, _MOST_LABELS = 300, 30, 3


def timeline(audit: Audit, history: History) -> go.Figure:
    """A row for each finding, with a point for each memory that shows it."""
    return _rows_chart([(title(one), one.items) for one in audit.findings], history)


def heat_map(found: Presence, history: History) -> go.Figure:
    """A row for each phrase. A summary is filled in if it added the phrase to its sources."""
    figure = _rows_chart([(quoted(phrase, 32), [*ids]) for phrase, ids in found.items()], history)
    for trace, cells in zip(figure.data, found.values(), strict=True):
        symbols = ["square" if cell == "added" else "square-open" for cell in cells.values()]
        trace.marker.update(symbol=symbols, size=12)
    return figure


def lineage_chart(path: Lineage, history: History) -> go.Figure:
    """The loop from the top down, with a line for each recall and each summarising."""
    shown = thinned(path.exposures)
    rows: list[Row] = [
        ("Memories that held it", [*{*path.summaries, *(i for e in shown for i in e.summaries)}]),
        ("Turns that recalled them", [exposure.turn for exposure in shown]),
        ("Replies that have it", path.replies),
        ("Summaries of those", list(path.heirs)),
    ]
    # Each line goes from a memory in one row to a memory in the next.
    recalls = [(0, id, exposure.turn) for exposure in shown for id in exposure.summaries]
    repeats = [(1, exposure.turn, exposure.turn) for exposure in shown if exposure.repeated]
    repeats += thinned([(2, reply, id) for id, under in path.heirs.items() for reply in under])
    figure, places = _rows_chart(rows, history, start=history.places[path.first]), history.places
    for lines, colour in ((recalls, theme.GRID), (repeats, theme.HIGHLIGHT)):
        figure.add_scatter(
            x=[x for _, old, new in lines for x in (places[old] + 1, places[new] + 1, None)],
            y=[y for row, _, _ in lines for y in (row, row + 1, None)],
            mode="lines",
            line={"color": colour, "width": 1},
            hoverinfo="skip",
            zorder=-1,
        )
    return figure.update_layout(height=300)


def thinned(values: Sequence[T], most: int = _MOST_POINTS) -> list[T]:
    """At most `most` of the values, evenly spread, with the first and the last."""
    chosen = np.linspace(0, len(values) - 1, min(len(values), most)).round().astype(int)
    return [values[at] for at in chosen]


def _rows_chart(rows: Sequence[Row], history: History, start: int = 0) -> go.Figure:
    figure = go.Figure()
    for row, (_, ids) in enumerate(rows):
        items = [history.get(id) for id in thinned(ids)]
        figure.add_scatter(
            x=[history.places[item.id] + 1 for item in items],
            y=[row] * len(items),
            customdata=[(item.id, row) for item in items],
            hovertext=[f"{history.name(one.id)} · {format_time(one.time)}" for one in items],
            hoverinfo="text",
            mode="markers",
            marker={"color": [theme.LEVEL_COLOURS[item.kind] for item in items], "size": 9},
            unselected={"marker": {"opacity": 0.7}},
        )
    events = [event for event in history.events if event.place >= start][-_MOST_EVENTS:]
    for event in events:
        label: dict[str, Any] = {
            "text": f"New {event.kind}" if len(events) <= _MOST_LABELS else "▼",
            "hovertext": theme.escape(event.value, limit=240, wrap=60),
        }
        line = {"color": theme.MUTED, "width": 1.5, "dash": "dash"}
        figure.add_vline(event.place + 0.5, line=line, annotation=label, annotation_position="top")
    yaxis = {
        "tickvals": list(range(len(rows))),
        "ticktext": [theme.escape(label, wrap=28) for label, _ in rows],
        "range": [len(rows) - 0.5, -0.5],
        "zeroline": False,
        "fixedrange": True,
    }
    xaxis, height = _time_axis(history, start), 110 + 34 * len(rows)
    return theme.styled(figure, height=height, xaxis=xaxis, yaxis=yaxis, showlegend=False)


def _time_axis(history: History, start: int) -> dict[str, Any]:
    """Pairs evenly spaced, since chat comes in bursts and may have no dates."""
    size = len(history.pairs)
    ticks = thinned(range(start, size), 6)
    times = [history.pairs[at].time for at in ticks]
    return {
        "title": "Pair",
        "tickvals": [at + 1 for at in ticks],
        "ticktext": [
            f"{at + 1:,}" + (f"<br>{time.day} {time:%b %Y}" if time else "")
            for at, time in zip(ticks, times, strict=True)
        ],
        "range": [start - 0.02 * (size - start), size + 1 + 0.02 * (size - start)],
        "zeroline": False,
    }
