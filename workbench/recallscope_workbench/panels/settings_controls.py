"""The controls that Chat's sidebar and the Settings page share."""

import streamlit as st

from recallscope.context.plugin import broken_plugins, make_plugin, plugins
from recallscope.settings import PRESETS
from recallscope.settings.chat import ChatSettings
from recallscope_workbench.ui import forms, page, session, text

_OWN_CONTROLS = ("persona", "backend", "model", "plugin")


def prompt_fields(*, advanced: bool) -> list[str]:
    """The chat settings that a plain form can show."""
    names = forms.names(ChatSettings, advanced=advanced)
    return [name for name in names if name not in _OWN_CONTROLS]


def preset(*, key: str) -> None:
    """Choose a preset."""
    memory, widget = session.memory(), f"{key}.preset"
    current = memory.settings.preset
    forms.hold(widget, current)
    st.selectbox(
        "Preset",
        dict.fromkeys([*PRESETS, current]),
        key=widget,
        help="Sets how memories are recalled, and what the summariser sees.",
        on_change=forms.saver(widget, "preset", lambda _, name: memory.configure(preset=name)),
    )


def plugin(*, key: str) -> None:
    """Choose the short-term plugin, and set the options that it declares."""
    memory, widget = session.memory(), f"{key}.plugin"
    name = memory.settings.plugin
    forms.hold(widget, name)
    st.selectbox(
        "Short-term plugin",
        dict.fromkeys([*plugins(), name]),
        key=widget,
        help="What decides which recent history is sent.",
        on_change=forms.saver(widget, "plugin", lambda _, chosen: memory.use_plugin(chosen)),
    )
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
            key=f"{widget}.{name}",
            save=lambda option, value: memory.use_plugin(name, **{option: value}),
        )
        if others := [field for field in kind.model_fields if field not in forms.names(kind)]:
            st.caption(text.escape(f"Set with Memory.use_plugin: {', '.join(others)}."))
