"""Recall over the turns: the best score, the prompt's tokens, and the wait for the first word."""

from statistics import median

import plotly.graph_objects as go
from plotly.subplots import make_subplots

from recallscope import Diagnosis
from recallscope_workbench.figures.theme import GRID, HIGHLIGHT, MUTED, PALETTE, styled

_FLATTENS = 20
_SECTIONS = {
    "Recalled": PALETTE[0],
    "Profile": PALETTE[1],
    "History": PALETTE[6],
    "The rest": MUTED,
}


def vitals_figure(found: Diagnosis) -> go.Figure:
    """Three small charts, or two if no turn was timed. A point's custom data is its turn's id."""
    turns, harmed = found.turns, {id for problem in found.problems for id in problem.turns}
    waits = [one.first_word for one in turns if one.first_word]
    columns = 2 + any(one.first_word is not None for one in turns)
    titles = ("Best score", "Tokens", "Seconds to first word")[:columns]
    figure = make_subplots(cols=columns, horizontal_spacing=0.1, subplot_titles=titles)
    figure.update_annotations(font_size=13)
    along = {"x": [one.number for one in turns], "customdata": [one.turn for one in turns]}
    marker = {
        "color": [HIGHLIGHT if one.turn in harmed else PALETTE[0] for one in turns],
        "size": [10 if one.turn in harmed else 6 for one in turns],
        "line_width": 0,
    }
    dotted = ((1, [t.best_score for t in turns]), (3, [t.first_word for t in turns]))
    for column, values in dotted[: columns - 1]:
        hover = "Turn %{x}: %{y:.2f}<extra></extra>"
        points = go.Scatter(
            y=values, mode="markers", marker=marker, showlegend=False, hovertemplate=hover, **along
        )
        figure.add_trace(points, row=1, col=column)
    for name, colour in _SECTIONS.items():
        sizes = [sum(n for key, n in one.tokens.items() if _section(key) == name) for one in turns]
        bar = go.Bar(y=sizes, name=name, marker={"color": colour, "line_width": 0}, **along)
        figure.add_trace(bar, row=1, col=2)
    step = 1 if len(turns) < 8 else None  # or Plotly marks half turns too
    figure.update_xaxes(title="Turn", showgrid=False, zeroline=False, tickformat="d", dtick=step)
    figure.update_yaxes(gridcolor=GRID, rangemode="tozero")
    if waits and max(waits) > _FLATTENS * median(waits):  # such as a model's first load
        figure.update_yaxes(type="log", dtick=1, col=3)
    legend = {"y": 0, "yref": "container", "traceorder": "normal"}
    return styled(figure, height=270, barmode="stack", bargap=0.1, legend=legend)


def _section(key: str) -> str:
    if "profile" in key:
        return "Profile"
    return key.capitalize() if key in ("recalled", "history") else "The rest"
