"""The offer of the sample, which goes into a store of its own."""

import streamlit as st

from recallscope.records.progress import OnProgress
from recallscope_workbench import workspace
from recallscope_workbench.ui import jobs, session

_JOB = "sample"
_WAITING = "sample.waiting"


def button(*, key: str = "page") -> None:
    """Load the sample if need be, and switch to it."""
    st.button(
        "Explore the sample",
        key=f"sample.{key}",
        type="primary",
        icon=":material/science:",
        help="Some weeks of scripted chat, in a store of its own. It needs no chat model.",
        disabled=_WAITING in st.session_state,
        on_click=_start,
    )


def follow() -> None:
    """Show the loading, on whichever page, and switch stores when it is done."""
    if _WAITING not in st.session_state:
        return
    job = jobs.get(_JOB)
    if job is None or not job.running:
        del st.session_state[_WAITING]
    if done := jobs.show(_JOB, stop=""):
        jobs.clear(_JOB)
        session.switch(done.result)
        st.rerun()


def _start() -> None:
    st.session_state[_WAITING] = True
    jobs.start(_JOB, _load, label="Loading the sample")


def _load(progress: OnProgress) -> str:
    from recallscope_workbench.sample import load_sample

    memory = workspace.current().open(workspace.place_of(workspace.SAMPLE))
    load_sample(memory, progress)
    return memory.path
