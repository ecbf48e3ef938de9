"""Personality drift: find it, trace it, prove its cause and undo it."""

from functools import partial

import streamlit as st

from recallscope_workbench.panels import (
    drift_adherence,
    drift_find,
    drift_prompts,
    drift_prove,
    drift_rehearse,
    drift_tone,
    drift_trace,
    drift_undo,
)
from recallscope_workbench.panels.drift_study import current_study
from recallscope_workbench.report import drift_report
from recallscope_workbench.ui import links, page, session

VIEWS = (
    "Changes",
    "Stance",
    "Instructions",
    "Prompts",
    "Summaries",
    "Trace",
    "Prove",
    "Rehearse",
    "Undo",
)

page.heading("Drift", "How the assistant sounds over time, what changed it, and how to undo that.")
if not session.snapshot().pairs.count:
    page.empty("Too little history to tell: this store has no pairs yet.")
    st.stop()
if not (study := current_study()):
    st.stop()

page.answer(study.audit.sentence)
report = partial(drift_report, study.audit, study.history, study.tone)
# The address keeps the view, since the control is away while the audit runs again.
st.session_state["drift.step"] = links.get("step") if links.get("step") in VIEWS else VIEWS[0]
with st.container(horizontal=True, vertical_alignment="center"):
    view = st.segmented_control(
        "View",
        VIEWS,
        key="drift.step",
        required=True,
        label_visibility="collapsed",
        on_change=lambda: links.choose(step=st.session_state["drift.step"]),
    )
    drift_tone.own_traits(study)
    st.download_button(
        "Report",
        report,
        "drift-report.html",
        "text/html",
        on_click="ignore",
        icon=":material/download:",
        help="The audit as one HTML file. It quotes memories.",
    )

if view == "Prompts":
    drift_prompts.prompts(study)
elif view == "Rehearse":
    drift_rehearse.rehearse(study)
elif view == "Summaries":
    drift_find.summaries(study)
elif view == "Stance":
    drift_adherence.stance(study)
elif view == "Instructions":
    drift_adherence.instructions(study)
elif view == "Changes":
    drift_find.stories(study)
    drift_tone.personality(study)
    drift_find.findings(study)
else:
    finding = drift_find.chosen(study)
    if view == "Prove":
        drift_prove.prove(study, finding)
    elif view == "Undo":
        drift_undo.undo(study, finding)
    elif finding:
        drift_trace.trace(study, finding)
    else:
        st.caption("There is no finding to trace.")
drift_find.left_out(study)
