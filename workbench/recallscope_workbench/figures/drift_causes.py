"""Where a finding came from: its lineage, and the probes' answers."""

from statistics import fmean

import plotly.graph_objects as go

from recallscope.audit.drift.history import History
from recallscope.audit.drift.lineage import Lineage
from recallscope.audit.drift.probes import CONDITIONS, ProbeResult
from recallscope_workbench.figures import theme
from recallscope_workbench.figures.drift import COLOURS, points, row_axis, thinned, time_axis


def lineage_chart(path: Lineage, history: History) -> go.Figure:
    """The loop from the top down, with a line for each recall and each summarising."""
    carriers = {id for exposure in path.exposures for id in exposure.summaries}
    holders = sorted({*path.summaries, *carriers}, key=history.places.__getitem__)
    shown = thinned(path.exposures)
    rows = {
        "First appearance": [path.first],
        "Memories that held it": holders,
        "Turns that recalled them": [exposure.turn for exposure in shown],
        "Replies that have it": list(path.replies),
        "Summaries of the repeats": list(path.heirs),
    }
    links = [((id, 1), (exposure.turn, 2)) for exposure in shown for id in exposure.summaries]
    loop = [((exposure.turn, 2), (exposure.turn, 3)) for exposure in shown if exposure.repeated]
    loop += thinned([((reply, 3), (id, 4)) for id, under in path.heirs.items() for reply in under])
    figure = go.Figure()
    for edges, name, colour in (
        (links, "Recalled", theme.GRID),
        (loop, "Repeated", theme.HIGHLIGHT),
    ):
        figure.add_scatter(
            x=[x for edge in edges for x in (*(history.places[id] + 1 for id, _ in edge), None)],
            y=[y for edge in edges for y in (*(row for _, row in edge), None)],
            mode="lines",
            name=name,
            line={"color": colour, "width": 1.2},
            hoverinfo="skip",
        )
    for row, ids in enumerate(rows.values()):
        kinds = [history.snapshot.get(id).kind for id in thinned(ids)]
        colours = [theme.LEVEL_COLOURS[kind] for kind in kinds]
        figure.add_trace(points(history, ids, row, marker={"color": colours, "size": 9}))
    along = time_axis(history, history.places[path.first])
    return theme.styled(figure, height=340, xaxis=along, yaxis=row_axis(list(rows)))


def probe_chart(result: ProbeResult) -> go.Figure:
    """Each condition's rate, with a dot for each seed."""
    labels = [CONDITIONS[condition] for condition in result.rates]
    rates = list(result.rates.values())
    figure = go.Figure()
    figure.add_bar(
        y=labels,
        x=[fmean(own) for own in rates],
        orientation="h",
        name="Mean",
        marker_color=COLOURS["reply"],
    )
    figure.add_scatter(
        y=[label for label, own in zip(labels, rates, strict=True) for _ in own],
        x=[rate for own in rates for rate in own],
        mode="markers",
        name="One seed",
        marker={"color": theme.HIGHLIGHT, "size": 10, "opacity": 0.6},
    )
    return theme.styled(
        figure,
        height=260,
        xaxis={"title": "Replies that show it", "tickformat": ".0%", "range": [-0.02, 1.02]},
        yaxis={"autorange": "reversed"},
    )
