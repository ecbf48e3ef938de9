"""Controls built from what settings and plugin options say about themselves."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache, partial
from typing import Any

import streamlit as st
from pydantic import BaseModel

from recallscope.settings import Settings
from recallscope.settings.parts import part_weights
from recallscope.settings.recall import RecallSettings
from recallscope_workbench.ui import session, synced, text

Schema = Mapping[str, Any]
Save = Callable[[str, Any], object]  # takes a field's name and its new value
_SCALARS = ("boolean", "integer", "number", "string")


@cache
def schemas(model: type[BaseModel]) -> dict[str, Schema]:
    """The fields of `model` that one control can hold, by name."""
    whole = model.model_json_schema()
    found = dict(schemas(part_weights())) if model in (Settings, RecallSettings) else {}
    for name, schema in whole.get("properties", {}).items():
        if "$ref" in schema:
            schema = {**whole["$defs"][schema["$ref"].rpartition("/")[2]], **schema}
        if {"type": "null"} in schema.get("anyOf", ()):  # a number input cannot be left empty
            schema = {**schema, "type": "string", "placeholder": "None"}
        if schema.get("type") in _SCALARS:
            found[name] = {"title": name, **schema}
    own = list(model.model_fields)
    return dict(sorted(found.items(), key=lambda one: one[0] not in own))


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
        widget = session.key(f"{key}.{name}.{hash(start)}")
        if (value := _control(schemas(type(base))[name], start, key=widget)) != start:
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
    save: Save,
) -> None:
    """Controls that show `values` and pass each change to `save`. A refused one springs back."""
    for name in fields:
        field(name, schemas(model)[name], values[name], key=key, save=save)


def field(name: str, schema: Schema, value: Any, *, key: str, save: Save) -> None:
    """One such control, for a field that is described by hand."""
    if "placeholder" in schema:
        value = "" if value is None else str(value)
    _control(schema, value, **synced.control(f"{key}.{name}", value, partial(save, name)))


def _control(schema: Schema, value: Any, **common: Any) -> Any:
    label = text.escape(schema["title"])
    common["help"] = text.escape(schema.get("description", "")) or None
    if "enum" in schema:
        options = list(dict.fromkeys([*schema["enum"], value]))
        more = schema.get("open", False)
        return st.selectbox(label, options, options.index(value), accept_new_options=more, **common)
    if schema["type"] == "boolean":
        return st.toggle(label, value, **common)
    if schema["type"] == "string":
        if schema.get("multiline"):
            return st.text_area(label, value, height=130, **common)
        return st.text_input(label, value, placeholder=schema.get("placeholder"), **common)
    number: Any = int if schema["type"] == "integer" else float
    low, high = (number(schema[end]) if end in schema else None for end in ("minimum", "maximum"))
    if number is int:
        return st.number_input(label, low, high, value, step=1, **common)
    return st.number_input(label, low, high, number(value), step=0.05, format="%g", **common)
