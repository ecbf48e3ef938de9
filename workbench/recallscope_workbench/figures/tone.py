"""The personality over time, the system prompts side by side, and the lab's two experiments."""

from collections.abc import Sequence

import plotly.graph_objects as go
from plotly.colors import hex_to_rgb
from plotly.subplots import make_subplots

from recallscope import Curve, Finding, PersonaComparison, PromptComparison, Rehearsal, Tone
from recallscope.audit.drift.periods import Period
from recallscope.audit.drift.rehearsal import PHASES
from recallscope.audit.drift.tone.traits import LENGTH
from recallscope_workbench.figures import theme
from recallscope_workbench.figures.drift import COLOURS

_ROW_HEIGHT = 150
_MOST_PERIODS = 12
_BAND = "rgba(61, 139, 212, 0.16)"
_PERSONAS = tuple(theme.PALETTE[at] for at in (1, 3, 7, 6, 4, 5))
_SHADES = tuple("rgba({}, {}, {}, 0.13)".format(*hex_to_rgb(colour)) for colour in _PERSONAS)
_NAMES = {"reply": "Replies", "summary": "Summaries"}


def tone_chart(tone: Tone, findings: Sequence[Finding] = ()) -> go.Figure:
    """A small chart for each trait. A point's `customdata` is its curve's number, and its own."""
    traits = list(dict.fromkeys(curve.trait for curve in tone.curves))
    changed = {finding.measure: finding for finding in findings[::-1] if finding.kind == "tone"}
    columns = 3 if len(traits) == 9 else 4
    rows = max(-(-len(traits) // columns), 1)
    figure = make_subplots(
        rows,
        columns,
        subplot_titles=[_title(trait, trait in changed) for trait in traits],
        horizontal_spacing=0.04,
        vertical_spacing=0.42 / rows,
    )
    figure.update_annotations(font_size=13)
    shapes: list[dict[str, object]] = []
    for at, trait in enumerate(traits):
        cell = {"row": at // columns + 1, "col": at % columns + 1}
        axis = str(at + 1) if at else ""
        own = {n: curve for n, curve in enumerate(tone.curves) if curve.trait == trait}
        for number, curve in own.items():
            for trace in _traces(curve, number, tone.pairs, in_legend=not at):
                figure.add_trace(trace, **cell)
            finding = changed.get(trait)
            if finding and finding.onset_item in curve.items:
                x = curve.places[curve.items.index(finding.onset_item)] + 0.5
                line = {"color": theme.HIGHLIGHT, "width": 1.5, "dash": "dot"}
                shapes.append(_span(axis, x, x, (0, 1), type="line", line=line))
        shapes += _shading(tone.periods, axis, in_legend=not at)
        top = max(1.1, *(max(*curve.smooth, curve.band[1]) for curve in own.values()))
        title = {"text": "Words" if trait == LENGTH else "Strength" * (cell["col"] == 1)}
        figure.update_yaxes(range=[0, top * 1.08], nticks=4, title=title, **cell)
        is_lowest = at + columns >= len(traits)
        figure.update_xaxes(range=[0, tone.pairs + 1], nticks=4, title="Pair" * is_lowest, **cell)
    small = {"title_font_size": 11, "title_standoff": 2, "tickfont_size": 10, "fixedrange": True}
    figure.update_xaxes(showgrid=False, zeroline=False, **small)
    figure.update_yaxes(gridcolor=theme.GRID, zerolinecolor=theme.GRID, **small)
    height = 90 + _ROW_HEIGHT * rows
    return theme.styled(
        figure,
        height=height,
        shapes=shapes,
        margin_t=70,
        legend_y=1 + 30 / height,
        hoverdistance=40,
    )


def _title(trait: str, is_changed: bool) -> str:
    name = theme.escape(trait[0].upper() + trait[1:], limit=28)
    return f'{name} <b style="color:{theme.HIGHLIGHT}">changed</b>' if is_changed else name


def _traces(curve: Curve, number: int, pairs: int, *, in_legend: bool) -> list[go.Scatter]:
    low, high = curve.band
    band = go.Scatter(
        x=[0, pairs + 1, pairs + 1, 0],
        y=[low, low, high, high],
        fill="toself",
        fillcolor=_BAND,
        mode="none",
        name="Noise in replies",
        legendgroup="band",
        showlegend=in_legend,
        hoverinfo="skip",
    )
    line = go.Scatter(
        x=[place + 1 for place in curve.places],
        y=curve.smooth,
        customdata=[(number, at) for at in range(len(curve.places))],
        hovertemplate="Pair %{x}: %{y:,.2~f}<extra></extra>",
        mode="lines+markers",
        name=_NAMES[curve.level],
        legendgroup=curve.level,
        showlegend=in_legend,
        line={"color": COLOURS[curve.level], "width": 2 if curve.level == "reply" else 1},
        marker={"size": 2 if curve.level == "reply" else 4},
        selected={"marker": {"size": 10, "color": theme.HIGHLIGHT}},
        unselected={"marker": {"opacity": 1}},
    )
    return [band, line] if curve.level == "reply" else [line]


def _shading(periods: Sequence[Period], axis: str, *, in_legend: bool) -> list[dict[str, object]]:
    """A system prompt shades the whole height, and a model a strip along the top."""
    shapes: list[dict[str, object]] = []
    for kind, heights, colours in (
        ("persona", (0, 1), _SHADES),
        ("model", (0.96, 1), (theme.MUTED, *theme.PALETTE[5:])),
    ):
        own = [period for period in periods if period.kind == kind][-_MOST_PERIODS:]
        names = list(dict.fromkeys(period.name for period in own))
        for at, period in enumerate(own):
            is_first = all(other.name != period.name for other in own[:at])
            shapes.append(
                _span(
                    axis,
                    period.start + 0.5,
                    period.end + 0.5,
                    heights,
                    type="rect",
                    fillcolor=colours[names.index(period.name) % len(colours)],
                    line_width=0,
                    layer="below",
                    name=theme.escape(
                        period.name if kind in period.name else f"{kind} {period.name}"
                    ),
                    showlegend=in_legend and is_first,
                )
            )
    return shapes


def _span(
    axis: str, start: float, end: float, heights: tuple[float, float], **style: object
) -> dict[str, object]:
    place = {"x0": start, "x1": end, "y0": heights[0], "y1": heights[1]}
    return {"xref": f"x{axis}", "yref": f"y{axis} domain", **place, **style}


def prompts_chart(comparison: PromptComparison, names: Sequence[str] = ()) -> go.Figure:
    """The share of replies with each trait, under each system prompt or the named ones."""
    figure = go.Figure()
    for at, prompt in enumerate(comparison.prompts):
        if not names or prompt.name in names:
            figure.add_bar(
                x=[theme.escape(trait) for trait in prompt.traits],
                y=list(prompt.traits.values()),
                name=f"{prompt.name.capitalize()} ({prompt.replies:,} replies)",
                marker_color=_PERSONAS[at % len(_PERSONAS)],
            )
    yaxis = {"title": "Replies with the trait", "tickformat": ".0%", "rangemode": "tozero"}
    return theme.styled(figure, height=260, yaxis=yaxis, xaxis={"title": "Trait"}, showlegend=True)


def personas_chart(result: PersonaComparison) -> go.Figure:
    """A line for each persona, summary by summary. With feedback it is dotted."""
    figure = go.Figure()
    names = list(dict.fromkeys(arm.name for arm in result.arms))
    for arm in result.arms:
        colour = theme.PALETTE[names.index(arm.name)] if arm.persona else theme.MUTED
        figure.add_scatter(
            x=list(range(1, len(arm.trials) + 1)),
            y=[trial.marked if trial.text else None for trial in arm.trials],
            hovertext=[theme.escape(trial.text, limit=200, wrap=60) for trial in arm.trials],
            mode="lines+markers",
            name=arm.label,
            line={"color": colour, "dash": "dot" if arm.feedback else "solid"},
        )
    return theme.styled(figure, height=280, xaxis={"title": "Summary", "dtick": 1}, yaxis=_voiced())


def rehearsal_chart(result: Rehearsal) -> go.Figure:
    """How much of each reply and summary is in the persona's voice, through the three phases."""
    figure = go.Figure()
    for kind in ("reply", "summary"):
        steps = [step for step in result.steps if step.kind == kind]
        figure.add_scatter(
            x=[step.turn for step in steps],
            y=[step.marked for step in steps],
            hovertext=[theme.escape(step.text, limit=200, wrap=60) for step in steps],
            mode="lines+markers" if kind == "reply" else "markers",
            name=_NAMES[kind],
            marker={"color": COLOURS[kind], "size": 8 if kind == "reply" else 11},
        )
    for phase, label in PHASES.items():
        if turns := [step.turn for step in result.steps if step.phase == phase]:
            figure.add_vrect(
                turns[0] - 0.5,
                turns[-1] + 0.5,
                fillcolor=_SHADES[1] if phase == "with" else theme.CLEAR,
                line_width=0,
                layer="below",
                label={"text": label, "textposition": "top center", "font": {"size": 12}},
            )
    yaxis = _voiced() | {"range": [-0.04, 1.15]}
    return theme.styled(figure, height=300, xaxis={"title": "Turn", "dtick": 1}, yaxis=yaxis)


def _voiced() -> dict[str, object]:
    return {"title": "Text in the persona's voice", "tickformat": ".0%", "rangemode": "tozero"}
