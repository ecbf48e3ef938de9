"""A finding's lineage."""

import streamlit as st

from recallscope.audit.drift.findings import Finding
from recallscope.audit.drift.lineage import exposure_sentence, suspect_words
from recallscope_workbench.figures.drift_causes import lineage_chart
from recallscope_workbench.panels.drift_study import Study, explorable, key_of, lineage_of
from recallscope_workbench.ui import links, page


def trace(study: Study, finding: Finding) -> None:
    """Draw the path of a finding, and its rate with and without exposure."""
    if not (path := lineage_of(study, finding)):
        return
    page.answer(exposure_sentence(path))
    if path.exposures:
        st.caption("This is a correlation, and proves no cause; the probes under Prove test one.")
    explorable(
        lineage_chart(path, study.history),
        study.history,
        lambda id, _: finding.marks.get(id) or suspect_words(finding),
        key=f"drift.lineage.{key_of(finding)}",
    )
    if repeat := next((exposure for exposure in path.exposures if exposure.repeated), None):
        links.link(
            "recall", "See the first turn that recalled it and repeated it", turn=repeat.turn
        )
