"""The offer of the sample, which goes into a store of its own."""

from functools import partial

import streamlit as st

from recallscope.records.progress import OnProgress
from recallscope_workbench import workspace
from recallscope_workbench.sample import fill_in_traces, lacks_traces, load_history
from recallscope_workbench.ui import jobs, session

_JOB, _TRACES = "sample", "sample traces"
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
        _fill_in()
        return
    job = jobs.get(_JOB)
    if job is None or not job.running:
        del st.session_state[_WAITING]
    if done := jobs.show(_JOB, stop=""):
        jobs.clear(_JOB)
        session.switch(done.result)
        st.rerun()


def _fill_in() -> None:
    """The sample's traces are made behind its pages, also after the app was closed halfway."""
    memory = session.memory()
    if jobs.get(_TRACES) is None and lacks_traces(memory):
        jobs.start(_TRACES, partial(fill_in_traces, memory), label="Tracing the sample")
    jobs.show(_TRACES, stop="")


def _start() -> None:
    st.session_state[_WAITING] = True
    jobs.start(_JOB, _load, label="Loading the sample")


def _load(progress: OnProgress) -> str:
    memory = workspace.current().open(workspace.place_of(workspace.SAMPLE))
    load_history(memory, progress)
    return memory.path
