"""One look for every figure: colour-blind safe, and legible on light and dark alike."""

import html
import textwrap
from typing import Any

import plotly.graph_objects as go

from recallscope.records.memory import Kind
from recallscope_workbench.wording import shorten as shorten

LEVEL_COLOURS: dict[Kind, str] = {"pair": "#3D8BD4", "summary": "#E69F00", "megasummary": "#CC79A7"}
# For anything but levels, such as the parts of a score.
PALETTE = ("#3D8BD4", "#009E73", "#E69F00", "#CC79A7", "#56B4E9", "#D55E00", "#8E7CC3", "#B5A642")
SEQUENTIAL = ("#5B5FC7", "#3D8BD4", "#1FA8A0", "#7CC04B", "#E6B400")
HIGHLIGHT = "#D55E00"  # the chosen thing, and warnings
GOOD = "#009E73"
MUTED = "#8C96A3"  # what is pruned, not drawn or out of focus
GRID = "rgba(140, 150, 163, 0.22)"
CLEAR = "rgba(0, 0, 0, 0)"


def styled(figure: go.Figure, *, height: int = 360, **layout: Any) -> go.Figure:
    """Apply the common layout, then `layout`. Text colour is left to the page's theme."""
    figure.update_layout(
        height=height,
        margin={"l": 8, "r": 8, "t": 36, "b": 8},
        paper_bgcolor=CLEAR,
        plot_bgcolor=CLEAR,
        colorway=PALETTE,
        legend={"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "title": None},
        modebar={"bgcolor": CLEAR, "color": MUTED, "activecolor": PALETTE[0]},
        hoverlabel={"align": "left"},
        xaxis={"gridcolor": GRID, "zerolinecolor": GRID, "automargin": True},
        yaxis={"gridcolor": GRID, "zerolinecolor": GRID, "automargin": True},
    )
    return figure.update_layout(**layout) if layout else figure


def escape(text: str, *, limit: int | None = None, wrap: int | None = None) -> str:
    """Text that Plotly shows as it is, cut to `limit` characters and wrapped at `wrap`."""
    text = shorten(text, limit) if limit else text
    lines = textwrap.wrap(text, wrap) if wrap else [text]
    # Beside tags, Plotly reads %{...} as a template and $...$ as TeX.
    return "<br>".join(
        html.escape(line, quote=False).replace("%{", "%&#123;").replace("$", "&#36;")
        for line in lines
    )
