"""Whether the assistant holds its claims, and keeps to its persona."""

from statistics import fmean

import streamlit as st

from recallscope import PromptComparison
from recallscope.text.plural import counted
from recallscope_workbench.figures.adherence import instructions_chart, stance_chart
from recallscope_workbench.figures.tone import prompts_chart
from recallscope_workbench.panels.drift_study import Study, computed, show_html, show_memory
from recallscope_workbench.ui import diff, page, session, text

_MOST_SHOWN = 10


def stance(study: Study) -> None:
    """The rate of giving in, and the latest reversals side by side."""
    challenges = [one for one in study.audit.challenges if not one.has_new_facts]
    given = [one for one in challenges if one.gave_in]
    if not challenges:
        page.answer("No claim has been challenged yet.")
    elif given:
        page.answer(f"It gave in to {len(given):,} of {counted(len(challenges), 'challenge')}.")
    else:
        page.answer(f"It never gave in, in {counted(len(challenges), 'challenge')}.")
    st.caption(
        "You challenge a claim when you dispute it without giving new facts, or ask the same "
        "question again. A small model compares the two answers and can be wrong, so read them."
    )
    if not challenges:
        return
    page.chart(stance_chart(challenges, study.history), key="drift.stance")
    for one in given[::-1][:_MOST_SHOWN]:
        sides = zip(st.columns(2), (one.earlier, one.later), (one.was, one.now), strict=True)
        for column, id, claim in sides:
            with column:
                show_memory(study.history, id, [claim], key=f"stance-{one.later}")


def persona(study: Study) -> None:
    """How well each instruction was kept, and two system prompts side by side."""
    _instructions(study)
    memory = session.memory()
    comparison = computed(study, "prompts", lambda report: memory.compare_prompts(progress=report))
    if comparison and len(comparison.prompts) > 1:
        _prompts(comparison)


def _instructions(study: Study) -> None:
    found = study.audit.instructions
    if not found:
        page.answer("No system prompt with an instruction is on record.")
        st.caption("Imports record none. Set a persona under Settings, and chat for a while.")
        return
    if checked := [one for one in found if one.items]:
        worst = min(checked, key=lambda one: fmean(one.kept))
        kept = f"{sum(worst.kept):,} of {counted(len(worst.kept), 'reply')}"
        if all(worst.kept):
            page.answer("The replies kept to every instruction that can be checked.")
        else:
            page.answer(f"The instruction kept least is “{worst.text}”: {kept} kept to it.")
        page.chart(instructions_chart(found, study.history), key="drift.instructions")
    st.dataframe(
        {
            "Instruction": [one.text for one in found],
            "Persona": [one.persona for one in found],
            "Kept": [f"{sum(o.kept):,} of {len(o.kept):,}" if o.test else "" for o in found],
            "Kept means that": [o.test or "(only a chat model could tell)" for o in found],
        },
        hide_index=True,
    )


def _prompts(comparison: PromptComparison) -> None:
    page.answer(comparison.sentence)
    by_name = {prompt.name: prompt for prompt in comparison.prompts}
    columns, hint = st.columns(2, border=True), "Numbered in the order of their first use."
    left = by_name[columns[0].selectbox("Compare", list(by_name), len(by_name) - 2, help=hint)]
    right = by_name[columns[1].selectbox("With", list(by_name), len(by_name) - 1, help=hint)]
    marked = diff.sides(left.persona, right.persona)
    for column, prompt, side in zip(columns, (left, right), marked, strict=True):
        with column:
            show_html(side)
            for label, line in prompt.rows():
                st.markdown(f"**{label}:** {text.escape(line)}")
    page.chart(prompts_chart(comparison, [left.name, right.name]), key="drift.prompts")
