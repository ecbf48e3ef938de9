"""Tuning: run checks under other settings, and see which memories take the recalls."""

import streamlit as st

from recallscope.records.recall import Check
from recallscope_workbench.panels import tuning_checks, tuning_proposals, tuning_usage
from recallscope_workbench.ui import page, session, views

VIEWS = {"checks": "Checks", "usage": "Who wins"}

page.heading("Tuning", "Test settings on your own questions, and see which memories win.")
snapshot = session.snapshot()
if not snapshot.pairs.size:
    page.empty("This store is empty, so there is nothing to tune on yet.")
    st.stop()

if views.pick(VIEWS, key="tuning.view") == "usage":
    tuning_usage.draw()
else:
    if snapshot.notes(Check):
        tuning_checks.results(snapshot)
    else:
        page.answer(
            "No check is saved yet. Have some proposed, or write your own, and tune for them."
        )
    tuning_proposals.draw(snapshot)
    tuning_checks.editor(snapshot)
