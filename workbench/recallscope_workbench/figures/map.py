"""The map: every level on one plane, with a turn drawn on top."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from recallscope.errors import InputError
from recallscope.records.memory import KINDS, Item, State
from recallscope.tree.titles import titled
from recallscope.view import Snapshot
from recallscope_workbench.figures.hover import hover_text
from recallscope_workbench.figures.map_colours import COLOURINGS, Colouring, Group, groups_of
from recallscope_workbench.figures.map_labels import add_labels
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
from recallscope_workbench.layout.listing import Filter, matching
from recallscope_workbench.layout.overlay import Overlay
from recallscope_workbench.layout.regions import regions_of

_SIZES = {"pair": 8, "summary": 13, "megasummary": 19}
_SYMBOLS = {"pair": "circle", "summary": "square", "megasummary": "hexagon"}
_QUERIES = {
    "input": ("Input", "star", 19, GOOD),
    "last_pair": ("Last pair", "triangle-left", 13, PALETTE[6]),
    "expansion": ("Expansion", "triangle-up", 13, MUTED),
}
_SVG_POINTS = 600  # above this, WebGL draws faster
_STAY_VISIBLE = {"marker": {"opacity": 1}}


def map_figure(
    snapshot: Snapshot,
    drawn: Map,
    *,
    colour: Colouring = "level",
    overlay: Overlay | None = None,
    marked: str | None = None,
    search: str = "",
) -> go.Figure:
    """The map. The custom data of a memory's point is its id."""
    if colour not in COLOURINGS:
        raise InputError(f"colour must be one of {', '.join(COLOURINGS)}, not {colour!r}.")
    kind = go.Scatter if len(drawn.points) <= _SVG_POINTS else go.Scattergl
    groups, scale = groups_of(snapshot, drawn, colour)
    traces = [_memories(snapshot, drawn, group) for group in groups if group[1]]
    if search.strip():
        for trace in traces:
            trace["marker"]["opacity"] = 0.25
        lit = {"color": HIGHLIGHT}
        traces += [
            _memories(snapshot, drawn, ("Matches", rows, lit))
            for rows in [matches(snapshot, drawn, search)]
            if rows
        ]
    traces += _turn(snapshot, overlay) if overlay else []
    if found := locate(snapshot, drawn, [marked] if marked else []):
        traces += _sources(snapshot, drawn, *found[0])
        traces.append(_ringed(snapshot, "Marked", found, HIGHLIGHT, 14))
    axis = {"showticklabels": False, "showgrid": False, "zeroline": False}
    figure = styled(
        go.Figure([kind(**trace) for trace in traces]),
        height=600,
        hovermode="closest",
        coloraxis={"colorscale": SEQUENTIAL, "colorbar": {"thickness": 10, "len": 0.7, **scale}},
        legend={"itemsizing": "constant", "y": -0.07, "yanchor": "top"},
        modebar={"bgcolor": CLEAR, "color": MUTED, "activecolor": HIGHLIGHT},
        showlegend=True,
        xaxis={**axis, "title": f"{drawn.method} 1"},
        yaxis={**axis, "title": f"{drawn.method} 2"},
        uirevision=drawn.points[:8].tobytes().hex(),
    )
    marks = [*overlay.recalled, *overlay.queries] if overlay else []
    kept_clear = np.array([point for _, point in (*marks, *found)], np.float32).reshape(-1, 2)
    return add_labels(figure, regions_of(snapshot, drawn), drawn.points, kept_clear)


def matches(snapshot: Snapshot, drawn: Map, search: str) -> list[int]:
    """The rows of the map whose memories have all the words."""

    def find() -> list[int]:
        wanted = Filter(text=search, any_order=True)
        ids = {
            item.id
            for kind in KINDS
            for item in snapshot.level(kind).take(matching(snapshot, kind, wanted))
        }
        return [row for row, item in enumerate(drawn.sample.items) if item.id in ids]

    return snapshot.cached(("map search", search), find)


def _sources(snapshot: Snapshot, drawn: Map, item: Item, point: Floats) -> list[dict[str, Any]]:
    ends = [end for _, end in locate(snapshot, drawn, getattr(item, "sources", ()))]
    return [_lines(point, ends, {"color": LEVEL_COLOURS[item.kind], "width": 1.3})] if ends else []


def _lines(start: Floats, ends: Sequence[Floats], line: dict[str, Any]) -> dict[str, Any]:
    x, y = ([v for end in ends for v in (float(start[at]), float(end[at]), None)] for at in (0, 1))
    return {"x": x, "y": y, "mode": "lines", "line": line, "hoverinfo": "skip", "showlegend": False}


def _memories(snapshot: Snapshot, drawn: Map, group: Group) -> dict[str, Any]:
    name, rows, colouring = group
    sample = drawn.sample
    # The legend takes the first point's symbol, and a hollow one has a meaning of its own.
    order = sorted(range(len(rows)), key=lambda at: sample.states[rows[at]] != State.LIVE)
    rows = [rows[at] for at in order]
    if "coloraxis" in colouring:
        colouring = {**colouring, "color": colouring["color"][order]}
    hovers = snapshot.cached(
        "map hovers",
        lambda: np.array(
            [
                hover_text(titled(snapshot, item), state, limit=80)
                for item, state in zip(sample.items, sample.states, strict=True)
            ]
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
    starts = [point for query, point in overlay.queries if query.kind == "input"]
    if starts and (ends := [point for _, point in overlay.recalled]):
        traces.append(_lines(starts[0], ends, {"color": GOOD, "width": 1.3, "dash": "dot"}))
    if overlay.recalled:
        traces.append(_ringed(snapshot, "Recalled", overlay.recalled, GOOD, 9))
    for kind, (name, symbol, size, colour) in _QUERIES.items():
        if queries := [each for each in overlay.queries if each[0].kind == kind]:
            hovers = [
                f"<b>{name}</b> · {query.weight:.0%} of the search<br>"
                + escape(query.text, limit=240, wrap=60)
                for query, _ in queries
            ]
            marker = {"color": colour, "symbol": symbol, "size": size}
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
    items = (titled(snapshot, item) for item, _ in found)
    hovers = [hover_text(item, snapshot.state(item.id), limit=240) for item in items]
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
