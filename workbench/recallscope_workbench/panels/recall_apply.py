"""Saving a change of settings that was tried out, and taking it back."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from recallscope.audit.remedy import describe_changes
from recallscope.errors import RecallscopeError
from recallscope.settings import Settings
from recallscope_workbench.ui import page, session, text

_APPLIED = "recall.applied"


def buttons(changes: Mapping[str, Any], saved: Settings, *, key: str) -> None:
    """Apply `changes` to the `saved` settings; and Undo, while what was applied here stands."""
    new = {name: value for name, value in changes.items() if getattr(saved, name) != value}
    words = describe_changes(new, dict(saved)) if new else ""
    memory = session.memory
    hint = f"Change {words}, from the next turn on." if new else "The next turn already uses this."
    if st.button(
        "Apply", key=f"{key}.apply", type="primary", disabled=not new, help=text.escape(hint)
    ):
        try:
            st.session_state[_APPLIED] = key, memory().configure(**new), words
            page.notify(f"Changed {words}. The next turn uses it.")
        except RecallscopeError as error:
            page.notify(f"Not saved: {error}")
        st.rerun()
    where, result, done = st.session_state.get(_APPLIED, (None, None, ""))
    if (where, result) != (key, saved):
        return
    if st.button("Undo", key=f"{key}.undo", help=text.escape(f"Take back the change of {done}.")):
        # Another tab may have changed the settings since, and that change is not ours to undo.
        if st.session_state.pop(_APPLIED)[1] == memory().settings:
            back = saved.differences(memory().undo_configure())
            page.notify(f"Changed {describe_changes(back, dict(saved))} again.")
        st.rerun()


def is_applied(saved: Settings) -> bool:
    """Whether the saved settings are the result of an Apply in this tab."""
    return bool(st.session_state.get(_APPLIED, (None, None, ""))[1] == saved)
