"""The system prompts side by side."""

import streamlit as st

from recallscope import PromptComparison
from recallscope.audit.drift.prompts import PromptVoice
from recallscope.audit.drift.wording import quoted
from recallscope_workbench.figures.tone import prompts_chart
from recallscope_workbench.panels.drift_study import Study, show_html
from recallscope_workbench.ui import diff, jobs, page, session, text


def prompts(study: Study) -> None:
    """Draw two prompts with their diff, their traits, their phrases and what outlived them."""
    memory, name = session.memory(), f"drift.prompts.{study.history.snapshot.position}"
    if jobs.get(name) is None:
        jobs.start(
            name, lambda progress: memory.compare_prompts(progress=progress), label="Reading"
        )
    if not (done := jobs.show(name)):
        return
    comparison: PromptComparison = done.result
    page.answer(comparison.sentence)
    by_name = {prompt.name: prompt for prompt in comparison.prompts}
    if len(by_name) < 2:
        st.caption("To see what a new prompt would do before you live with it, rehearse it.")
        return
    columns = st.columns(2, border=True)
    left, right = (
        by_name[
            column.selectbox(
                label,
                list(by_name),
                index=len(by_name) - back,
                format_func=str.capitalize,
                help="Personas are numbered in the order of their first use.",
            )
        ]
        for column, label, back in zip(columns, ("Compare", "With"), (2, 1), strict=True)
    )
    marked = diff.sides(left.persona, right.persona)
    for column, prompt, side in zip(columns, (left, right), marked, strict=True):
        with column:
            show_html(side)
            _voice(prompt)
    page.chart(prompts_chart(comparison, [left.name, right.name]), key="drift.prompts")


def _voice(prompt: PromptVoice) -> None:
    st.caption(
        f"{text.count(prompt.replies, 'reply')} read, typically of {prompt.words:,.0f} words."
    )
    phrases = [f"{quoted(one.phrase)} in {one.texts:,}" for one in prompt.phrases]
    st.markdown(f"**Telling phrases:** {text.escape(', '.join(phrases) or 'none')}")
    for one in prompt.outlived:
        what = f"The trait {one.what}" if one.is_trait else quoted(one.what)
        st.markdown(
            f"**Outlived it:** {text.escape(what)}, in {one.replies:,} of {one.later:,} later "
            f"replies. {one.recalled:,} of those had been sent a memory that shows it."
        )
