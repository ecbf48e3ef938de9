"""How a finding travelled, and where all the findings stand in time."""

import streamlit as st

from recallscope.audit.drift.lineage import suspect_words
from recallscope_workbench.figures.drift import heat_map, lineage_chart, timeline
from recallscope_workbench.panels import drift_study
from recallscope_workbench.panels.drift_study import Study, explorable
from recallscope_workbench.ui import links, page


def trace(study: Study) -> None:
    """Draw the chosen finding's path with an example, and then all the findings."""
    history, findings, phrases = study.history, study.audit.findings, list(study.presence)
    if not (finding := drift_study.chosen_finding(study)):
        page.answer(f"There is no finding to trace. {study.audit.sentence}")
        return
    path = drift_study.lineage_of(study, finding)
    if path and path.exposures:
        page.answer(path.sentence)
        st.caption(
            "This is a correlation; Experiments can test the cause. Click a point to read it."
        )
        figure, words = lineage_chart(path, history), suspect_words(finding)
        explorable(figure, history, lambda id, _: finding.marks.get(id, words), key="drift.path")
        if turn := next((one.turn for one in path.exposures if one.repeated), None):
            links.link("recall", "See the first turn that recalled it and repeated it", turn=turn)
    elif path:
        st.caption(path.sentence)
    drift_study.show_memory(history, finding.items[0], finding.words_in(finding.items[0]), key="eg")
    st.subheader("All findings over time", anchor=False)
    figure = timeline(study.audit, history)
    explorable(figure, history, lambda id, row: findings[row].words_in(id), key="drift.timeline")
    if any(study.presence.values()):
        st.subheader("Phrases in the summaries", anchor=False)
        st.caption("A filled square is a summary that has the phrase although its sources do not.")
        figure = heat_map(study.presence, history)
        explorable(figure, history, lambda _, row: phrases[row : row + 1], key="drift.heat")
