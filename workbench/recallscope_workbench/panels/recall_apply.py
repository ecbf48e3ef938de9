"""Saving a change of settings that was tried out, and taking it back."""

from collections.abc import Collection, Mapping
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


def buttons(
    changes: Mapping[str, Any], saved: Settings, *, key: str, fields: Collection[str] = ()
) -> str:
    """Apply `changes` to the `saved` settings; and Undo, if that is what was changed last.

    `fields` are the settings that the controls beside it can change. Returns what Apply would
    change as a sentence in Markdown, or "" if that is nothing.
    """
    new = {name: value for name, value in changes.items() if getattr(saved, name) != value}
    words = describe_changes(new, dict(saved))
    offer = text.escape(f"Apply changes {words}, from the next turn on.") if new else ""
    memory, state = session.memory(), st.session_state
    hint = offer or ("The next turn already uses this." if changes else "Move a control first.")
    if st.button("Apply", key=f"{key}.apply", type="primary", disabled=not new, help=hint):
        try:
            memory.configure(**new)
            state[_APPLIED] = memory.settings
            state[f"{key}.applied"] = (*state.get(f"{key}.applied", ()), *new)
            page.notify(f"Changed {words}. The next turn uses it.")
        except RecallscopeError as error:
            page.notify(f"Not saved: {error}")
        st.rerun()
    _undo(saved, {*fields, *(changes.keys() - new.keys())}, key)
    return offer


def _undo(saved: Settings, fields: set[str], key: str) -> None:
    """It comes from the store's history of settings, so it is still there after a reload."""
    stack = session.snapshot().settings_stack
    last = stack[-2].differences(stack[-1]) if len(stack) > 1 else {}
    if not last or not last.keys() <= fields or stack[-1] != saved:
        return
    done = describe_changes(last, dict(stack[-2]))
    # The key ties a click to the change that was on the screen, whatever another tab did since.
    widget = f"{key}.undo.{len(session.snapshot().settings_changes)}"
    if st.button("Undo", key=widget, help=text.escape(f"Take back the change of {done}.")):
        st.session_state[f"{key}.applied"] = ()
        st.session_state.pop(_APPLIED, None)
        back = saved.differences(session.memory().undo_configure())
        page.notify(f"Changed {describe_changes(back, dict(saved))} again.")
        st.rerun()


def is_applied(saved: Settings) -> bool:
    """Whether the saved settings are the result of an Apply in this tab."""
    return bool(st.session_state.get(_APPLIED) == saved)
