"""The drift audit along time. Each point's `customdata` is a memory's id and its row's number."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
import plotly.graph_objects as go

from recallscope.audit.drift import wording
from recallscope.audit.drift.findings import LEVELS, Audit, Event, Level
from recallscope.audit.drift.history import History
from recallscope.audit.drift.presence import CELL_LABELS, Cell, Presence
from recallscope.records.memory import format_time
from recallscope_workbench.figures import theme

T = TypeVar("T")
COLOURS: dict[Level, str] = {
    "reply": theme.LEVEL_COLOURS["pair"],
    "summary": theme.LEVEL_COLOURS["summary"],
    "megasummary": theme.LEVEL_COLOURS["megasummary"],
}
CELL_COLOURS = {
    Cell.ABSENT: theme.GRID,
    Cell.SOURCED: theme.PALETTE[4],
    Cell.ADDED: theme.HIGHLIGHT,
}
MOST_POINTS = 300
_MOST_EVENTS = 30
# Below the axis, since the labels of changes stand along the top.
_LEGEND = {"x": 1, "xanchor": "right", "y": 0, "yanchor": "bottom", "yref": "container"}


def timeline(audit: Audit, history: History) -> go.Figure:
    """A row for each finding under those for all summaries, with the changes of settings."""
    figure = go.Figure()
    levels = [level for level in LEVELS[:0:-1] if history.items(level)]
    for row, level in enumerate(levels, -len(levels)):
        ids = [item.id for item in history.items(level)]
        marker = {"color": COLOURS[level], "symbol": "square-open", "line": {"width": 2}, "size": 9}
        figure.add_trace(points(history, ids, row, marker=marker))
    for row, finding in enumerate(audit.findings):
        marker = {"color": COLOURS[finding.level], "size": 9}
        figure.add_trace(points(history, finding.items, row, marker=marker))
    onsets = [history.places[finding.onset_item] + 1 for finding in audit.findings]
    figure.add_scatter(
        x=onsets,
        y=list(range(len(onsets))),
        mode="markers",
        name="Onset",
        marker={
            "symbol": "line-ns-open",
            "size": 22,
            "color": theme.HIGHLIGHT,
            "line": {"width": 2},
        },
        hoverinfo="skip",
        unselected={"marker": {"opacity": 1}},
    )
    labels = [f"All {wording.PLURALS[level]}" for level in levels]
    labels += map(wording.title, audit.findings)
    _mark_events(figure, audit.events)
    return theme.styled(
        figure,
        height=120 + 28 * len(labels),
        xaxis=time_axis(history),
        yaxis=row_axis(labels, first=-len(levels)),
        legend=_LEGEND,
    )


def heat_map(found: Presence, history: History) -> go.Figure:
    """Phrases against summaries. The cells are markers, since a heat map takes no clicks."""
    figure = go.Figure()
    phrases, summaries = list(found.rows), found.summaries
    numbers = range(len(history.summaries) - len(summaries) + 1, len(history.summaries) + 1)
    for kind, label in CELL_LABELS.items():
        cells = [
            (row, column)
            for row, phrase in enumerate(phrases)
            for column, cell in enumerate(found.rows[phrase])
            if cell == kind
        ]
        figure.add_scatter(
            x=[numbers[column] for _, column in cells],
            y=[row for row, _ in cells],
            customdata=[(summaries[column].id, row) for row, column in cells],
            hovertext=[_describe(history, summaries[column].id) for _, column in cells],
            hoverinfo="text",
            mode="markers",
            name=label,
            marker={
                "symbol": "square",
                "size": 22 if len(summaries) <= 30 else 11,
                "color": CELL_COLOURS[kind],
            },
            unselected={"marker": {"opacity": 0.7}},
        )
    return theme.styled(
        figure,
        height=110 + 30 * len(phrases),
        xaxis={
            "title": "Summary, along time",
            "showgrid": False,
            "zeroline": False,
            "tickformat": "d",
        },
        yaxis={**row_axis([wording.quoted(phrase, 32) for phrase in phrases]), "showgrid": False},
    )


def thinned(values: Sequence[T], most: int = MOST_POINTS) -> list[T]:
    """At most `most` of the values, evenly spread, with the first and the last."""
    chosen = np.linspace(0, len(values) - 1, min(len(values), most)).round().astype(int)
    return [values[at] for at in chosen]


def points(history: History, ids: Sequence[str], row: int, **style: Any) -> go.Scatter:
    """Memories along one row of a timeline."""
    ids = thinned(ids)
    return go.Scatter(
        x=[history.places[id] + 1 for id in ids],
        y=[row] * len(ids),
        customdata=[(id, row) for id in ids],
        hovertext=[_describe(history, id) for id in ids],
        hoverinfo="text",
        mode="markers",
        showlegend=False,
        unselected={"marker": {"opacity": 0.7}},
        **style,
    )


def time_axis(history: History, start: int = 0) -> dict[str, Any]:
    """Pairs evenly spaced, since chat comes in bursts and may have no dates."""
    size = len(history.pairs)
    ticks = thinned(range(start, size), 6)
    times = [history.pairs[at].time for at in ticks]
    return {
        "title": "Pair, along time",
        "tickvals": [at + 1 for at in ticks],
        "ticktext": [
            f"{at + 1:,}" + (f"<br>{time.day} {time:%b %Y}" if time else "")
            for at, time in zip(ticks, times, strict=True)
        ],
        "range": [start - 0.02 * (size - start), size + 1 + 0.02 * (size - start)],
        "zeroline": False,
    }


def row_axis(labels: Sequence[str], first: int = 0) -> dict[str, Any]:
    """Named rows from the top down."""
    return {
        "tickvals": list(range(first, first + len(labels))),
        "ticktext": [theme.escape(label) for label in labels],
        "range": [first + len(labels) - 0.4, first - 0.6],
        "zeroline": False,
        "fixedrange": True,
    }


def _describe(history: History, item_id: str) -> str:
    time = history.snapshot.get(item_id).time
    return f"{history.name(item_id).capitalize()} · {format_time(time)}"


def _mark_events(figure: go.Figure, events: Sequence[Event]) -> None:
    by_place: dict[int, list[Event]] = defaultdict(list)
    for event in events[-_MOST_EVENTS:]:
        by_place[event.place].append(event)
    places = sorted(by_place)
    # Labels of changes that lie close together would print over each other.
    apart = all(later - earlier > places[-1] / 8 for earlier, later in pairwise(places))
    for place, together in by_place.items():
        line = {"color": theme.MUTED, "width": 1.5, "dash": "dash"}
        figure.add_shape(
            type="line", x0=place + 0.5, x1=place + 0.5, y0=0, y1=1, yref="paper", line=line
        )
        told = [
            f"{event.kind}: {theme.escape(event.value, limit=240, wrap=60)}" for event in together
        ]
        figure.add_annotation(
            x=place + 0.5,
            y=1,
            yref="paper",
            yanchor="bottom",
            showarrow=False,
            text="New " + ", ".join(e.kind for e in together) if apart else "▼",
            hovertext="<br>".join([format_time(together[0].time), *told]),
        )
