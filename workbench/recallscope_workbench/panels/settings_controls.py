"""The controls that Chat's sidebar and the Settings page share."""

import streamlit as st

from recallscope.context.plugin import broken_plugins, make_plugin, plugins
from recallscope.settings import PRESETS
from recallscope.settings.chat import ChatSettings
from recallscope_workbench.ui import forms, page, session, text

_OWN_CONTROLS = ("persona", "backend", "model", "plugin")


def prompt_fields(*, advanced: bool | None = None) -> list[str]:
    """The chat settings that a plain form can show."""
    names = forms.names(ChatSettings, advanced=advanced)
    return [name for name in names if name not in _OWN_CONTROLS]


def preset(*, key: str) -> None:
    """Choose a preset."""
    memory = session.memory()
    schema = {
        "title": "Preset",
        "description": "Sets how memories are recalled, and what the summariser sees.",
        "enum": PRESETS,
    }
    forms.field(
        "preset",
        schema,
        memory.settings.preset,
        key=key,
        save=lambda _, name: memory.configure(preset=name),
    )


def plugin(*, key: str) -> None:
    """Choose the short-term plugin, and set the options that it declares."""
    memory = session.memory()
    name = memory.settings.plugin
    schema = {**forms.schemas(ChatSettings)["plugin"], "enum": plugins()}
    forms.field("plugin", schema, name, key=key, save=lambda _, new: memory.use_plugin(new))
    for broken, reason in broken_plugins().items():
        st.warning(text.escape(f"The plugin {broken} cannot be loaded: {reason}"))
    with page.errors():
        chosen = make_plugin(name, memory.settings.plugin_options.get(name, {}))
        st.caption(text.escape(chosen.description))
        kind = type(chosen)
        forms.bound(
            kind,
            chosen.model_dump(mode="json"),
            forms.names(kind),
            key=f"{key}.plugin.{name}",
            save=lambda option, value: memory.use_plugin(name, **{option: value}),
        )
        if others := [field for field in kind.model_fields if field not in forms.names(kind)]:
            st.caption(text.escape(f"Set with Memory.use_plugin: {', '.join(others)}."))
