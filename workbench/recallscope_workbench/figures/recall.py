"""Charts of one recall: scores, chances, and the prompt's tokens."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from recallscope.audit.chances import (
    Chances,
    Mentions,
    Redrawn,
    chances,
    curves,
    percent,
    pool_of,
    redraw,
)
from recallscope.audit.influence import Influence
from recallscope.audit.rank import Ranked
from recallscope.recall.select import Pool
from recallscope.records.memory import Item, Pair
from recallscope.records.messages import Prompt
from recallscope.records.recall import Search
from recallscope.settings import Settings
from recallscope.settings.parts import label_of
from recallscope.view import Snapshot
from recallscope_workbench.figures.theme import (
    GRID,
    HIGHLIGHT,
    LEVEL_COLOURS,
    MUTED,
    PALETTE,
    escape,
    styled,
)

DRAWN = LEVEL_COLOURS["pair"]
# The first of the palette is the colour of what was drawn.
_PART_COLOURS = (*PALETTE[1:], "#8C6D46", "#6B7280")
_RELEVANCE = "#7B2D8E"
_STEPS = (1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 6, 8)  # about equal on a logarithmic scale
_ROW_PIXELS = 25
_CURVE_PIXELS = 150
_LETTER_SHARE, _LINE_SHARE = 0.012, 14 / _CURVE_PIXELS  # of the curves' width and height
_GAP_PIXELS = 78
_ASSOCIATIONS_SHOWN = 4


def temperatures(settings: Settings) -> list[float]:
    """0, then logarithmic steps over the useful range, and the temperature of `settings`."""
    powers = range(_coldest_power(settings), 1)
    steps = {round(step * 10**power, 6) for power in powers for step in _STEPS}
    return sorted({0.0, *map(float, steps), 10.0, settings.temperature})


def gist(item: Item) -> str:
    """What a memory is known by: for a pair, what the user said."""
    return (item.input if isinstance(item, Pair) and item.input else item.text) or "(erased)"


def candidates_figure(
    search: Search, settings: Settings, snapshot: Snapshot, mentions: Mentions | None = None
) -> go.Figure:
    """The best candidates' scores in parts, their chances, and those chances over temperature."""
    pool = pool_of(search, settings)
    places = shown_places(pool, search, settings)
    shown = [pool.ids[place] for place in places]
    by_id = {candidate.id: candidate for candidate in search.candidates}
    names = [
        f"{escape(gist(snapshot.get(one)), limit=44)}  <b>{place + 1}</b>"
        for place, one in zip(places, shown, strict=True)
    ]
    steps = temperatures(settings)[1:]
    lines = curves(pool, settings, steps, mentions)[places]
    figure = go.Figure(
        [
            *_chance_marks(len(shown)),
            *_part_bars([by_id[one].parts for one in shown]),
            *_curve_lines(steps, lines, places, settings.n),
        ]
    )
    _lay_out(figure, names, steps)
    figure.update_layout(annotations=_curve_numbers(steps, lines, settings.n))
    odds, drawn = chances(pool, settings, mentions), redraw(pool, settings, search.seed, mentions)
    moves = _moves(places, odds, drawn, settings)
    for trace, values in zip(figure.data, moves, strict=False):
        trace.update(values)
    return figure


def shown_places(pool: Pool, search: Search, settings: Settings) -> list[int]:
    """The best candidates, those that were drawn, and the first few loose associations."""
    loose = [] if pool.associations is None else np.flatnonzero(pool.associations).tolist()
    drawn = [place for place, id in enumerate(pool.ids) if id in search.drawn]
    best = range(min(max(10, settings.n + 4), len(pool.ids)))
    return sorted({*best, *drawn, *loose[:_ASSOCIATIONS_SHOWN]})[:30]


class MovingFigure(go.Figure):  # type: ignore[misc]
    """A `candidates_figure` for a slider. Plotly's checking and copying is done only once."""

    def __init__(self, figure: go.Figure) -> None:
        super().__init__()
        self._plain: dict[str, Any] = figure.to_dict()

    def move(self, places: list[int], odds: Chances, drawn: Redrawn, settings: Settings) -> None:
        """Show another draw."""
        moves = _moves(places, odds, drawn, settings)
        for trace, values in zip(self._plain["data"], moves, strict=False):
            trace.update(values)

    def to_dict(self) -> dict[str, Any]:
        return self._plain


def parts_figure(places: Mapping[str, Ranked]) -> go.Figure:
    """Some memories' scores, part by part and side by side."""
    colours = (HIGHLIGHT, DRAWN)
    bars = [
        go.Bar(
            name=escape(name),
            x=[label_of(part) for part in place.parts] + ["<b>Score</b>"],
            y=[*place.parts.values(), place.score],
            marker_color=colour,
            texttemplate="%{y:.2f}",
            textposition="outside",
            cliponaxis=False,
            hoverinfo="skip",
        )
        for (name, place), colour in zip(places.items(), colours, strict=False)
    ]
    layout = {"xaxis_title": "Part of the score", "yaxis_title": "Points"}
    return styled(go.Figure(bars), height=280, barmode="group", showlegend=True, **layout)


def tokens_figure(prompt: Prompt) -> go.Figure:
    """The prompt's tokens by section."""
    sizes = prompt.tokens
    bar = go.Bar(
        x=list(sizes.values()),
        y=[escape(section.capitalize()) for section in sizes],
        orientation="h",
        marker_color=[DRAWN if section == "recalled" else MUTED for section in sizes],
        texttemplate="%{x:,}",
        textposition="outside",
        cliponaxis=False,
        hoverinfo="skip",
    )
    return styled(
        go.Figure(bar),
        height=70 + 26 * len(sizes),
        margin={"t": 4, "r": 48},
        xaxis_title="Tokens, estimated",
        yaxis={"autorange": "reversed", "showgrid": False},
    )


def influence_figure(found: Influence) -> go.Figure:
    """How far apart two replies are when the seed differs, and when the memory does too."""
    rows = (("Another seed", found.within, MUTED), ("Memory removed", found.between, HIGHLIGHT))
    boxes = [
        go.Box(
            x=distances,
            name=name,
            marker_color=colour,
            boxpoints="all",
            pointpos=0,
            jitter=0.5,
            hoverinfo="skip",
        )
        for name, distances, colour in rows
    ]
    axis = {"title": "Distance between two replies (1 − cosine)", "rangemode": "tozero"}
    return styled(go.Figure(boxes), height=210, showlegend=False, margin={"t": 4}, xaxis=axis)


def _moves(
    places: Sequence[int], odds: Chances, draw: Redrawn, settings: Settings
) -> list[dict[str, Any]]:
    """The values of the `_chance_marks`."""
    fates = dict.fromkeys(draw.sent, " · in brief")
    fates |= {place: " · drawn" for place in draw.drawn if place in draw.sent}
    sent = {
        "x": [odds.sent[place] for place in places],
        "marker": {"color": [DRAWN if place in fates else MUTED for place in places]},
        "text": [percent(odds.sent[place]) + fates.get(place, "") for place in places],
    }
    # A logarithmic axis has no 0, so that stands at its cold end.
    position = settings.temperature or 10.0 ** _coldest_power(settings)
    return [sent, {"x": [position] * 2, "text": ["", f"T = {settings.temperature:g}"]}]


def _coldest_power(settings: Settings) -> int:
    return -2 if settings.standardise else -3


def _chance_marks(count: int) -> list[Any]:
    """The traces that move with the draw."""
    return [
        go.Bar(
            name="Sent",
            y=list(range(count)),
            xaxis="x2",
            orientation="h",
            textposition="outside",
            cliponaxis=False,
            constraintext="none",
            showlegend=False,
            hoverinfo="skip",
        ),
        go.Scatter(
            y=[0, 1.04],
            mode="lines+text",
            textposition="top center",
            textfont_color=HIGHLIGHT,
            line={"color": HIGHLIGHT, "width": 2},
            cliponaxis=False,
            showlegend=False,
            hoverinfo="skip",
            xaxis="x3",
            yaxis="y2",
        ),
    ]


def _part_bars(parts: Sequence[Mapping[str, float]]) -> list[go.Bar]:
    return [
        go.Bar(
            name=label_of(name),
            x=[one[name] for one in parts],
            y=list(range(len(parts))),
            orientation="h",
            marker_color=_RELEVANCE if name == "rerank" else _PART_COLOURS[at % len(_PART_COLOURS)],
            hovertemplate=f"{label_of(name)}: %{{x:.3f}}<extra></extra>",
        )
        for at, name in enumerate(parts[0] if parts else ())
        if any(one[name] for one in parts)
    ]


def _curve_lines(
    steps: Sequence[float], lines: np.ndarray, places: list[int], n: int
) -> list[go.Scatter]:
    """One trace for the best N and one for the rest, since each trace slows every redraw."""
    traces = []
    for ranks, colour in ((range(n, len(lines)), MUTED), (range(min(n, len(lines))), DRAWN)):
        x = [step for _ in ranks for step in (*steps, None)]
        y = [chance for rank in ranks for chance in (*lines[rank], None)]
        traces.append(
            go.Scatter(
                x=np.array(x, np.float32),
                y=np.array(y, np.float32),
                customdata=np.repeat([places[rank] + 1 for rank in ranks], len(steps) + 1),
                mode="lines",
                line={"color": colour, "width": 1.5},
                showlegend=False,
                hovertemplate="Candidate %{customdata}: %{y:.0%} at T = %{x:.3~g}<extra></extra>",
                xaxis="x3",
                yaxis="y2",
            )
        )
    return traces


def _curve_numbers(steps: Sequence[float], lines: np.ndarray, n: int) -> list[dict[str, Any]]:
    """The best N are numbered halfway down, and the runner-up at its peak.

    Curves that run together there share a label.
    """
    powers, numbers = np.log10(steps), list[dict[str, Any]]()
    for rank, line in enumerate(lines[: n + 1]):
        at = np.abs(line - (line[0] + line[-1]) / 2).argmin() if rank < n else line.argmax()
        x, y = powers[at], line[at]
        for other in numbers:
            width = _LETTER_SHARE * np.ptp(powers) * (len(other["text"]) + 1)
            if abs(x - other["x"]) < width and abs(y - other["y"]) < _LINE_SHARE:
                other["text"] += f", {rank + 1}"
                break
        else:
            place = {"x": x, "y": y, "xref": "x3", "yref": "y2", "xanchor": "left"}
            font = {"color": DRAWN if rank < n else MUTED}
            numbers.append(
                {"text": str(rank + 1), "showarrow": False, "yshift": 8, "font": font, **place}
            )
    return numbers


def _lay_out(figure: go.Figure, names: Sequence[str], steps: Sequence[float]) -> None:
    inner = _ROW_PIXELS * max(len(names), 3) + _GAP_PIXELS + _CURVE_PIXELS
    fixed = {"fixedrange": True, "gridcolor": GRID, "zerolinecolor": GRID}
    share = {"tickformat": ".0%", "tickvals": [0, 0.5, 1], **fixed}
    styled(
        figure,
        height=inner + 84,
        barmode="relative",
        bargap=0.25,
        legend={"traceorder": "normal", "itemclick": False, "itemdoubleclick": False},
        xaxis={"domain": [0, 0.44], "title": "Score, in its parts", "showgrid": True, **fixed},
        xaxis2={
            "domain": [0.5, 1],
            "range": [0, 1.5],
            "title": "Chance of being sent",
            "anchor": "y",
            "showgrid": True,
            **share,
        },
        yaxis={
            "domain": [(_GAP_PIXELS + _CURVE_PIXELS) / inner, 1],
            "range": [len(names) - 0.5, -0.5],
            "tickvals": list(range(len(names))),
            "ticktext": names,
            "showgrid": False,
            "zeroline": False,
            "fixedrange": True,
        },
        xaxis3={
            "type": "log",
            "range": np.log10([steps[0], steps[-1]]).tolist(),
            "tickvals": [t for t in steps if f"{t:e}"[:4] in ("1.00", "3.00")],
            "title": "Temperature",
            "anchor": "y2",
            **fixed,
        },
        yaxis2={
            "domain": [0, _CURVE_PIXELS / inner],
            "range": [0, 1.05],
            "title": "Chance of being sent",
            "anchor": "x3",
            **share,
        },
    )
    figure.data[0].update(width=0.75, offset=-0.375, base=0)
