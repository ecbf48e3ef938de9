"""A draw's odds in a narrow chart, to stand beside the chat."""

from collections.abc import Sequence

import plotly.graph_objects as go

from recallscope import Chances
from recallscope.audit.chances import percent
from recallscope_workbench.figures.theme import LEVEL_COLOURS, MUTED, escape, styled

_ROW_PIXELS = 40


def odds_figure(names: Sequence[str], odds: Chances, drawn: Sequence[int]) -> go.Figure:
    """A bar for each of the named candidates, which are the best of the pool."""
    rows = list(range(len(names)))
    among = [odds.among[row] for row in rows]
    bars = go.Bar(
        x=among,
        y=rows,
        orientation="h",
        width=0.36,
        marker_color=[LEVEL_COLOURS["pair"] if row in drawn else MUTED for row in rows],
        text=[percent(chance) for chance in among],
        textposition="outside",
        constraintext="none",
        cliponaxis=False,
        hoverinfo="skip",
    )
    look = {"x": 0, "xanchor": "left", "showarrow": False, "font": {"size": 12}, "borderpad": 0}
    return styled(
        go.Figure(bars),
        height=50 + _ROW_PIXELS * len(rows),
        margin={"t": 0, "l": 0, "r": 0},
        annotations=[{"y": at - 0.42, "text": escape(names[at], limit=52), **look} for at in rows],
        xaxis={
            "title": "Chance of being drawn",
            "range": [0, 1.3],
            "tickvals": [0, 0.5, 1],
            "tickformat": ".0%",
            "fixedrange": True,
        },
        yaxis={"range": [len(rows) - 0.6, -0.7], "visible": False, "fixedrange": True},
    )
