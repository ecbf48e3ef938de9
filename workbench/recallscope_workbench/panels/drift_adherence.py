"""Whether the assistant holds its claims, and keeps to its persona."""

from statistics import fmean

import streamlit as st

from recallscope_workbench.figures.adherence import instructions_chart, stance_chart
from recallscope_workbench.panels.drift_study import Study, show_memory
from recallscope_workbench.ui import page, text

_MOST_SHOWN = 10


def stance(study: Study) -> None:
    """The rate of giving in, and the latest reversals side by side."""
    challenges = study.audit.challenges
    if not challenges:
        st.caption("You have not disputed a claim, or asked the same question twice.")
        return
    given = [one for one in challenges if one.gave_in]
    excused = sum(one.is_reversed and one.has_new_facts for one in challenges)
    page.answer(f"It gave in to {len(given):,} of {text.count(len(challenges), 'challenge')}.")
    st.caption(
        "A challenge is a dispute, or a question asked again. An entailment model compares the "
        f"claims, and it errs, so read them. Reversals after new facts are not counted: {excused}."
    )
    page.chart(stance_chart(challenges, study.history), key="drift.stance")
    for one in given[::-1][:_MOST_SHOWN]:
        sides = zip(st.columns(2), (one.earlier, one.later), (one.was, one.now), strict=True)
        for column, id, claim in sides:
            with column:
                show_memory(study.history, id, [claim], key=f"stance-{one.later}")


def instructions(study: Study) -> None:
    """Each instruction of the latest personas, and how well it was kept."""
    found = study.audit.instructions
    if not found:
        st.caption("No system prompt with an instruction is on record. Imports record none.")
        return
    if checked := [one for one in found if one.items]:
        worst = min(checked, key=lambda one: fmean(one.kept))
        page.answer(
            f"Least kept: “{worst.text}”, in {sum(worst.kept):,} of {len(worst.kept):,} replies."
        )
        page.chart(instructions_chart(found, study.history), key="drift.instructions")
    st.dataframe(
        {
            "Instruction": [one.text for one in found],
            "Of": [one.persona for one in found],
            "Kept": [f"{sum(o.kept):,} of {len(o.kept):,}" if o.test else "" for o in found],
            "Kept means that": [o.test or "(only a chat model could tell)" for o in found],
        },
        hide_index=True,
    )
