"""Adding a fact by hand, on the Memories and Profile pages."""

from functools import partial

import streamlit as st

from recallscope_workbench.ui import jobs, session

_JOB, _ADDED = "add fact", "add_fact.added"


def form() -> None:
    """A button that opens the form."""
    memory, key = session.memory(), session.key("add_fact")

    def add() -> None:
        fact, pinned = st.session_state[f"{key}.fact"], st.session_state[f"{key}.pinned"]
        # A second click comes with the same text, or with none once the form has been cleared.
        if fact.strip() and not ((job := jobs.get(_JOB)) and job.state == fact and not job.error):
            work = partial(memory.add_fact, fact, pinned=pinned)
            jobs.start(_JOB, lambda _: work().id, label="Adding", state=fact)
            st.session_state[_ADDED] = True

    with (
        st.popover("Add a fact", icon=":material/add:", help="Or a preference, or a rule."),
        st.form(key, clear_on_submit=True, border=False, width=420),
    ):
        st.text_area("Fact", placeholder="My sister's birthday is 14 May.", key=f"{key}.fact")
        help = "It is sent with every request, and never pruned."
        st.checkbox("Pin it", value=True, key=f"{key}.pinned", help=help)
        st.form_submit_button("Add", type="primary", on_click=add)


def outcome() -> None:
    """Its progress, its error, or word that it was added."""
    if jobs.show(_JOB, stop="") and st.session_state.pop(_ADDED, False):
        st.toast("The fact was added.")
