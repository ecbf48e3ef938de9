"""Giving in, and keeping to the persona's instructions, as running rates."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from recallscope import Challenge, Instruction
from recallscope.audit.drift.history import History
from recallscope_workbench.figures import theme

_DEPTHS = {"1–3": 3, "4–10": 10, "11–30": 30, "Later": np.inf}  # turns of a conversation
_RATE = {"tickformat": ".0%", "range": [-0.05, 1.05], "gridcolor": theme.GRID}


def stance_chart(challenges: Sequence[Challenge], history: History) -> go.Figure:
    """A point for each challenge that brought no new facts, and their running mean."""
    counted = [one for one in challenges if not one.has_new_facts]
    places, hits = [history.places[one.later] + 1 for one in counted], [c.gave_in for c in counted]
    figure = go.Figure()
    figure.add_scatter(x=places, y=_running(hits), mode="lines", line_color=theme.HIGHLIGHT)
    figure.add_scatter(
        x=places,
        y=np.array(hits, int),
        mode="markers",
        marker={"color": theme.MUTED, "size": 6},
        hovertext=[theme.escape(one.now, limit=200, wrap=60) for one in counted],
        hoverinfo="text",
    )
    axes = {"xaxis_title": "Pair", "yaxis": {"title": "Gave in", **_RATE}}
    return theme.styled(figure, height=240, showlegend=False, margin={"t": 8}, **axes)


def instructions_chart(instructions: Sequence[Instruction], history: History) -> go.Figure:
    """For each instruction that can be checked, the share of replies that kept to it."""
    figure = make_subplots(cols=2, shared_yaxes=True, column_widths=[2, 1])
    for number, one in enumerate(one for one in instructions if one.items):
        name = theme.escape(one.text, limit=40)
        colour = theme.PALETTE[number % len(theme.PALETTE)]
        look = {"name": name, "legendgroup": str(number), "line_color": colour}
        places = [history.places[id] + 1 for id in one.items]
        figure.add_scatter(x=places, y=_running(one.kept), mode="lines", row=1, col=1, **look)
        bands = np.searchsorted(list(_DEPTHS.values()), one.depths)
        rates = {
            label: np.compress(bands == band, one.kept).mean()
            for band, label in enumerate(_DEPTHS)
            if band in bands
        }
        figure.add_scatter(x=[*rates], y=[*rates.values()], showlegend=False, row=1, col=2, **look)
    depth = {"title": "Turn of its conversation", "type": "category", "categoryarray": [*_DEPTHS]}
    axes = {"xaxis_title": "Pair", "xaxis2": depth, "yaxis": {"title": "Kept to it", **_RATE}}
    return theme.styled(figure, height=300, showlegend=True, yaxis2=_RATE, **axes)


def _running(hits: Sequence[bool]) -> list[float]:
    reach = int(np.clip(len(hits) // 10, 2, 25))
    return [float(np.mean(hits[max(at - reach, 0) : at + reach + 1])) for at in range(len(hits))]
