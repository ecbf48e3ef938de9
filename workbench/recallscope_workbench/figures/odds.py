"""A draw beside the chat: how far from the question it reaches, and the odds of what it sends."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from recallscope import Chances
from recallscope.audit.chances import percent
from recallscope.recall.select import Pool
from recallscope.records.memory import Item
from recallscope_workbench.figures.recall import gist
from recallscope_workbench.figures.theme import GOOD, GRID, LEVEL_COLOURS, MUTED, escape, styled

_ROW_PIXELS = 36
_NEAREST = 0.15  # of the radius, for the best match
_GOLDEN = 0.618  # steps of this share spread any number of points evenly


def reach_figure(
    pool: Pool, items: Sequence[Item], odds: Chances, sent: Sequence[int]
) -> go.Figure:
    """The question is the centre. A lower score lies further out, and a conversation is a slice."""
    scores = pool.scores[: len(items)]
    radii = _NEAREST + (1 - _NEAREST) * (scores.max() - scores) / (np.ptp(scores) or 1)
    conversations = list(dict.fromkeys(item.conversation for item in items))
    width = 360 / len(conversations)
    angles = [
        width * (conversations.index(item.conversation) + 0.1 + 0.8 * (place * _GOLDEN % 1))
        for place, item in enumerate(items)
    ]
    furthest = max((radii[place] for place in sent if place < len(items)), default=0)
    disc = go.Scatterpolar(
        r=[furthest] * 61,
        theta=np.linspace(0, 360, 61),
        mode="lines",
        fill="toself",
        fillcolor="rgba(61, 139, 212, 0.12)",
        line={"color": LEVEL_COLOURS["pair"], "width": 1, "dash": "dot"},
        hoverinfo="skip",
    )
    points = go.Scatterpolar(
        r=radii,
        theta=angles,
        mode="markers",
        marker={
            "color": [_colour(pool, at) if at in sent else MUTED for at in range(len(items))],
            "size": [11 if at in sent else 4 + 6 * odds.sent[at] for at in range(len(items))],
            "line": {"width": 0},
            "opacity": 0.9,
        },
        hovertext=[
            f"{escape(gist(item), limit=90, wrap=32)}<br>Chance of being sent: {percent(chance)}"
            for item, chance in zip(items, odds.sent, strict=True)
        ],
        hoverinfo="text",
    )
    question = go.Scatterpolar(r=[0], theta=[0], mode="text", text="<b>?</b>", hoverinfo="skip")
    edges = [width * at for at in range(len(conversations))] if width < 360 else []
    return styled(
        go.Figure([disc, points, question]),
        height=170,
        margin={"t": 2, "b": 2, "l": 0, "r": 0},
        showlegend=False,
        dragmode=False,
        polar={
            "bgcolor": "rgba(0, 0, 0, 0)",
            "radialaxis": {"range": [0, 1.08], "visible": False},
            "angularaxis": {
                "tickvals": edges,
                "showticklabels": False,
                "gridcolor": GRID,
                "linecolor": GRID,
            },
        },
    )


def odds_figure(
    pool: Pool, items: Sequence[Item], odds: Chances, places: Sequence[int]
) -> go.Figure:
    """A bar for each of these places in the pool."""
    rows, sent = list(range(len(places))), [odds.sent[place] for place in places]
    bars = go.Bar(
        x=sent,
        y=rows,
        orientation="h",
        width=0.3,
        marker_color=[_colour(pool, place) for place in places],
        text=[percent(chance) for chance in sent],
        textposition="outside",
        constraintext="none",
        cliponaxis=False,
        hoverinfo="skip",
    )
    look = {"x": 0, "xanchor": "left", "showarrow": False, "font": {"size": 12}, "borderpad": 0}
    names = [escape(gist(items[place]), limit=48) for place in places]
    return styled(
        go.Figure(bars),
        height=45 + _ROW_PIXELS * len(rows),
        margin={"t": 0, "l": 0, "r": 0},
        annotations=[{"y": at - 0.42, "text": names[at], **look} for at in rows],
        xaxis={
            "title": "Chance of being sent",
            "range": [0, 1.3],
            "tickvals": [0, 0.5, 1],
            "tickformat": ".0%",
            "fixedrange": True,
        },
        yaxis={"range": [len(rows) - 0.6, -0.7], "visible": False, "fixedrange": True},
    )


def _colour(pool: Pool, place: int) -> str:
    is_loose = pool.associations is not None and pool.associations[place]
    return GOOD if is_loose else LEVEL_COLOURS["pair"]
