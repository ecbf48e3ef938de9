"""The live slider for recall's temperature, on Chat and on Recall."""

import streamlit as st

from recallscope.settings import Settings
from recallscope_workbench.figures.recall import temperatures


def slider(settings: Settings, *, key: str) -> float:
    """It starts at the temperature of `settings`."""
    chosen: float = st.select_slider(
        "Recall temperature",
        temperatures(settings),
        settings.temperature,
        format_func="{:g}".format,
        key=key,
        help="0 takes the best matches, and higher draws more widely. The scale is logarithmic. "
        "Moving it calls no model and saves nothing.",
    )
    return chosen
