"""Controls that show a value kept elsewhere, such as a setting, and report only the user's changes.

With every rerun, timed ones included, a browser sends the values of all its controls. If the server
had just assigned one of them, the browser's old value would look like a change by the user. So a
control is never assigned to: when its value changes elsewhere, a new control takes its place.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from threading import Lock
from typing import Any

import streamlit as st

from recallscope.errors import RecallscopeError
from recallscope_workbench.ui import page, session


@dataclass
class _Control:
    key: str
    value: Any  # what the browser last reported, or else what the control started at
    save: Callable[[Any], object]


@dataclass
class _Controls:
    """One tab's controls. A replaced one is kept, since the browser may still be showing it."""

    by_name: dict[str, list[_Control]] = field(default_factory=dict)
    lock: Lock = field(default_factory=Lock)  # an interrupted run can overlap the next one


def control(name: str, value: Any, save: Callable[[Any], object]) -> dict[str, Any]:
    """The `key` and `on_change` of a widget whose default must be `value`."""
    name = session.key(name)
    versions = _controls().by_name.setdefault(name, [_Control(name, value, save)])
    if versions[-1].value != value:
        versions.append(_Control(f"{name}#{len(versions)}", value, save))
    versions[-1].save = save
    return {"key": versions[-1].key, "on_change": save_changes}


def save_changes() -> None:
    """Save each change once. Every run starts with this, as a run can be cut short mid-callback."""
    controls = _controls()
    with controls.lock:
        for one in [one for versions in list(controls.by_name.values()) for one in versions]:
            if (value := st.session_state.get(one.key, one.value)) != one.value:
                try:
                    one.save(value)
                except RecallscopeError as error:
                    page.notify(f"Not saved: {error}")
                one.value = value


def _controls() -> _Controls:
    controls: _Controls = st.session_state.setdefault("synced.controls", _Controls())
    return controls
