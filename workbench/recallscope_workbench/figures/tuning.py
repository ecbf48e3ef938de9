"""Charts of a sweep over the checks, and of who wins the recalls."""

from collections.abc import Sequence

import plotly.graph_objects as go
from plotly.subplots import make_subplots

from recallscope.audit.evaluation import Evaluation, Trial
from recallscope.audit.usage import Usage
from recallscope_workbench.figures.theme import (
    GOOD,
    GRID,
    HIGHLIGHT,
    LEVEL_COLOURS,
    MUTED,
    PALETTE,
    escape,
    styled,
)


def sweep_figure(found: Evaluation) -> go.Figure:
    """Each trial's recall against its variety, and against its tokens."""
    figure = make_subplots(cols=2, shared_yaxes=True, horizontal_spacing=0.04)
    draws = [trial for trial in found.trials if trial.changes.keys() <= {"n", "temperature"}]
    others = [trial for trial in found.trials if trial not in draws]
    groups = (
        ("Another N or temperature", draws, {"color": MUTED, "size": 8}),
        (
            "Another weight, budget or route",
            others,
            {"color": PALETTE[0], "size": 8, "symbol": "square"},
        ),
        ("As they are", [found.current], {"color": HIGHLIGHT, "size": 14, "symbol": "diamond"}),
        (
            "Recommended",
            [found.recommended] if found.recommended else [],
            {"color": GOOD, "size": 18, "symbol": "star"},
        ),
    )
    for name, trials, marker in groups:
        for column, measure in enumerate(("variety", "tokens") if trials else (), 1):
            points = _points(trials, measure)
            points.update(name=name, legendgroup=name, showlegend=column == 1, marker=marker)
            figure.add_trace(points, row=1, col=column)
    figure.update_xaxes(gridcolor=GRID, showgrid=True).update_yaxes(gridcolor=GRID)
    return styled(
        figure,
        height=380,
        xaxis={"title": "Variety between draws", "tickformat": ".0%"},
        xaxis2={"title": "Tokens recalled"},
        yaxis={"title": "Recall", "tickformat": ".0%"},
    )


def temperature_figure(found: Evaluation) -> go.Figure:
    """What each temperature buys, in variety and subjects, beside the checks that it fails."""
    trials = found.by_temperature
    steps = [f"{temperature:g}" for temperature in trials]
    failing = [len(found.checks) * (1 - trial.recall) for trial in trials.values()]
    panels = (
        ("Variety", [one.variety for one in found.warmth], PALETTE[0], ".0%"),
        ("Subjects sent", [one.subjects for one in found.warmth], GOOD, ".1f"),
        ("Checks failed", failing, HIGHLIGHT, ".1f"),
    )
    figure = make_subplots(cols=3, subplot_titles=[panel[0] for panel in panels])
    sizes = [13 if one == found.settings.temperature else 6 for one in trials]
    for column, (name, values, colour, style) in enumerate(panels, 1):
        line = go.Scatter(
            name=name,
            x=steps,
            y=values,
            line_color=colour,
            marker_size=sizes,
            hovertemplate=f"%{{y:{style}}} at %{{x}}<extra></extra>",
        )
        figure.add_trace(line, row=1, col=column)
        figure.update_yaxes(tickformat=style, rangemode="tozero", gridcolor=GRID, col=column)
    figure.update_xaxes(title="Temperature", type="category").update_annotations(font_size=13)
    return styled(figure, height=260, showlegend=False)


def usage_figure(usage: Usage) -> go.Figure:
    """How many memories were recalled how often; a long tail means that a few take the wins."""
    counts: dict[int, int] = {0: usage.never_count}
    for wins in usage.wins:
        counts[wins] = counts.get(wins, 0) + 1
    often = [standing.wins for standing in usage.too_often]
    flagged = {wins: often.count(wins) for wins in set(often)}
    ordinary = {wins: count - flagged.get(wins, 0) for wins, count in counts.items() if wins}
    groups = (
        ("Never recalled", {0: usage.never_count}, MUTED),
        ("Recalled", ordinary, LEVEL_COLOURS[usage.kind]),
        ("Wins too often", flagged, HIGHLIGHT),
    )
    bars = [
        go.Bar(
            name=name,
            x=list(bars),
            y=list(bars.values()),
            width=0.8,
            marker_color=colour,
            hovertemplate="%{y:,} recalled %{x:,} times<extra></extra>",
        )
        for name, bars, colour in groups
    ]
    noun = "Pairs" if usage.kind == "pair" else "Summaries"
    # A large store's never-recalled would flatten every other bar.
    scale = "log" if usage.never_count > 10 * max(len(usage.wins), 10) else "linear"
    return styled(
        go.Figure(bars),
        height=300,
        barmode="stack",
        legend_traceorder="normal",
        xaxis={"title": "Times recalled", "tickformat": ",d"},
        yaxis={"title": noun, "type": scale},
    )


def _points(trials: Sequence[Trial], measure: str) -> go.Scatter:
    return go.Scatter(
        x=[getattr(trial, measure) for trial in trials],
        y=[trial.recall for trial in trials],
        text=[
            f"{escape(trial.label)}<br>Recall {trial.recall:.0%}, variety {trial.variety:.0%}, "
            f"{trial.tokens:,.0f} tokens"
            for trial in trials
        ],
        mode="markers",
        hoverinfo="text",
    )
