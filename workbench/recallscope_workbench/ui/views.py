"""A page's views, of which only the chosen one runs. The address carries the choice."""

from collections.abc import Mapping

import streamlit as st

from recallscope_workbench.ui import links, synced


def pick(labels: Mapping[str, str], *, key: str) -> str:
    """The name of the view to draw: the one in the address, or else the first."""
    asked = links.get("view") or ""
    view = asked if asked in labels else next(iter(labels))
    st.segmented_control(
        "View",
        labels,
        format_func=labels.__getitem__,
        default=view,
        required=True,
        label_visibility="collapsed",
        **synced.control(key, view, lambda chosen: links.choose(view=chosen)),
    )
    return view
