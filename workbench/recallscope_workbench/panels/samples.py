"""An experiment's texts: a row for each case, and a column for each condition."""

from collections.abc import Sequence

import streamlit as st

from recallscope import Sample
from recallscope_workbench.panels.drift_study import show_marked
from recallscope_workbench.ui import text


def side_by_side(samples: Sequence[Sample]) -> None:
    """With each one's marks highlighted."""
    for case in dict.fromkeys(one.case for one in samples):
        st.markdown(f"**{text.escape(case, 160)}**")
        own = [one for one in samples if one.case == case]
        grid = st.grid(min(len(own), 4), border=True)
        for one in own:
            with grid.container():
                st.caption(
                    text.escape(f"{one.condition}. {one.note}" if one.note else one.condition)
                )
                show_marked(one.text, one.marks)
