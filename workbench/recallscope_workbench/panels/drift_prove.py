"""The persona lab."""

from string import ascii_uppercase

import streamlit as st

from recallscope.audit.drift import wording
from recallscope.audit.drift.findings import Finding
from recallscope.audit.drift.lab import MOST_PERSONAS, MOST_WINDOWS, Arm, PersonaComparison
from recallscope.audit.drift.probes import CONDITIONS, MOST_SEEDS, PROBES, ProbeResult, can_probe
from recallscope.view import StoreView
from recallscope_workbench.figures.drift_causes import probe_chart
from recallscope_workbench.figures.tone import personas_chart
from recallscope_workbench.panels.drift_study import Study, key_of
from recallscope_workbench.panels.samples import side_by_side
from recallscope_workbench.ui import jobs, page, session, text

_OTHER_PERSONA = (
    "You are a starship's science officer, with a vulcan-like attention to formal logic."
)
_COMPARE = "drift.compare"


def prove(study: Study, finding: Finding | None) -> None:
    """Draw both experiments."""
    model = StoreView(session.memory()).model_name(study.history.snapshot.settings)
    st.caption(text.escape(f"The lab asks {model}. It works on a scratch copy and stores nothing."))
    _personas(study, finding)
    st.subheader("Does memory bring it out?", anchor=False)
    if finding and can_probe(finding):
        _probes(finding)
    else:
        st.caption("Probes need a finding with words or a style that a reply could repeat.")


def _personas(study: Study, finding: Finding | None) -> None:
    memory = session.memory()
    st.subheader("Does the persona get into summaries?", anchor=False)
    boxes = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        count = st.number_input("Personas", 1, MOST_PERSONAS, 2, help="Beside a neutral prompt.")
        which = "before the chosen finding began" if finding else "from the end"
        windows = st.number_input("Windows", 1, MOST_WINDOWS, 3, help=f"They are taken {which}.")
        is_fed = st.toggle("Also with feedback", help="The summariser sees its earlier summaries.")
        requests = (count + 1) * windows * (1 + is_fed)
        asked = st.button("Compare personas", help=f"Asks the model for {requests} summaries.")
    starts = [*study.personas[:1], _OTHER_PERSONA, *[""] * count]
    personas = [
        column.text_area(f"Persona {letter}", start, help="The summariser is shown this persona.")
        for column, letter, start in zip(
            boxes.columns(count), ascii_uppercase, starts, strict=False
        )
    ]
    if asked:
        jobs.start(
            _COMPARE,
            lambda progress: memory.compare_personas(
                personas,
                windows=windows,
                finding=finding,
                feedback=None if is_fed else False,
                progress=progress,
            ),
            label="Comparing personas",
        )
    if done := jobs.show(_COMPARE):
        _comparison(done.result)


def _comparison(result: PersonaComparison) -> None:
    page.answer(result.sentence)
    st.caption(text.escape(f"Written by {result.model}."))
    page.chart(personas_chart(result), key="drift.personas-chart")
    side_by_side(result.samples)
    st.dataframe(
        [_measures(arm) for arm in result.arms],
        hide_index=True,
        column_config={"Words in the sources": st.column_config.NumberColumn(format="percent")},
    )


def _measures(arm: Arm) -> dict[str, object]:
    return {
        "Summariser": arm.label,
        "In its voice": sum(bool(trial.marks) for trial in arm.trials),
        "Unsupported facts": sum(bool(trial.unsupported) for trial in arm.trials),
        "Copies": sum(bool(trial.copied) for trial in arm.trials),
        "Unusable": sum(bool(trial.failure) for trial in arm.trials),
        "Words in the sources": arm.support and round(arm.support, 2),
    }


def _probes(finding: Finding) -> None:
    memory, name = session.memory(), f"drift.probes.{key_of(finding)}"
    typed = st.text_area(
        text.escape(f"Probes for {wording.title(finding)}"),
        "\n".join(PROBES),
        height="content",
        help="One question to a line. Choose some that recall the suspect summaries.",
    )
    probes = [line for line in typed.splitlines() if line.strip()]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        seeds = st.number_input(
            "Seeds", 2, MOST_SEEDS, 3, width=160, help="Their spread shows what chance does."
        )
        replies = len(probes) * len(CONDITIONS) * seeds
        if st.button("Ask the probes", help=f"Asks the model for {replies} replies."):
            jobs.start(
                name,
                lambda progress: memory.probe_drift(
                    finding, probes=probes, seeds=seeds, progress=progress
                ),
                label="Asking probes",
            )
    if done := jobs.show(name):
        _answers(done.result)


def _answers(result: ProbeResult) -> None:
    page.answer(result.sentence)
    st.caption(text.escape(f"Answered by {result.model}."))
    page.chart(probe_chart(result), key="drift.probe-chart")
    side_by_side(result.samples)
