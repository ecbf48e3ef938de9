"""The offer to rebuild a tree whose windows were cut short."""

import streamlit as st

from recallscope.tree.rebuild import cut_short
from recallscope_workbench.ui import jobs, session, text

_JOB = "rebuild tree"


def offer() -> None:
    """Draw it if there is anything to rebuild, and the outcome afterwards."""
    if done := jobs.show(_JOB):
        st.success(f"The tree was rebuilt, with {text.counted(done.result, 'new summary')}.")
    old, job = cut_short(session.snapshot()), jobs.get(_JOB)
    if not old or (job and job.running):
        return
    memory, pairs = session.memory(), len({source for one in old for source in one.sources})
    by_model = sum(one.method == "model" for one in old)
    with st.container(border=True):
        st.markdown(
            f"**{text.counted(len(old), 'summary')} stand above only "
            f"{text.counted(pairs, 'pair')}**, "
            "because long replies closed their windows early. A rebuild gathers "
            f"{memory.settings.window_size} pairs under each, which answers broad questions better."
        )
        st.caption(
            (f"The model wrote {by_model:,} of them. " if by_model else "")
            + "The new ones are copied sentences, so no model is needed. Summaries that you edited "
            "or quarantined stay, and past turns still replay."
        )
        if st.button("Rebuild the tree", type="primary"):
            jobs.start(
                _JOB, lambda progress: memory.rebuild_tree(progress=progress), label="Rebuilding"
            )
            st.rerun()
