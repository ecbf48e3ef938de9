"""Personality drift: find it, trace it, test its cause and undo it."""

from functools import partial

import streamlit as st

from recallscope_workbench.panels.drift_adherence import persona, stance
from recallscope_workbench.panels.drift_changes import changes
from recallscope_workbench.panels.drift_experiments import experiments
from recallscope_workbench.panels.drift_study import current_study
from recallscope_workbench.panels.drift_trace import trace
from recallscope_workbench.panels.drift_undo import undo
from recallscope_workbench.report import drift_report
from recallscope_workbench.ui import page, session, views

VIEWS = {
    "changes": changes,
    "trace": trace,
    "stance": stance,
    "persona": persona,
    "experiments": experiments,
    "undo": undo,
}

page.heading("Drift", "How the assistant has changed, why, and how to undo it.")
if not session.snapshot().pairs.count:
    page.empty("Too little history to tell: this store has no pairs yet.")
    st.stop()
# The views can be chosen while the audit is still running.
with (controls := st.container(horizontal=True, vertical_alignment="center")):
    view = views.pick({name: name.capitalize() for name in VIEWS}, key="drift.view")
if study := current_study():
    controls.download_button(
        "Report",
        partial(drift_report, study.audit, study.history, study.tone),
        "drift-report.html",
        on_click="ignore",
        icon=":material/download:",
        help="The audit as one HTML file. It quotes memories.",
    )
    VIEWS[view](study)
