"""Every setting, and the care of the store."""

import streamlit as st

from recallscope.settings import Settings, described
from recallscope.settings.parts import broken_parts
from recallscope.settings.recall import RecallSettings
from recallscope.settings.tree import PruneSettings, SummarySettings
from recallscope_workbench.panels import settings_controls, settings_store
from recallscope_workbench.ui import forms, model, page, session, text

KEY = "settings"


def fields(ordinary: list[str], advanced: list[str]) -> None:
    """A group's controls in columns, the advanced ones folded away."""
    with st.grid(3):
        forms.saved(ordinary, key=KEY)
    with st.expander("Advanced"):
        schemas = forms.schemas(Settings)
        long = [name for name in advanced if schemas[name].get("multiline")]
        with st.grid(3):
            forms.saved([name for name in advanced if name not in long], key=KEY)
        forms.saved(long, key=KEY)


def _title(name: str) -> str:
    return (field.title if (field := described().get(name)) else None) or name


memory, snapshot = session.memory(), session.snapshot()
stack = snapshot.settings_stack
changed = stack[0].differences(snapshot.settings)

page.heading("Settings", "Saved with this store as you change them, and used from the next turn.")
page.answer(
    f"{text.count(len(changed), 'setting')} changed from the defaults."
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

recall, chat, short_term, summaries, pruning, store = st.tabs(
    ["Recall", "Model and prompt", "Short-term memory", "Summaries", "Pruning", "Store"]
)
for tab, group in (
    (recall, RecallSettings),
    (summaries, SummarySettings),
    (pruning, PruneSettings),
):
    with tab:
        fields(forms.names(group, advanced=False), forms.names(group, advanced=True))
for name, reason in broken_parts().items():
    recall.warning(text.escape(f"The score part {name} cannot be loaded: {reason}"))
with chat:
    with st.grid(3):
        model.picker(key=KEY)
    model.guidance(key=KEY)
    forms.saved(["persona"], key=KEY)
    fields(
        settings_controls.prompt_fields(advanced=False),
        settings_controls.prompt_fields(advanced=True),
    )
with short_term, st.container(width=640):
    settings_controls.plugin(key=KEY)
with store:
    settings_store.draw(memory, snapshot)
