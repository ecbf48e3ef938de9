"""The proxy's requests that went past memory."""

import streamlit as st

from recallscope.records.memory import format_time
from recallscope_workbench.proxy.bypassed import KEPT, bypassed
from recallscope_workbench.ui import session, text


def draw() -> None:
    """List them with their reasons, if there are any."""
    if not (found := bypassed(session.snapshot().header.id)[::-1]):
        return
    with st.expander(f"{text.counted(len(found), 'request')} to the proxy bypassed memory"):
        st.caption(f"They had no recall and were not stored. The latest {KEPT} are listed.")
        rows = {
            "Time": [format_time(one.time) for one in found],
            "Reason": [one.reason for one in found],
            "Characters": [one.characters for one in found],
        }
        st.dataframe(rows, hide_index=True)
