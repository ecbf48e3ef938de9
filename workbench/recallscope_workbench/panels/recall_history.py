"""What the short-term plugin did to a turn's history, and what another would have sent."""

import streamlit as st

from recallscope import Trace
from recallscope.context.view import context_view
from recallscope.view import Snapshot
from recallscope_workbench.figures.context import context_figure
from recallscope_workbench.panels import context_blocks
from recallscope_workbench.ui import page, text


def draw(trace: Trace, then: Snapshot) -> None:
    """The history before and after the plugin. `then` is memory as the turn found it."""
    view = context_view(trace, then)
    page.answer(context_blocks.verdict(view))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(
            "A block is one message, or a whole tool round trip. What is dropped here can still be "
            "recalled from long-term memory.",
            width="content",
        )

    chart = st.container()
    other = None
    with st.container(border=True), page.errors():
        other = context_blocks.alternative(trace, then)

    histories = {"Offered": view.before, f"Sent by {view.plugin}": view.after}
    fallbacks = view.fallbacks
    if other and not other.actual:
        histories[f"With {other.plugin}"] = other.after
        fallbacks += other.fallbacks
    with chart:
        for fallback in fallbacks:
            st.warning(text.escape(fallback.reason))
        page.chart(context_figure(histories), key="context.chart")
    with st.grid(len(histories), min_column_width=440):
        for place, (title, history) in enumerate(histories.items()):
            with st.container():
                context_blocks.blocks(title, history, key=f"context.blocks.{place}")
    context_blocks.rest(view)
