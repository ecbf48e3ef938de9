"""Controls built from what settings and plugin options say about themselves."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Any

import streamlit as st
from pydantic import BaseModel

from recallscope.errors import RecallscopeError
from recallscope.settings import Settings
from recallscope_workbench.ui import page, session, text

Schema = Mapping[str, Any]
_SCALARS = ("boolean", "integer", "number", "string")


@cache
def schemas(model: type[BaseModel]) -> dict[str, Schema]:
    """The fields of `model` that one control can hold, by name."""
    whole = model.model_json_schema()
    found = {}
    for name, schema in whole.get("properties", {}).items():
        if "$ref" in schema:
            schema = {**whole["$defs"][schema["$ref"].rpartition("/")[2]], **schema}
        if schema.get("type") in _SCALARS:
            found[name] = schema
    return found


def names(group: type[BaseModel], *, advanced: bool | None = None) -> list[str]:
    """The fields of a group: all, or only the advanced or the ordinary ones."""
    return [
        name
        for name, schema in schemas(group).items()
        if advanced is None or bool(schema.get("advanced")) == advanced
    ]


def trial(base: BaseModel, fields: Iterable[str], *, key: str) -> dict[str, Any]:
    """Controls that start at `base` and save nothing. Returns what the user has changed."""
    changes, values = {}, base.model_dump(mode="json")
    for name in fields:
        start = values[name]
        # A new starting value makes a new control.
        widget = f"{key}.{name}.{hash(start)}"
        st.session_state.setdefault(widget, start)
        if (value := control(name, schemas(type(base))[name], widget)) != start:
            changes[name] = value
    return changes


def saved(fields: Iterable[str], *, key: str) -> None:
    """Controls that save each change to the store at once."""
    memory = session.memory()
    bound(
        Settings,
        dict(memory.settings),
        fields,
        key=key,
        save=lambda name, value: memory.configure(**{name: value}),
    )


def bound(
    model: type[BaseModel],
    values: Mapping[str, Any],
    fields: Iterable[str],
    *,
    key: str,
    save: Callable[[str, Any], object],
) -> None:
    """Controls that show `values` and pass each change to `save`. A refused one springs back."""
    for name in fields:
        widget = f"{key}.{name}"
        hold(widget, values[name])
        control(name, schemas(model)[name], widget, saver(widget, name, save))


def hold(widget: str, value: object) -> None:
    """Make a control show `value`, without disturbing one that already does."""
    if widget not in st.session_state or st.session_state[widget] != value:
        st.session_state[widget] = value


def saver(widget: str, name: str, save: Callable[[str, Any], object]) -> Callable[[], None]:
    """A callback that saves a control's value, or says why not."""

    def changed() -> None:
        try:
            save(name, st.session_state[widget])
        except RecallscopeError as error:
            page.notify(f"Not saved: {error}")

    return changed


def control(name: str, schema: Schema, key: str, changed: Callable[[], None] | None = None) -> Any:
    """The control that suits a field. Its value is `st.session_state[key]`."""
    label = text.escape(schema.get("title", name))
    common: dict[str, Any] = {
        "key": key,
        "help": text.escape(schema.get("description", "")) or None,
        "on_change": changed or "rerun",
    }
    if "enum" in schema:
        return st.selectbox(label, schema["enum"], **common)
    if schema["type"] == "boolean":
        return st.toggle(label, **common)
    if schema["type"] == "string":
        if schema.get("multiline"):
            return st.text_area(label, height=130, **common)
        return st.text_input(label, **common)
    number: Any = int if schema["type"] == "integer" else float
    low, high = (number(schema[end]) if end in schema else None for end in ("minimum", "maximum"))
    if number is int:
        return st.number_input(label, low, high, step=1, **common)
    return st.number_input(label, low, high, step=0.05, format="%g", **common)
