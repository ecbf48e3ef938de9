"""Adding a fact by hand, on the Memories and Profile pages."""

import streamlit as st

from recallscope_workbench.ui import jobs, session

_JOB = "add fact"


def form() -> None:
    """A button that opens the form."""
    memory = session.memory()
    with (
        st.popover("Add a fact", icon=":material/add:", help="Or a preference, or a rule."),
        st.form("add_fact", clear_on_submit=True, border=False, width=420),
    ):
        fact = st.text_area("Fact", placeholder="My sister's birthday is 14 May.")
        pinned = st.checkbox(
            "Pin it", value=True, help="It is sent with every request, and never pruned."
        )
        if st.form_submit_button("Add", type="primary"):
            jobs.start(_JOB, lambda _: memory.add_fact(fact, pinned=pinned).id, label="Adding")
            st.rerun()


def outcome() -> None:
    """Its progress, its error, or word that it was added."""
    if jobs.show(_JOB, cancellable=False):
        jobs.clear(_JOB)
        st.toast("The fact was added.")
