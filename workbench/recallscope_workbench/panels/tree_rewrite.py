"""The offer to have the chat model write the summaries that were only extracted."""

import streamlit as st

from recallscope.tree.rewrite import extracted, rewriting_time
from recallscope.view import Snapshot
from recallscope_workbench.ui import jobs, model, session, text
from recallscope_workbench.wording import duration

_JOB = "rewrite summaries"


def offer(snapshot: Snapshot) -> None:
    """Nothing, if no summary is extractive."""
    memory, job, name = session.memory(), jobs.get(_JOB), model.name()
    waiting = snapshot.cached("extracted summaries", lambda: extracted(snapshot))
    if waiting and not (job and job.running):
        seconds = snapshot.cached(("rewriting time", name), lambda: rewriting_time(snapshot, name))
        pace = "Time one to see how long." if seconds is None else f"About {duration(seconds)}."
        with st.container(horizontal=True, vertical_alignment="center"):
            copied = f"Summaries that only copy sentences: {len(waiting):,}."
            st.caption(text.escape(f"{copied} {name} can write them. {pace}"))
            ids = None
            if is_timing := seconds is None and st.button("Time one", help="Writes the newest."):
                ids = waiting[0].id
            label = "Go on writing" if job and job.cancelled else "Write them"
            if st.button(label, help="Newest first. You can pause at any time.") or is_timing:
                jobs.start(
                    _JOB,
                    lambda progress: memory.rewrite_summaries(ids, progress=progress),
                    label="Writing summaries",
                )
                st.rerun()
    if done := jobs.show(_JOB, stop="Pause"):
        st.caption(f"The model wrote {text.counted(done.result, 'summary')}.")
