"""Every setting, and the care of the store."""

import streamlit as st

from recallscope.settings import Settings, described
from recallscope.settings.parts import broken_parts
from recallscope.settings.recall import RecallSettings
from recallscope.settings.tree import PruneSettings, SummarySettings
from recallscope_workbench.panels import settings_controls, settings_store
from recallscope_workbench.ui import forms, model, page, session, text

KEY = "settings"


COMMON = (
    "temperature",
    "n",
    "recall_tokens",
    "reply_temperature",
    "context_tokens",
    "reply_tokens",
)
SWITCHES = ("profile", "think")


def fields(names: list[str]) -> None:
    """Controls in columns, but for those that the page opens with."""
    schemas = forms.schemas(Settings)
    names = [name for name in names if name not in (*COMMON, *SWITCHES)]
    long = [name for name in names if schemas[name].get("multiline")]
    with st.grid(3):
        forms.saved([name for name in names if name not in long], key=KEY)
    forms.saved(long, key=KEY)


def _title(name: str) -> str:
    return (field.title if (field := described().get(name)) else None) or name


memory, snapshot = session.memory(), session.snapshot()
stack = snapshot.settings_stack
changed = stack[0].differences(snapshot.settings)

page.heading("Settings", "Saved with this store as you change them, and used from the next turn.")
page.answer(
    f"{text.counted(len(changed), 'setting')} changed from the defaults."
    if changed
    else "Every setting is at its default."
)
if changed:
    st.caption(text.escape(", ".join(_title(name) for name in changed)))

with page.errors(), st.container(horizontal=True, vertical_alignment="bottom"):
    with st.container(width=260):
        settings_controls.preset(key=KEY)
    latest = ", ".join(stack[-2].differences(stack[-1])) if len(stack) > 1 else ""
    if st.button(
        "Undo",
        icon=":material/undo:",
        disabled=len(stack) < 2,
        help=text.escape(f"Take back the latest change: {latest or 'there is none'}."),
    ):
        memory.undo_configure()
        st.rerun()
    if st.button("Reset all", disabled=not changed, help="Back to the defaults; Undo reverses it."):
        memory.configure(**dict(stack[0]))
        st.rerun()

with st.container(width=640):
    model.picker(key=KEY)
model.guidance(key=KEY)
forms.saved(["persona"], key=KEY)
with st.grid(3):
    forms.saved([*COMMON, *SWITCHES], key=KEY)
for name, reason in broken_parts().items():
    st.warning(text.escape(f"The score part {name} cannot be loaded: {reason}"))

with st.expander("Advanced"):
    recall, chat, short_term, summaries, pruning = st.tabs(
        ["Recall", "Model and prompt", "Short-term memory", "Summaries", "Pruning"]
    )
    with recall:
        fields(forms.names(RecallSettings))
    with chat:
        fields(settings_controls.prompt_fields())
    with short_term, st.container(width=640):
        settings_controls.plugin(key=KEY)
    with summaries:
        fields(forms.names(SummarySettings))
    with pruning:
        fields(forms.names(PruneSettings))
with st.expander("The store: size, backup and checks"):
    settings_store.draw(memory, snapshot)
