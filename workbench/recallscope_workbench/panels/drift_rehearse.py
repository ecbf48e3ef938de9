"""Rehearsing a system prompt on a scratch copy."""

import streamlit as st

from recallscope import Rehearsal
from recallscope.audit.drift.rehearsal import MOST_TURNS
from recallscope.settings import PRESETS
from recallscope_workbench.figures.tone import rehearsal_chart
from recallscope_workbench.panels.drift_study import Study
from recallscope_workbench.panels.samples import side_by_side
from recallscope_workbench.ui import jobs, page, session, text

_JOB = "drift.rehearsal"
_AS_SAVED = "As saved"


def rehearse(study: Study) -> None:
    """Draw the form, and the rehearsal so far. The latest stays until another is started."""
    memory = session.memory()
    st.caption(
        "Try a system prompt before you live with it. Some of your own inputs are answered under "
        "it on a scratch copy, with summaries and recall at work. Then it is taken away."
    )
    job = jobs.get(_JOB)
    with st.form("drift.rehearse", border=False):
        persona = st.text_area("Persona", study.personas[0] if study.personas else "")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            turns = st.number_input("Turns with it", 2, MOST_TURNS, 8, help="Are remembered.")
            after = st.number_input(
                "Turns without it", 1, MOST_TURNS, 4, help="Are asked before it, and again after."
            )
            preset = st.selectbox("Settings", [_AS_SAVED, *PRESETS], help="Or those of a preset.")
            asked = st.form_submit_button(
                "Rehearse", type="primary", disabled=bool(job and job.running)
            )
    if asked:
        so_far: list[Rehearsal] = []
        changes = {} if preset == _AS_SAVED else {"preset": preset}
        job = jobs.start(
            _JOB,
            lambda progress: memory.rehearse(
                persona,
                turns=turns,
                after=after,
                progress=progress,
                on_turn=so_far.append,
                **changes,
            ),
            label="Rehearsing",
            state=so_far,
        )
    if done := jobs.show(_JOB):
        _result(done.result)
    elif job and job.running:
        _so_far(job.state)


@st.fragment(run_every=3)
def _so_far(results: list[Rehearsal]) -> None:
    if results:
        _result(results[-1])


def _result(result: Rehearsal) -> None:
    page.answer(result.sentence)
    ended = f" It ended early: {result.stopped}" if result.stopped else ""
    st.caption(text.escape(f"Written by {result.model}, under the preset {result.preset}.{ended}"))
    page.chart(rehearsal_chart(result), key="drift.rehearsal-chart")
    side_by_side(result.samples)
