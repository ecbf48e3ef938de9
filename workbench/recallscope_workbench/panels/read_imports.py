"""The offer to have the chat model read imported pairs closely."""

import streamlit as st

from recallscope.view import Snapshot
from recallscope_workbench.ui import jobs, model, session, text
from recallscope_workbench.wording import reading_time

_JOB = "read imports"


def draw(snapshot: Snapshot) -> None:
    """Nothing, if no imported pair may state something."""
    memory, job = session.memory(), jobs.get(_JOB)
    estimate = snapshot.cached("reading estimate", memory.reading_estimate)
    if estimate.pairs and not (job and job.running):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(
                text.escape(f"{model.name()} can read imports better. {reading_time(estimate)}")
            )
            if st.button("Read them", help="Newest first. What is read is kept if you stop."):
                jobs.start(_JOB, lambda p: memory.read_imports(progress=p), label="Reading closely")
    jobs.show(_JOB)
