"""Saving a change of settings that was tried out, and taking it back."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from recallscope.audit.remedy import describe_changes
from recallscope.errors import RecallscopeError
from recallscope.settings import Settings
from recallscope_workbench.ui import page, session, text

_APPLIED = "recall.applied"


def moved(shown: Mapping[str, Any], own: object, *, key: str, controls: str) -> dict[str, Any]:
    """What the user moved, of the `shown` values of controls that started at a turn's `own`.

    One that was applied and then moved back counts too, until other `controls` are shown.
    """
    state = st.session_state
    if state.get(f"{key}.controls") != controls or f"{key}.apply" not in state:
        state[f"{key}.controls"], state[f"{key}.applied"] = controls, ()
    return {
        name: value
        for name, value in shown.items()
        if value != getattr(own, name) or name in state[f"{key}.applied"]
    }


def buttons(changes: Mapping[str, Any], saved: Settings, *, key: str) -> str:
    """Apply `changes` to the `saved` settings; and Undo, while what was applied here stands.

    Returns what Apply would change as a sentence in Markdown, or "" if that is nothing.
    """
    new = {name: value for name, value in changes.items() if getattr(saved, name) != value}
    words = describe_changes(new, dict(saved))
    offer = text.escape(f"Apply changes {words}, from the next turn on.") if new else ""
    memory, state = session.memory, st.session_state
    hint = offer or ("The next turn already uses this." if changes else "Move a control first.")
    if st.button("Apply", key=f"{key}.apply", type="primary", disabled=not new, help=hint):
        try:
            state[_APPLIED] = key, memory().configure(**new), words
            state[f"{key}.applied"] = (*state.get(f"{key}.applied", ()), *new)
            page.notify(f"Changed {words}. The next turn uses it.")
        except RecallscopeError as error:
            page.notify(f"Not saved: {error}")
        st.rerun()
    where, result, done = state.get(_APPLIED, (None, None, ""))
    hint = text.escape(f"Take back the change of {done}.")
    if (where, result) == (key, saved) and st.button("Undo", key=f"{key}.undo", help=hint):
        state[f"{key}.applied"] = ()
        # Another tab may have changed the settings since, and that change is not ours to undo.
        if state.pop(_APPLIED)[1] == memory().settings:
            back = saved.differences(memory().undo_configure())
            page.notify(f"Changed {describe_changes(back, dict(saved))} again.")
        st.rerun()
    return offer


def is_applied(saved: Settings) -> bool:
    """Whether the saved settings are the result of an Apply in this tab."""
    return bool(st.session_state.get(_APPLIED, (None, None, ""))[1] == saved)
