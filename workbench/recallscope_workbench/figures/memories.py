"""When the listed memories were said."""

from collections.abc import Mapping
from datetime import date

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from recallscope.records.memory import Kind
from recallscope_workbench.figures.theme import LEVEL_COLOURS, styled

_MOST_BARS = 120
_DAY_MS = 86_400_000


def timeline_figure(days: Mapping[Kind, NDArray[np.int32]]) -> go.Figure:
    """Stacked counts by level over time, from the ordinals of their days. A bar may span days."""
    first = min((int(each.min()) for each in days.values()), default=1)
    last = max((int(each.max()) for each in days.values()), default=1)
    span = (last - first) // _MOST_BARS + 1
    figure = go.Figure()
    for kind, ordinals in days.items():
        counts = np.bincount((ordinals - first) // span)
        bars = np.flatnonzero(counts)
        figure.add_bar(
            name=kind,
            x=[date.fromordinal(first + int(bar) * span) for bar in bars],
            y=counts[bars].tolist(),
            width=span * _DAY_MS * 0.8,
            marker_color=LEVEL_COLOURS[kind],
            hovertemplate=f"{'From ' * (span > 1)}%{{x|%-d %B %Y}}: %{{y:,}}",
        )
    margin = max(span, (14 - (last - first)) // 2)  # so that a single day is no wall of colour
    ends = [date.fromordinal(max(day, 1)) for day in (first - margin, last + margin)]
    return styled(
        figure,
        height=150,
        barmode="stack",
        showlegend=True,
        legend_traceorder="normal",
        xaxis={"type": "date", "range": ends, "fixedrange": True},
        yaxis={
            "title": "Per day" if span == 1 else f"Per {span} days",
            "fixedrange": True,
            "dtick": 1 if sum(map(len, days.values())) < 5 else None,
        },
    )
