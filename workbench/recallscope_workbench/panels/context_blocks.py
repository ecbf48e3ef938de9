"""The sections of the Recall page's History view."""

from collections.abc import Sequence

import streamlit as st

from recallscope.context.plugin import make_plugin, plugins
from recallscope.context.view import Block, ContextView, context_view
from recallscope.records.trace import Trace
from recallscope.view import Snapshot
from recallscope_workbench.figures.context import block_text
from recallscope_workbench.figures.theme import shorten
from recallscope_workbench.ui import detail, forms, session, text


def verdict(view: ContextView) -> str:
    """What the plugin did, or would have done, in a sentence."""
    kept = sum(block.fate != "dropped" for block in view.before)
    added = sum(block.fate == "added" for block in view.after)
    return (
        f"{view.plugin} {'sent' if view.actual else 'would have sent'} {kept:,} of "
        f"{text.counted(len(view.before), 'block')}{f' and added {added:,}' if added else ''}: "
        f"{view.tokens_after:,} of {view.tokens_before:,} tokens."
    )


def alternative(trace: Trace, then: Snapshot) -> ContextView | None:
    """Let the user try another plugin or other options on this turn. Nothing is saved unasked."""
    name = st.selectbox(
        "Compare with",
        plugins(),
        index=None,
        key="context.plugin",
        placeholder="Another plugin, or other options",
        help="Shows what it would have sent for this turn, starting from its saved options.",
        width=360,
    )
    if name is None:
        return None
    base = make_plugin(name, session.memory().settings.plugin_options.get(name, {}))
    st.caption(text.escape(base.description))
    with st.grid(3):
        options = forms.trial(base, forms.names(type(base)), key=f"context.{name}")
    view = context_view(trace, then, plugin=name, options=base.model_dump(mode="json") | options)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{text.escape(verdict(view))}**")
        if st.button("Use this from now on", help="Saves the plugin and these options."):
            session.memory().use_plugin(name, **options)
            st.toast("Saved; the next turn uses it.")
    return view


def blocks(title: str, history: Sequence[Block], *, key: str) -> None:
    """One history as a table, and in full whatever the plugin wrote itself."""
    st.markdown(f"**{text.escape(title)}** :gray[newest first]")
    rows = history[::-1]
    detail.table(
        [block.pair for block in rows],
        {
            "Fate": [block.fate for block in rows],
            "From": [block.kind for block in rows],
            "Tokens": [block.tokens for block in rows],
            "Text": [shorten(block_text(block), 300) for block in rows],
        },
        key=key,
        height=min(len(rows), 14) * 33 + 36,
    )
    for block in history:
        if block.fate in ("added", "changed"):
            with st.expander(f"The {block.fate} {block.kind} block", block.fate == "added"):
                text.plain(block_text(block))


def rest(view: ContextView) -> None:
    """What was sent besides the history."""
    with st.expander("System prompt as sent"):
        st.code(view.system, language=None, wrap_lines=True)
    if view.tools:
        with st.expander(f"Tools offered ({len(view.tools)})"):
            for tool in view.tools:
                function = tool.get("function", tool)
                text.plain(f"{function.get('name', '')}: {function.get('description', '')}")
    if view.state:
        with st.expander("The plugin's notes after this turn"):
            for name, value in view.state.items():
                text.plain(f"{name}: {value}")
