"""The offer to move a store to the multilingual embedder."""

import streamlit as st

from recallscope.models.embedder import DEFAULT_EMBEDDER
from recallscope.upkeep.reembed import needs_other_languages
from recallscope.view import Snapshot
from recallscope_workbench.ui import jobs, session

_JOB = "reembed"


def draw(snapshot: Snapshot) -> None:
    """Only if its own embedder knows English alone, and much of what was typed is not English."""
    memory, job = session.memory(), jobs.get(_JOB)
    if needs_other_languages(snapshot) and not (job and job.running):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption("Much of this store is not in English, and its embedder knows only that.")
            if st.button("Move to the multilingual one", help="You can go on chatting meanwhile."):
                jobs.start(
                    _JOB, lambda p: memory.reembed(DEFAULT_EMBEDDER, progress=p), label="Embedding"
                )
    jobs.show(_JOB)
