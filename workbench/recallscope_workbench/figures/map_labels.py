"""The names of the map's regions. The finer ones come out as the map is zoomed."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from recallscope_workbench.figures.theme import CLEAR, escape
from recallscope_workbench.layout.geometry import Floats
from recallscope_workbench.layout.regions import Region

_ZOOMS = (1, 2.2, 5)  # at which the names of each depth come out
_MAP_PIXELS, _LETTER_PIXELS, _FONT = 650, 6.5, 11
_HALF_HEIGHT, _FARTHEST = 17, 48  # pixels: a large name with its margin, and how far it may move


def add_labels(
    figure: go.Figure, regions: Sequence[Region], points: Floats, kept_clear: Floats
) -> go.Figure:
    """Name the regions, but cover no point that is to be `kept_clear`.

    A page is not told of a zoom. But text that does not fit its bar is hidden, so each finer name
    lies in an unseen bar that is wide enough only from some zoom on.
    """
    if not regions:
        return figure
    low, high = points.min(axis=0), points.max(axis=0)
    margin = 0.08 * (high - low) + 1e-3
    wide, tall = (high - low + 2 * margin) / _MAP_PIXELS
    left, right = low[0] - margin[0], high[0] + margin[0]
    fine = [region for region in regions if region.depth]
    widths = np.array([wide * _LETTER_PIXELS * len(one.label) / _ZOOMS[one.depth] for one in fine])
    figure.add_bar(
        orientation="h",
        base=np.array([one.x for one in fine]) - widths / 2,
        x=widths,
        y=[one.y for one in fine],
        width=[tall * 2 * _FONT / _ZOOMS[one.depth] for one in fine],
        text=[escape(one.label) for one in fine],
        textposition="inside",
        insidetextanchor="middle",
        textangle=0,
        textfont={"size": _FONT, "color": "#7A8594"},
        marker={"color": CLEAR, "line": {"width": 0}},
        hoverinfo="skip",
        showlegend=False,
    )
    large = _large([r for r in regions if not r.depth], points, wide, tall, left, right)

    def covers(label: dict[str, Any]) -> bool:
        across = wide * ((_LETTER_PIXELS + 1) * len(label["text"]) / 2 + _HALF_HEIGHT)
        away = abs(kept_clear - (label["x"], label["y"]))
        return bool((away < (across, 1.5 * _HALF_HEIGHT * tall)).all(axis=1).any())

    return figure.update_layout(
        barmode="overlay",
        uniformtext={"minsize": _FONT, "mode": "hide"},
        annotations=[label for label in large if not covers(label)],
        xaxis_range=[left, right],
        yaxis_range=[low[1] - margin[1], high[1] + margin[1]],
    )


def _large(
    regions: Sequence[Region], points: Floats, wide: float, tall: float, left: float, right: float
) -> list[dict[str, Any]]:
    """The largest first; a name moves in from the edge, and down if it would print over another."""
    placed: list[tuple[float, float, float]] = []
    labels = []
    for region in sorted(regions, key=lambda one: -one.size):
        half = wide * (_LETTER_PIXELS + 1) * len(region.label) / 2
        x = min(max(region.x, left + half), right - half)
        y = _clearest(region.y, points[abs(points[:, 0] - x) < half, 1], tall)
        while any(abs(x - u) < half + w and abs(y - v) < 26 * tall for u, v, w in placed):
            y -= 9 * tall
        placed.append((x, y, half))
        look = {"showarrow": False, "bgcolor": "rgba(30, 38, 50, 0.72)", "borderpad": 2}
        font = {"size": 12, "color": "#FFFFFF"}
        labels.append({"x": x, "y": y, "text": escape(region.label), "font": font, **look})
    return labels


def _clearest(centre: float, heights: Floats, tall: float) -> float:
    """The height near a region's centre at which its name hides the fewest points."""

    def cost(pixels: int) -> float:
        hidden = int((abs(heights - centre - pixels * tall) < _HALF_HEIGHT * tall).sum())
        return (1 + hidden) * (1 + abs(pixels) / _FARTHEST)

    return float(centre + tall * min(range(_FARTHEST, -_FARTHEST - 1, -4), key=cost))
