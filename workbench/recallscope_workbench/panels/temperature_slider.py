"""The live slider for recall's temperature, on Chat and on Recall."""

from collections.abc import Collection

import streamlit as st

from recallscope.audit.chances import Redrawn
from recallscope.recall.select import Pool
from recallscope.settings import Settings
from recallscope.text.plural import counted
from recallscope_workbench.figures.recall import temperatures


def slider(settings: Settings, *, key: str, start: float | None = None) -> float:
    """It starts at `start`, or else at the temperature of `settings`."""
    chosen: float = st.select_slider(
        "Recall temperature",
        sorted({*temperatures(settings), start or 0.0}),
        settings.temperature if start is None else start,
        format_func="{:g}".format,
        key=key,
        help="0 sends what is most relevant. Above 0.3 the draw reaches out to loose associations. "
        "The scale is logarithmic. Moving it calls no model and saves nothing.",
    )
    return chosen


def what_is_sent(pool: Pool, draw: Redrawn, before: Collection[str], *, is_redrawn: bool) -> str:
    """Such as `5 would be sent (3 new, 2 loose associations)`."""
    listed = [place for place in draw.sent if place < len(pool.ids)]
    new = len(draw.sent) - sum(pool.ids[place] in before for place in listed)
    loose = 0 if pool.associations is None else int(pool.associations[listed].sum())
    notes = [f"{new or 'none'} new"] if is_redrawn and draw.sent else []
    notes += [counted(loose, "loose association")] if loose else []
    verb = "would be" if is_redrawn else "were" if len(draw.sent) > 1 else "was"
    sentence = f"{len(draw.sent) or 'none'} {verb} sent"
    return f"{sentence} ({', '.join(notes)})" if notes else sentence
