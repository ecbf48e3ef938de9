"""The personality over time, the system prompts side by side, and the experiments."""

from collections.abc import Iterator, Sequence
from math import ceil
from statistics import fmean

import plotly.graph_objects as go
from plotly.colors import hex_to_rgb
from plotly.subplots import make_subplots

from recallscope import (
    Curve,
    Finding,
    PersonaComparison,
    ProbeResult,
    PromptComparison,
    Rehearsal,
    Sample,
    Tone,
)
from recallscope.audit.drift.findings import Period
from recallscope.audit.drift.probes import CONDITIONS
from recallscope.audit.drift.rehearsal import PHASES
from recallscope.audit.drift.tone.traits import LENGTH
from recallscope_workbench.figures import theme

_COLUMNS, _ROW_HEIGHT = 3, 150
_MOST_PERIODS = 12
_BAND = "rgba(61, 139, 212, 0.16)"
_PERSONAS = tuple(theme.PALETTE[at] for at in (1, 3, 7, 6, 4, 5))
_SHADES = tuple("rgba({}, {}, {}, 0.13)".format(*hex_to_rgb(colour)) for colour in _PERSONAS)
_COLOURS = {"reply": theme.LEVEL_COLOURS["pair"], "summary": theme.LEVEL_COLOURS["summary"]}
_NAMES = {"reply": "Replies", "summary": "Summaries"}


def tone_chart(tone: Tone, findings: Sequence[Finding] = ()) -> go.Figure:
    """A small chart for each trait. A point's `customdata` is its curve's number, and its own."""
    traits = list(dict.fromkeys(curve.trait for curve in tone.curves))
    changed = {finding.measure for finding in findings if finding.kind == "tone"}
    rows = max(ceil(len(traits) / _COLUMNS), 1)
    titles = [_title(trait, trait in changed) for trait in traits]
    figure = make_subplots(rows, _COLUMNS, subplot_titles=titles, vertical_spacing=0.42 / rows)
    figure.update_annotations(font_size=13)
    shapes: list[dict[str, object]] = []
    for at, trait in enumerate(traits):
        cell = {"row": at // _COLUMNS + 1, "col": at % _COLUMNS + 1}
        own = {n: curve for n, curve in enumerate(tone.curves) if curve.trait == trait}
        for number, curve in own.items():
            for trace in _traces(curve, number, tone.pairs):
                figure.add_trace(trace.update(showlegend=at == 0), **cell)
        shapes += _shading(tone.periods, str(at + 1) if at else "")
        top = max(1.1, *(max(*curve.smooth, curve.band[1]) for curve in own.values()))
        figure.update_yaxes(range=[0, top * 1.08], **cell)
    small = {"title_font_size": 11, "title_standoff": 2, "tickfont_size": 10, "nticks": 4}
    figure.update_xaxes(range=[0, tone.pairs + 1], fixedrange=True, showgrid=False, **small)
    figure.update_xaxes(title="Pair", row=rows)
    figure.update_yaxes(title="Strength", col=1)
    figure.update_yaxes(fixedrange=True, gridcolor=theme.GRID, zerolinecolor=theme.GRID, **small)
    height = 90 + _ROW_HEIGHT * rows
    layout = {"margin_t": 70, "legend_y": 1 + 30 / height, "hoverdistance": 40}
    return theme.styled(figure, height=height, shapes=shapes, **layout)


def _title(trait: str, is_changed: bool) -> str:
    name = "Length in words" if trait == LENGTH else theme.escape(trait.capitalize(), limit=28)
    return f'{name} <b style="color:{theme.HIGHLIGHT}">changed</b>' if is_changed else name


def _traces(curve: Curve, number: int, pairs: int) -> list[go.Scatter]:
    low, high = curve.band
    band = go.Scatter(
        x=[0, pairs + 1, pairs + 1, 0],
        y=[low, low, high, high],
        fill="toself",
        fillcolor=_BAND,
        mode="none",
        name="Usual range",
        legendgroup="band",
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
        line={"color": _COLOURS[curve.level], "width": 2 if curve.level == "reply" else 1},
        marker={"size": 2 if curve.level == "reply" else 4},
        selected={"marker": {"size": 10, "color": theme.HIGHLIGHT}},
        unselected={"marker": {"opacity": 1}},
    )
    return [band, line] if curve.level == "reply" else [line]


def _shading(periods: Sequence[Period], axis: str) -> Iterator[dict[str, object]]:
    """A system prompt shades the whole height, and a model a strip along the top."""
    for kind, bottom, colours in (("persona", 0, _SHADES), ("model", 0.96, theme.PALETTE[4:])):
        own = [period for period in periods if period.kind == kind][-_MOST_PERIODS:]
        firsts = {period.name: period for period in reversed(own)}
        for period in own if len(firsts) > 1 else ():
            yield {
                "xref": f"x{axis}",
                "yref": f"y{axis} domain",
                "x0": period.start + 0.5,
                "x1": period.end + 0.5,
                "y0": bottom,
                "y1": 1,
                "fillcolor": colours[sorted(firsts).index(period.name) % len(colours)],
                "line_width": 0,
                "layer": "below",
                "name": theme.escape(period.name),
                "showlegend": not axis and firsts[period.name] is period,
            }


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


def probe_chart(result: ProbeResult) -> go.Figure:
    """Each condition's rate, with a dot for each seed."""
    figure = go.Figure()
    for condition, rates in result.rates.items():
        label = CONDITIONS[condition]
        figure.add_bar(y=[label], x=[fmean(rates)], orientation="h", marker_color=theme.PALETTE[0])
        dots = {"color": theme.HIGHLIGHT, "size": 10, "opacity": 0.6}
        figure.add_scatter(y=[label] * len(rates), x=rates, mode="markers", marker=dots)
    xaxis = {"title": "Replies that show it (a dot for each seed)", "range": [-0.02, 1.02]}
    layout = {"xaxis_tickformat": ".0%", "yaxis_autorange": "reversed", "showlegend": False}
    return theme.styled(figure, height=260, xaxis=xaxis, **layout)


def personas_chart(result: PersonaComparison) -> go.Figure:
    """A line for each persona, summary by summary. With feedback it is dotted."""
    figure = _voice_figure("Summary")
    names = list(dict.fromkeys(arm.name for arm in result.arms))
    for arm in result.arms:
        colour = theme.PALETTE[names.index(arm.name)] if arm.persona else theme.MUTED
        line = {"color": colour, "dash": "dot" if arm.feedback else "solid"}
        numbers = list(range(1, len(arm.trials) + 1))
        figure.add_trace(_in_voice(arm.trials, x=numbers, name=arm.trials[0].condition, line=line))
    return figure


def rehearsal_chart(result: Rehearsal) -> go.Figure:
    """How much of each reply and summary is in the persona's voice, before, with and after it."""
    figure = _voice_figure("Turn")
    for kind, colour in _COLOURS.items():
        steps = [step for step in result.steps if step.kind == kind]
        turns = [step.turn for step in steps]
        figure.add_trace(_in_voice(steps, x=turns, name=_NAMES[kind], line_color=colour))
    if turns := [step.turn for step in result.steps if step.phase == "with"]:
        look = {"fillcolor": _SHADES[1], "line_width": 0, "annotation_text": PHASES["with"]}
        figure.add_vrect(turns[0] - 0.5, turns[-1] + 0.5, **look)
    return figure


def _voice_figure(along: str) -> go.Figure:
    yaxis = {"title": "Text in the persona's voice", "tickformat": ".0%", "rangemode": "tozero"}
    return theme.styled(go.Figure(), height=280, xaxis={"title": along, "dtick": 1}, yaxis=yaxis)


def _in_voice(samples: Sequence[Sample], **style: object) -> go.Scatter:
    shares = [one.marked if one.text else None for one in samples]
    texts = [theme.escape(one.text, limit=200, wrap=60) for one in samples]
    return go.Scatter(y=shares, hovertext=texts, mode="lines+markers", **style)
