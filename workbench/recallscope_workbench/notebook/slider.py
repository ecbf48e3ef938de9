"""The live temperature slider."""

from dataclasses import replace
from html import escape
from typing import Any

import ipywidgets as widgets
import plotly.graph_objects as go

from recallscope import Memory
from recallscope.audit.chances import chances, mentions_of, percent, pool_of
from recallscope.errors import InputError, RecallscopeError
from recallscope.view import StoreView
from recallscope_workbench.figures.recall import candidates_figure, temperatures


def temperature_slider(memory: Memory, turn: str | None = None) -> Any:
    """A widget that redraws a turn's chances as the temperature moves; the latest turn by default.

    Moving it calls no model and writes nothing. Only its button saves the temperature.
    """
    trace = memory.trace(turn)
    pool = pool_of(trace.search, trace.settings)
    if not pool.ids:
        raise InputError("That turn had no candidates, so temperature changes nothing.")
    if (declined := trace.search.declined) and trace.search.is_closed:
        raise InputError(f"That turn recalled nothing, at any temperature. {declined.reason}")
    then = StoreView(memory).snapshot(trace.search.position)
    mentions = mentions_of(trace.search, trace.prompt)
    figure = go.FigureWidget(candidates_figure(trace.search, trace.settings, then, mentions))
    slider = widgets.SelectionSlider(
        options=[(f"{step:g}", step) for step in temperatures(trace.settings)],
        value=trace.settings.temperature,
        description="Temperature",
        tooltip="0 takes the best; higher draws more widely.",
        layout={"width": "30em"},
        style={"description_width": "initial"},
    )
    again = widgets.Button(description="Draw again", tooltip="Draw with another seed.")
    apply = widgets.Button(
        description="Apply", tooltip="Use this temperature from the next turn.", disabled=True
    )
    sentence = widgets.HTML()
    seed = trace.search.seed

    def show(*event: object) -> None:
        settings = trace.settings.changed(temperature=slider.value)
        odds = chances(pool, settings, mentions)
        fresh = candidates_figure(replace(trace.search, seed=seed), settings, then, mentions)
        with figure.batch_update():
            for shown, new in zip(figure.data, fresh.data, strict=True):
                shown.update(new)
        sentence.value = (
            f"At T = {slider.value:g} the best match has a chance of {percent(odds.sent[0])} to "
            f"be sent. What two draws send differs by {odds.variety:.0%}."
        )

    def draw_again(button: object) -> None:
        nonlocal seed
        seed += 1
        show()

    def save(button: object) -> None:
        try:
            was = memory.settings.temperature
            memory.configure(temperature=slider.value)
            sentence.value = f"The saved temperature is {slider.value:g}."
            if was != slider.value:
                sentence.value += f" memory.undo_configure() takes it back to {was:g}."
        except RecallscopeError as error:  # a callback's traceback goes to a log that nobody reads
            sentence.value = escape(str(error))

    slider.observe(show, names="value")
    slider.observe(lambda _: setattr(apply, "disabled", False), names="value")
    again.on_click(draw_again)
    apply.on_click(save)
    show()
    return widgets.VBox([widgets.HBox([slider, again, apply]), sentence, figure])
