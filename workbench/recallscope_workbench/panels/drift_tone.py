"""The personality over time, the sentences behind a point of it, and traits of one's own."""

import streamlit as st

from recallscope import Curve, Trait
from recallscope.audit.drift.history import own_text
from recallscope.audit.drift.tone.traits import EXAMPLES, LENGTH
from recallscope.audit.drift.wording import PLURALS
from recallscope_workbench.panels.drift_study import Study
from recallscope_workbench.ui import detail, page, session, text


def personality(study: Study) -> None:
    """Draw the curves, and under them the sentences at the point that was clicked."""
    if not (study.tone and study.tone_chart):
        return
    event = page.chart(
        study.tone_chart,
        key=f"drift.tone.{study.history.snapshot.position}",
        on_select="rerun",
        selection_mode="points",
        config={"displayModeBar": False},
    )
    st.caption(
        text.escape(study.tone.sentence)
        + " A curve is a running mean; at strength 1, a sentence shows the trait. Outside the "
        "band, replies differ from the first third by more than noise. Click a curve to read why."
    )
    for point in event.selection.points[:1]:
        number, at = point["customdata"]
        _movers(study, study.tone.curves[number], at)


def _movers(study: Study, curve: Curve, at: int) -> None:
    history, is_length = study.history, curve.trait == LENGTH
    with st.container(border=True):
        subject = f"{curve.trait} in {PLURALS[curve.level]} around pair {curve.places[at] + 1:,}"
        st.markdown(f"**What moved {text.escape(subject)}**")
        for row in curve.movers(at):
            item, value = history.get(curve.items[row]), curve.values[row]
            left, right = st.columns([1, 3], vertical_alignment="center")
            with left:
                size = f"{value:,.0f} words" if is_length else f"strength {value:.1f}"
                label = f"{history.name(item.id).capitalize()} · {size}"
                detail.button(item, key="drift.mover", label=label)
            with right:
                line = curve.sentences[row] or own_text(item)[:160]
                text.plain(line, muted=not is_length and value < 1)


def own_traits(study: Study) -> None:
    """The form that adds a trait, and a button to remove each."""
    memory = session.memory()
    with st.popover("Your own traits", help="Follow any way of sounding, by a few examples."):
        with st.form("drift.trait", border=False):
            name = st.text_input("Name", placeholder="sarcasm", help="The title of its curve.")
            examples = st.text_area(
                "Example sentences",
                placeholder="Oh, sure, that will work.",
                help=f"One to a line, {EXAMPLES[0]} at least. Vary their subjects.",
            )
            if st.form_submit_button("Add the trait"):
                with page.errors():
                    memory.add_trait(name, examples.splitlines())
                    st.rerun()
        for trait in study.history.snapshot.notes(Trait).values():
            if st.button(f"Remove {text.escape(trait.name)}", key=f"drift.trait.{trait.id}"):
                with page.errors():
                    memory.remove_trait(trait.name)
                    st.rerun()
