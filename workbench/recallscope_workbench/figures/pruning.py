"""A prune plan at a glance: what stays, and what each candidate would cost."""

from collections.abc import Sequence

import plotly.graph_objects as go
from plotly.subplots import make_subplots

from recallscope.curation.prune_plan import PruneCandidate, PrunePlan
from recallscope.records.sides import said
from recallscope.text.names import key_terms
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

_PROTECTED = {
    "unsummarised": ("Not summarised yet", MUTED),
    "recent": ("Recent", PALETTE[6]),
    "pinned": ("Pinned", GOOD),
}


def store_figure(plan: PrunePlan) -> go.Figure:
    """The live pairs as one bar: candidates, the rest, and each kind that is never pruned."""
    going = len(plan.candidates)
    parts = [
        ("Candidates", going, HIGHLIGHT),
        (
            "Could go later",
            plan.pairs - going - sum(plan.protected.values()),
            LEVEL_COLOURS["pair"],
        ),
        *((name, plan.protected[key], colour) for key, (name, colour) in _PROTECTED.items()),
    ]
    figure = go.Figure()
    for name, count, colour in parts:
        figure.add_bar(
            name=f"{name}: {count:,}",
            x=[count],
            orientation="h",
            marker_color=colour,
            hovertemplate=f"{name}: {count:,}<extra></extra>",
        )
    if plan.limit < plan.pairs:
        figure.add_vline(plan.limit, line_dash="dash", annotation_text="Size limit")
    return styled(
        figure,
        height=140,  # with room for a legend of three lines, in a narrow window
        barmode="stack",
        legend_traceorder="normal",
        xaxis={
            "ticksuffix": " pairs",
            "fixedrange": True,
            "showgrid": False,
        },
        yaxis={"visible": False, "fixedrange": True},
    )


def candidates_figure(candidates: Sequence[PruneCandidate]) -> go.Figure:
    """For each candidate in order: its retrievals against its chances, and what would be lost."""
    lost = [len(each.missing) for each in candidates]
    kept = [len(key_terms(said(each.pair))) - len(each.missing) for each in candidates]
    recalled = [each.retrievals for each in candidates]
    passed = [max(each.chances - each.retrievals, 0) for each in candidates]
    figure = make_subplots(cols=2, horizontal_spacing=0.04)
    for name, values, colour, column in (
        ("Turns that recalled it", recalled, LEVEL_COLOURS["pair"], 1),
        ("Turns that did not", passed, MUTED, 1),
        ("Its summary lacks", lost, HIGHLIGHT, 2),
        ("Its summary keeps", kept, GOOD, 2),
    ):
        figure.add_bar(
            name=name,
            x=list(range(1, len(candidates) + 1)),
            y=values,
            customdata=[each.pair.id for each in candidates],
            hovertext=[escape(each.pair.text, limit=120, wrap=50) for each in candidates],
            hovertemplate=f"%{{hovertext}}<br>{name}: %{{y:,}}<extra></extra>",
            marker_color=colour,
            row=1,
            col=column,
        )
    figure.update_xaxes(title="Candidate, in order", fixedrange=True)
    for column, title, top in (
        (
            1,
            "Turns since it was stored",
            max(map(sum, zip(recalled, passed, strict=True)), default=0),
        ),
        (2, "Names and numbers you gave", max(map(sum, zip(lost, kept, strict=True)), default=0)),
    ):
        figure.update_yaxes(
            title=title,
            range=[0, max(top, 1) * 1.05],
            dtick=1 if top < 6 else None,
            gridcolor=GRID,
            fixedrange=True,
            side="left" if column == 1 else "right",  # or its title prints over the other chart
            col=column,
        )
        if not top:
            figure.add_annotation(
                text="No chat turn since these were stored" if column == 1 else "They hold none",
                x=(len(candidates) + 1) / 2,
                y=0.5,
                showarrow=False,
                row=1,
                col=column,
            )
    return styled(figure, height=280, barmode="stack", legend_traceorder="normal")
