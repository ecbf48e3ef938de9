"""Personality drift: find it, trace it, prove its cause and undo it."""

import streamlit as st

from recallscope_workbench.panels import drift_find, drift_prove, drift_trace, drift_undo
from recallscope_workbench.panels.drift_study import current_study
from recallscope_workbench.ui import links, page, session

STEPS = ("Summaries", "Trace", "Prove", "Undo")

page.heading(
    "Drift", "Habits that crept in through memory, where they came from, and their repair."
)
if not session.snapshot().pairs.count:
    page.empty("Too little history to tell: this store has no pairs yet.")
    st.stop()
if not (study := current_study()):
    st.stop()

page.answer(study.audit.sentence)
finding = drift_find.findings(study)
drift_find.left_out(study)

# The address keeps the step, since the control is away while the audit runs again.
st.session_state["drift.step"] = links.get("step") if links.get("step") in STEPS else STEPS[0]
step = st.segmented_control(
    "Step",
    STEPS,
    key="drift.step",
    required=True,
    on_change=lambda: links.choose(step=st.session_state["drift.step"]),
    help="Look at the summaries, follow the chosen finding, test its cause, or repair it.",
)
if step == "Summaries":
    drift_find.summaries(study)
elif step == "Prove":
    drift_prove.prove(study, finding)
elif step == "Undo":
    drift_undo.undo(study, finding)
elif finding:
    drift_trace.trace(study, finding)
else:
    st.caption("There is no finding to trace.")
