"""Checks proposed from the history, for the user to keep or drop."""

import streamlit as st

from recallscope import Check
from recallscope.view import Snapshot
from recallscope_workbench.panels.tuning_checks import expected_text
from recallscope_workbench.ui import jobs, model, page, session, text

_JOB = "propose checks"


def draw(snapshot: Snapshot) -> None:
    """The button, and the proposals that wait for a decision."""
    memory, known = session.memory(), model.status()
    with st.container(horizontal=True, vertical_alignment="center"):
        asked = st.button(
            "Propose checks from my history",
            icon=":material/auto_awesome:",
            type="secondary" if snapshot.notes(Check) else "primary",
            help="From later turns that came back to something you said. You keep or drop each.",
        )
        by_model = st.toggle(
            "Let the model write some",
            disabled=bool(known and not known.ready),
            help="Its questions are in other words than yours, and so harder. It takes longer.",
        )
    if asked:
        jobs.start(
            _JOB,
            lambda progress: memory.propose_checks(by_model=by_model, progress=progress),
            label="Proposing checks",
        )
    if not (job := jobs.show(_JOB)):
        return
    checks: list[Check] = job.result
    st.caption("These are generated, and some are poor. Untick those that you would not expect.")
    rows: dict[str, list[bool] | list[str]] = {
        "Keep": [True] * len(checks),
        "Question": [check.question for check in checks],
        "Should recall": [expected_text(check, snapshot) for check in checks],
        "Generated from": [str(check.generated) for check in checks],
    }
    widths = {
        name: st.column_config.TextColumn(width=400) for name in ("Question", "Should recall")
    }
    edited = st.data_editor(
        rows,
        key=f"proposals.{checks[0].id}",
        disabled=list(rows)[1:],
        column_config=widths,
        row_height=76,
        height=480,
    )
    kept = [check for check, keep in zip(checks, edited["Keep"], strict=True) if keep]
    with st.container(horizontal=True):
        if st.button(f"Keep {text.counted(len(kept), 'check')}", type="primary", disabled=not kept):
            with page.errors():
                memory.keep_checks(kept)
                jobs.clear(_JOB)
                st.rerun()
        st.button("Drop them all", on_click=jobs.clear, args=(_JOB,))
