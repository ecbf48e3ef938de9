"""The tree: megasummaries on the left, then one row for each summary and its pairs."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from statistics import fmean
from typing import NamedTuple

import plotly.graph_objects as go

from recallscope.records.memory import State, Summary
from recallscope.records.trace import Trace
from recallscope_workbench.figures.hover import hover_text
from recallscope_workbench.figures.theme import (
    GOOD,
    HIGHLIGHT,
    LEVEL_COLOURS,
    MUTED,
    escape,
    styled,
)
from recallscope_workbench.layout.branches import Branch, Node

_ROW_PIXELS = 24
_LABEL_CHARACTERS = 40
_MEGASUMMARY_X, _SUMMARY_X, _PAIRS_WIDTH = -3.2, -0.6, 10.0

# Legend name: colour, symbol, size. Shape tells the states apart, and colour the levels.
_MARKS = {
    "Megasummary": (LEVEL_COLOURS["megasummary"], "circle", 20),
    "Summary": (LEVEL_COLOURS["summary"], "circle", 15),
    "Pair": (LEVEL_COLOURS["pair"], "circle", 11),
    "Overlap": (LEVEL_COLOURS["pair"], "diamond", 10),
    "Buffer": (LEVEL_COLOURS["pair"], "circle-open", 10),
    "Pruned": (MUTED, "x", 10),
    "Withheld": (MUTED, "hourglass", 14),
    "Quarantined": (MUTED, "square-x-open", 13),
    "Erased": (MUTED, "line-ew-open", 9),
}
_STATE_MARKS = {
    State.PRUNED: "Pruned",
    State.WITHHELD: "Withheld",
    State.QUARANTINED: "Quarantined",
}


class _Spot(NamedTuple):
    x: float
    y: float
    node: Node
    mark: str


def tree_figure(
    branches: Sequence[Branch], *, chosen: str | None = None, turn: Trace | None = None
) -> go.Figure:
    """One page of the tree, with the path of a `turn`. A point's custom data is its memory's id."""
    spots = _spots(branches)
    path = _path(branches, spots, turn) if turn else []
    rings = _rings(spots, chosen, turn.prompt.sent if turn else ())
    figure = go.Figure([*path, *_edges(branches, spots), *_next(branches), *rings, *_nodes(spots)])
    return styled(
        figure,
        height=110 + _ROW_PIXELS * max(len(branches), 3),
        hovermode="closest",
        annotations=[_title(spot) for spot in spots if spot.x == _MEGASUMMARY_X],
        legend={"itemclick": False, "itemdoubleclick": False},
        # The rows' labels fill the right side, so that the legend has the whole width.
        xaxis={
            "visible": False,
            "fixedrange": True,
            "domain": [0.13, 0.56],
            "range": [-4, _PAIRS_WIDTH + 0.7],
        },
        yaxis={
            "side": "right",
            "automargin": False,
            "ticklabeloverflow": "allow",
            "fixedrange": True,
            "showgrid": False,
            "zeroline": False,
            "range": [max(len(branches), 3) - 0.4, -0.7],
            "tickvals": list(range(len(branches))),
            "ticktext": [_label(branch) for branch in branches],
        },
    )


def _spots(branches: Sequence[Branch]) -> list[_Spot]:
    step = _PAIRS_WIDTH / max([10, *(len(branch.pairs) for branch in branches)])
    spots = []
    under: dict[Node, list[int]] = defaultdict(list)
    for y, branch in enumerate(branches):
        for place, pair in enumerate(branch.pairs, 1):
            usual = "Pair" if branch.summary else "Buffer"
            mark = _mark(pair, "Overlap" if pair.shared else usual)
            spots.append(_Spot(place * step, y, pair, mark))
        if branch.summary:
            spots.append(_Spot(_SUMMARY_X, y, branch.summary, _mark(branch.summary, "Summary")))
        for node in branch.above:
            under[node].append(y)
    taken = -1.0
    for node, rows in sorted(under.items(), key=lambda entry: fmean(entry[1])):
        # Two megasummaries over the same few rows must not hide each other.
        taken = max(fmean(rows), taken + 0.6)
        spots.append(_Spot(_MEGASUMMARY_X, taken, node, _mark(node, "Megasummary")))
    return spots


def _mark(node: Node, usual: str) -> str:
    return usual if node.state == State.LIVE else _STATE_MARKS.get(node.state, "Erased")


def _edges(branches: Sequence[Branch], spots: Sequence[_Spot]) -> list[go.Scatter]:
    heights = {spot.node: spot.y for spot in spots if spot.x == _MEGASUMMARY_X}
    ends = {spot.y: spot.x for spot in spots if spot.x > 0}
    upper: list[tuple[float, float, float, float]] = []
    lower: list[tuple[float, float, float, float]] = []
    for y, branch in enumerate(branches):
        upper += [(_MEGASUMMARY_X, heights[node], _SUMMARY_X, y) for node in branch.above]
        if branch.summary:
            lower.append((_SUMMARY_X, y, ends.get(y, _SUMMARY_X), y))
    return [
        go.Scatter(
            x=[value for x0, _, x1, _ in lines for value in (x0, x1, None)],
            y=[value for _, y0, _, y1 in lines for value in (y0, y1, None)],
            mode="lines",
            line={"color": colour, "width": 1.2},
            opacity=0.55,
            hoverinfo="skip",
            showlegend=False,
        )
        for lines, colour in (
            (upper, LEVEL_COLOURS["megasummary"]),
            (lower, LEVEL_COLOURS["summary"]),
        )
    ]


def _path(branches: Sequence[Branch], spots: Sequence[_Spot], turn: Trace) -> list[go.Scatter]:
    """Down through the summaries that the search followed, to the last pair sent from each."""
    followed = {*turn.search.path, *turn.search.descended}
    heights = {spot.node: spot.y for spot in spots if spot.x == _MEGASUMMARY_X}
    ends = {s.y: s.x for s in spots if s.x > 0 and s.node.item.id in turn.prompt.sent}
    points: list[tuple[float | None, float | None]] = []
    for y, branch in enumerate(branches):
        if branch.summary and branch.summary.item.id in followed:
            for node in (node for node in branch.above if node.item.id in followed):
                points += [(_MEGASUMMARY_X, heights[node]), (_SUMMARY_X, y), (None, None)]
            points += [(_SUMMARY_X, y), (ends.get(y, _SUMMARY_X), y), (None, None)]
    if not points:
        return []
    across, down = zip(*points, strict=True)
    line = {"color": GOOD, "width": 7}
    look = {"mode": "lines", "opacity": 0.35, "hoverinfo": "skip", "legendrank": 2000}
    return [go.Scatter(name="Path of the search", x=across, y=down, line=line, **look)]


def _title(spot: _Spot) -> dict[str, object]:
    summary = spot.node.item
    assert isinstance(summary, Summary)
    words = escape(summary.title.replace(" · ", ", "), limit=_LABEL_CHARACTERS, wrap=13)
    place = {"x": spot.x, "y": spot.y, "xanchor": "right", "xshift": -12, "align": "right"}
    return {"text": words, "showarrow": False, "font": {"size": 11}, **place}


def _next(branches: Sequence[Branch]) -> list[go.Scatter]:
    """The summaries that wait for a megasummary, gathered to a hollow one."""
    rows = [y for y, branch in enumerate(branches) if branch.buffered]
    if not rows:
        return []
    colour, middle = LEVEL_COLOURS["megasummary"], fmean(rows)
    lines = go.Scatter(
        x=[x for _ in rows for x in (_MEGASUMMARY_X, _SUMMARY_X, None)],
        y=[y for row in rows for y in (middle, row, None)],
        mode="lines",
        line={"color": colour, "width": 1, "dash": "dot"},
        hoverinfo="skip",
        showlegend=False,
    )
    point = go.Scatter(
        x=[_MEGASUMMARY_X],
        y=[middle],
        mode="markers",
        marker={"color": colour, "symbol": "circle-open", "size": 18, "line": {"width": 2}},
        unselected={"marker": {"opacity": 1}},
        hovertext="The buffer of the next megasummary",
        hoverinfo="text",
        showlegend=False,
    )
    return [lines, point]


def _nodes(spots: Sequence[_Spot]) -> list[go.Scatter]:
    return [
        go.Scatter(
            name=name,
            x=[spot.x for spot in marked],
            y=[spot.y for spot in marked],
            mode="markers",
            marker={"color": colour, "symbol": symbol, "size": size, "line": {"width": 0}}
            | ({"line": {"width": 2}} if symbol.endswith("open") else {}),
            unselected={"marker": {"opacity": 1}},
            customdata=[spot.node.item.id for spot in marked],
            hovertext=[hover_text(s.node.item, s.node.state, limit=240) for s in marked],
            hoverinfo="text",
        )
        for name, (colour, symbol, size) in _MARKS.items()
        if (marked := [spot for spot in spots if spot.mark == name])
    ]


def _rings(spots: Sequence[_Spot], chosen: str | None, sent: Collection[str]) -> list[go.Scatter]:
    groups = (
        ("Match", GOOD, "square-open", [spot for spot in spots if spot.node.matches]),
        ("Sent", GOOD, "circle-open", [spot for spot in spots if spot.node.item.id in sent]),
        ("Chosen", HIGHLIGHT, "circle-open", [s for s in spots if s.node.item.id == chosen]),
    )
    return [
        go.Scatter(
            name=name,
            x=[spot.x for spot in ringed],
            y=[spot.y for spot in ringed],
            mode="markers",
            marker={
                "color": colour,
                "symbol": symbol,
                "size": [_MARKS[spot.mark][2] + 8 for spot in ringed],
                "line": {"width": 2},
            },
            unselected={"marker": {"opacity": 1}},
            hoverinfo="skip",
            legendrank=2000,
        )
        for name, colour, symbol, ringed in groups
        if ringed
    ]


def _label(branch: Branch) -> str:
    if not branch.summary:
        return f"<i>{escape(branch.waiting, limit=_LABEL_CHARACTERS + 8)}</i>"
    summary = branch.summary.item
    assert isinstance(summary, Summary)
    day = f"<b>{summary.time.day} {summary.time:%b}</b>  " if summary.time else ""
    return day + escape(summary.title, limit=_LABEL_CHARACTERS)
