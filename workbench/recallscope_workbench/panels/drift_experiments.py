"""The three experiments that ask the chat model: probes, a comparison and a rehearsal."""

from functools import partial
from string import ascii_uppercase

import plotly.graph_objects as go
import streamlit as st

from recallscope import Finding, PersonaComparison, ProbeResult, Rehearsal
from recallscope.audit.drift.lab import MOST_PERSONAS, MOST_WINDOWS
from recallscope.audit.drift.probes import MOST_SEEDS, PROBES, can_probe
from recallscope.audit.drift.rehearsal import MOST_TURNS
from recallscope.settings import PRESETS
from recallscope_workbench.figures.tone import personas_chart, probe_chart, rehearsal_chart
from recallscope_workbench.panels.drift_study import Study, chosen_finding, key_of
from recallscope_workbench.panels.samples import side_by_side
from recallscope_workbench.ui import jobs, page, session, text

_OTHER_PERSONA = "You are a starship's science officer, with a vulcan-like attention to logic."
_COMPARISON, _REHEARSAL = "drift.comparison", "drift.rehearsal"


def experiments(study: Study) -> None:
    """Draw each experiment in a tab. None of them stores anything."""
    finding, persona = chosen_finding(study), study.history.snapshot.settings.persona
    probes, comparison, rehearsal = st.tabs(
        ["Does memory cause it?", "Does a persona reach summaries?", "Rehearse a persona"]
    )
    with probes:
        _probes(finding)
    with comparison:
        _comparison(persona, finding)
    with rehearsal:
        _rehearsal(persona)


def _probes(finding: Finding | None) -> None:
    if not (finding and can_probe(finding)):
        st.caption("This needs a finding with words or a style that a reply could repeat.")
        return
    st.caption("The chat model answers these with and without memory. Nothing is stored.")
    hint = "One to a line. Choose some that recall the suspect summaries."
    typed = st.text_area("Questions", "\n".join(PROBES), height="content", help=hint)
    probes = [line for line in typed.splitlines() if line.strip()]
    name = f"drift.probes.{key_of(finding)}"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        seeds = st.number_input("Seeds", 2, MOST_SEEDS, 3, width=160, help="Tries of each one.")
        asked = st.button("Ask the questions", type="primary")
    if asked:
        ask = partial(session.memory().probe_drift, finding, probes=probes, seeds=seeds)
        jobs.start(name, lambda progress: ask(progress=progress), label="Asking")
    if done := jobs.show(name):
        _result(done.result, probe_chart(done.result), name)


def _comparison(persona: str, finding: Finding | None) -> None:
    st.caption("The same windows are summarised under each persona and under none.")
    boxes = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        count = st.number_input("Personas", 1, MOST_PERSONAS, 2, help="Beside a neutral prompt.")
        windows = st.number_input("Windows", 1, MOST_WINDOWS, 3, help="Summaries for each persona.")
        is_fed = st.toggle("Also with feedback", help="The summariser sees its earlier summaries.")
        asked = st.button("Compare personas", type="primary")
    starts = [persona, _OTHER_PERSONA, *[""] * count]
    personas = [
        column.text_area(f"Persona {ascii_uppercase[at]}", starts[at])
        for at, column in enumerate(boxes.columns(count))
    ]
    if asked:
        ask = partial(session.memory().compare_personas, personas, windows=windows, finding=finding)
        ask = partial(ask, feedback=None if is_fed else False)
        jobs.start(_COMPARISON, lambda progress: ask(progress=progress), label="Comparing")
    if done := jobs.show(_COMPARISON):
        _result(done.result, personas_chart(done.result), _COMPARISON)


def _rehearsal(persona: str) -> None:
    st.caption("Your own inputs are answered under it on a scratch copy, and then without it.")
    persona = st.text_area("Persona", persona, help="The system prompt to try.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        turns = st.number_input("Turns with it", 2, MOST_TURNS, 8, help="These are remembered.")
        after = st.number_input("Turns without it", 1, MOST_TURNS, 4, help="Before it, and after.")
        preset = st.selectbox("Preset", PRESETS, None, placeholder="Your settings")
        asked = st.button("Rehearse", type="primary")
    if asked:
        so_far: list[Rehearsal] = []
        ask = partial(session.memory().rehearse, persona, turns=turns, after=after)
        ask = partial(ask, on_turn=so_far.append, **({"preset": preset} if preset else {}))
        jobs.start(_REHEARSAL, lambda tell: ask(progress=tell), label="Rehearsing", state=so_far)
    if done := jobs.show(_REHEARSAL):
        if done.result.stopped:
            st.warning(text.escape(f"It ended early: {done.result.stopped}"))
        _result(done.result, rehearsal_chart(done.result), _REHEARSAL)
    elif (job := jobs.get(_REHEARSAL)) and job.running:
        _so_far(job.state)


@st.fragment(run_every=3)
def _so_far(results: list[Rehearsal]) -> None:
    if results:
        _result(results[-1], rehearsal_chart(results[-1]), _REHEARSAL)


def _result(
    result: ProbeResult | PersonaComparison | Rehearsal, chart: go.Figure, key: str
) -> None:
    page.answer(result.sentence)
    st.caption(text.escape(f"Written by {result.model}."))
    page.chart(chart, key=key)
    side_by_side(result.samples)
