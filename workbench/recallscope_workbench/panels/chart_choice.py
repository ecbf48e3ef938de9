"""What the Tree and Map pages share: points that choose memories, and the panel beside them."""

import streamlit as st

from recallscope.view import Snapshot
from recallscope_workbench.ui import detail, links


def chosen(snapshot: Snapshot) -> str | None:
    """The memory in the address, if this store has it."""
    item_id = links.get("memory")
    return item_id if item_id and item_id in snapshot else None


def selected_ids(chart_key: str) -> list[str]:
    """The memories among a chart's selected points."""
    points = st.session_state[chart_key]["selection"]["points"]
    return list(dict.fromkeys(point["customdata"] for point in points if point.get("customdata")))


def panel(item_id: str | None, hint: str) -> None:
    """The chosen memory, or else how to choose one."""
    with st.container(border=True):
        if item_id:
            detail.panel(item_id)
        else:
            st.caption(hint)
