"""The map: every level on one plane, with a turn drawn on top."""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from typing import Any, Literal, get_args

import numpy as np
import plotly.graph_objects as go

from recallscope.errors import InputError
from recallscope.records.memory import KINDS, Conversation, Item, State
from recallscope.store.snapshot import Snapshot
from recallscope_workbench.figures.hover import hover_text
from recallscope_workbench.figures.theme import (
    CLEAR,
    GOOD,
    HIGHLIGHT,
    LEVEL_COLOURS,
    MUTED,
    PALETTE,
    SEQUENTIAL,
    escape,
    styled,
)
from recallscope_workbench.layout.atlas import Map, locate
from recallscope_workbench.layout.geometry import Floats
from recallscope_workbench.layout.overlay import Overlay

Colouring = Literal["level", "time", "retrievals", "conversation"]
COLOURINGS: tuple[Colouring, ...] = get_args(Colouring)

_SIZES = {"pair": 8, "summary": 13, "megasummary": 19}
_SYMBOLS = {"pair": "circle", "summary": "square", "megasummary": "hexagon"}
_QUERIES = {
    "input": ("Input", "star", 19),
    "last_pair": ("Last pair", "triangle-left", 13),
    "expansion": ("Expansion", "triangle-up", 13),
}
_SVG_POINTS = 600  # above this, WebGL draws faster
_STAY_VISIBLE = {"marker": {"opacity": 1}}

# A legend name, the rows of the map that it covers, and their marker's colouring.
_Group = tuple[str, list[int], dict[str, Any]]


def map_figure(
    snapshot: Snapshot,
    drawn: Map,
    *,
    colour: Colouring = "level",
    overlay: Overlay | None = None,
    marked: str | None = None,
) -> go.Figure:
    """The map. The custom data of a memory's point is its id."""
    if colour not in COLOURINGS:
        raise InputError(f"colour must be one of {', '.join(COLOURINGS)}, not {colour!r}.")
    kind = go.Scatter if len(drawn.points) <= _SVG_POINTS else go.Scattergl
    groups, scale = _groups(snapshot, drawn, colour)
    traces = [_memories(snapshot, drawn, group) for group in groups if group[1]]
    traces += _turn(snapshot, overlay) if overlay else []
    if found := locate(snapshot, drawn, [marked] if marked else []):
        traces.append(_ringed(snapshot, "Marked", found, HIGHLIGHT, 14))
    axis = {"showticklabels": False, "showgrid": False, "zeroline": False}
    return styled(
        go.Figure([kind(**trace) for trace in traces]),
        height=600,
        hovermode="closest",
        coloraxis={"colorscale": SEQUENTIAL, "colorbar": {"thickness": 10, "len": 0.7, **scale}},
        legend={"itemsizing": "constant", "y": -0.07, "yanchor": "top"},
        modebar={"bgcolor": CLEAR, "color": MUTED, "activecolor": HIGHLIGHT},
        showlegend=True,
        xaxis={**axis, "title": f"{drawn.method} 1"},
        yaxis={**axis, "title": f"{drawn.method} 2"},
    )


def _groups(
    snapshot: Snapshot, drawn: Map, colour: Colouring
) -> tuple[list[_Group], dict[str, Any]]:
    """The groups of points, and the colour bar's labels if the colour is a scale."""
    items = drawn.sample.items
    if colour == "conversation":
        return _by_conversation(snapshot, items), {}
    levels = {kind: [row for row, item in enumerate(items) if item.kind == kind] for kind in KINDS}
    if colour == "level":
        return [(k.capitalize(), levels[k], {"color": LEVEL_COLOURS[k]}) for k in KINDS], {}
    if colour == "time":
        values = np.array([item.time.toordinal() if item.time else 0 for item in items])
        absent, scale = "Date unknown", _date_scale(values[values > 0])
    else:
        values = np.array([snapshot.retrievals[item.id] for item in items])
        absent, scale = "Never recalled", {"title": "Retrievals"}
    groups: list[_Group] = [(absent, np.flatnonzero(values == 0).tolist(), {"color": MUTED})]
    for kind, rows in levels.items():
        known = [row for row in rows if values[row]]
        groups.append(
            (kind.capitalize(), known, {"color": values[known], "coloraxis": "coloraxis"})
        )
    return groups, scale


def _date_scale(days: Any) -> dict[str, Any]:
    ticks = sorted(set(np.linspace(days.min(), days.max(), 5).astype(int))) if len(days) else []
    dates = [date.fromordinal(tick) for tick in ticks]
    return {"title": "Date", "tickvals": ticks, "ticktext": [f"{d.day} {d:%b %Y}" for d in dates]}


def _by_conversation(snapshot: Snapshot, items: Sequence[Item]) -> list[_Group]:
    """A colour for each of the largest conversations, as far as the palette goes."""
    sizes = Counter(item.conversation for item in items if item.conversation)
    largest = {conversation for conversation, _ in sizes.most_common(len(PALETTE))}
    rows: dict[str, list[int]] = {name: [] for name in sizes if name in largest}
    rest = [row for row, item in enumerate(items) if item.conversation not in largest]
    for row, item in enumerate(items):
        if item.conversation in largest:
            rows[item.conversation].append(row)
    groups: list[_Group] = []
    for (conversation, members), colour in zip(rows.items(), PALETTE, strict=False):
        note = snapshot.note(Conversation, conversation)
        title = escape(note.title if note else conversation, limit=24)
        groups.append((title or "Untitled", members, {"color": colour}))
    return [("Others", rest, {"color": MUTED}), *groups]


def _memories(snapshot: Snapshot, drawn: Map, group: _Group) -> dict[str, Any]:
    name, rows, colouring = group
    sample = drawn.sample
    hovers = snapshot.cached(
        "map hovers",
        lambda: np.array(
            [hover_text(*each, limit=80) for each in zip(sample.items, sample.states, strict=True)]
        ),
    )
    kinds = [sample.items[row].kind for row in rows]
    symbols = [
        _SYMBOLS[kind] + ("" if sample.states[row] == State.LIVE else "-open")
        for kind, row in zip(kinds, rows, strict=True)
    ]
    shrink = 1 if len(sample.items) <= _SVG_POINTS else 0.65
    return {
        "name": name,
        "showlegend": "coloraxis" not in colouring,  # the colour bar speaks for those
        "x": drawn.points[rows, 0],
        "y": drawn.points[rows, 1],
        "mode": "markers",
        "marker": {
            **colouring,
            "size": np.array([_SIZES[kind] * shrink for kind in kinds], np.float32),
            # Plotly checks a list of symbols one by one, which is slow.
            "symbol": symbols[0] if len(set(symbols)) == 1 else symbols,
            "line": {"width": 0},
            "opacity": 0.85,
        },
        "selected": {"marker": {"color": HIGHLIGHT, "opacity": 1}},
        "unselected": {"marker": {"opacity": 0.55}},
        "customdata": np.array([sample.items[row].id for row in rows]),
        "hovertext": hovers[rows],
        "hoverinfo": "text",
    }


def _turn(snapshot: Snapshot, overlay: Overlay) -> list[dict[str, Any]]:
    traces = []
    starts = [point.tolist() for query, point in overlay.queries if query.kind == "input"]
    ends = [point.tolist() for _, point in overlay.recalled]
    if starts and ends:
        x, y = ([v for end in ends for v in (starts[0][at], end[at], None)] for at in (0, 1))
        line = {"color": GOOD, "width": 1.3, "dash": "dot"}
        traces.append(
            {
                "x": x,
                "y": y,
                "mode": "lines",
                "line": line,
                "hoverinfo": "skip",
                "showlegend": False,
            }
        )
    if overlay.recalled:
        traces.append(_ringed(snapshot, "Recalled", overlay.recalled, GOOD, 9))
    for kind, (name, symbol, size) in _QUERIES.items():
        if queries := [each for each in overlay.queries if each[0].kind == kind]:
            hovers = [
                f"<b>{name}</b> · {query.weight:.0%} of the search<br>"
                + escape(query.text, limit=240, wrap=60)
                for query, _ in queries
            ]
            marker = {"color": HIGHLIGHT, "symbol": symbol, "size": size}
            traces.append(_marks(name, [point for _, point in queries], marker, hovers))
    return traces


def _ringed(
    snapshot: Snapshot, name: str, found: Sequence[tuple[Item, Floats]], colour: str, margin: int
) -> dict[str, Any]:
    marker = {
        "color": colour,
        "symbol": "circle-open",
        "size": [_SIZES[item.kind] + margin for item, _ in found],
        "line": {"width": 2.5},
    }
    hovers = [hover_text(item, snapshot.state(item.id), limit=240) for item, _ in found]
    marks = _marks(name, [point for _, point in found], marker, hovers)
    return {**marks, "customdata": [item.id for item, _ in found]}


def _marks(
    name: str, points: Sequence[Floats], marker: dict[str, Any], hovers: list[str]
) -> dict[str, Any]:
    return {
        "name": name,
        "x": [float(point[0]) for point in points],
        "y": [float(point[1]) for point in points],
        "mode": "markers",
        "marker": {"opacity": 1, **marker},
        "unselected": _STAY_VISIBLE,
        "hovertext": hovers,
        "hoverinfo": "text",
    }
