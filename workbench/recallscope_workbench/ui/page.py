"""The parts of every page: its heading, its charts, its errors and its empty state."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import plotly.graph_objects as go
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from recallscope.errors import RecallscopeError
from recallscope_workbench.ui import links, sample_offer, text

_NOTICES = "page.notices"


def heading(title: str, purpose: str) -> None:
    """The page's name, and what it is for in one line."""
    with st.container(horizontal=True, vertical_alignment="bottom", key="rs-heading"):
        st.title(title, anchor=False, width="content")
        st.caption(purpose, width="stretch")


def answer(sentence: str) -> None:
    """The sentence that a page or section opens with, as plain text."""
    st.markdown(f"### {text.escape(sentence)}", anchors=False)


def chart(figure: go.Figure, *, key: str, toolbar: bool = False, **options: Any) -> Any:
    """Draw a figure. `options`, such as `on_select`, go to `st.plotly_chart`."""
    config = {"displaylogo": False, "showSendToCloud": False, "displayModeBar": toolbar}
    return st.plotly_chart(figure, key=key, config=config, **options)


def split(widths: Sequence[float]) -> Sequence[DeltaGenerator]:
    """A page's main column and the panel beside it, which goes below in a narrow window."""
    return st.container(key="rs-split").columns(widths, gap="medium")


def empty(sentence: str) -> None:
    """Say why there is nothing to show, and offer the ways to get something."""
    with st.container(border=True):
        st.markdown(text.escape(sentence))
        with st.container(horizontal=True, vertical_alignment="center"):
            sample_offer.button()
            links.link("importing", "Import a chat history")
            links.link("chat", "Start a chat")


@contextmanager
def errors() -> Iterator[None]:
    """Show a failure that the user can mend as its sentence, and go on after the block."""
    try:
        yield
    except RecallscopeError as error:
        st.error(text.escape(str(error)), icon=":material/error:")


def notify(sentence: str) -> None:
    """Show plain text as a toast on the next run of the app, so that it outlives `st.rerun`."""
    st.session_state.setdefault(_NOTICES, []).append(sentence)


def show_notices() -> None:
    """Show what `notify` has gathered."""
    for sentence in st.session_state.pop(_NOTICES, []):
        st.toast(text.escape(sentence))
