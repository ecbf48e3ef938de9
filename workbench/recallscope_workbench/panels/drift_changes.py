"""The first view: each change with its cause and remedy, and the tone over time."""

import streamlit as st

from recallscope import Curve, Story, Trait
from recallscope.audit.drift.history import own_text
from recallscope.audit.drift.tone.traits import EXAMPLES, LENGTH
from recallscope.audit.drift.wording import PLURALS
from recallscope_workbench.panels.drift_study import Study, key_of
from recallscope_workbench.ui import detail, links, page, session, text

_NEXT_VIEWS = {"stance": ["stance"], "instruction": ["persona"]}


def changes(study: Study) -> None:
    """Draw the changes, the tone, and what was left out."""
    page.answer(study.audit.sentence)
    for story in study.audit.stories:
        _story(study, story)
    _tone(study)
    _own_traits(study)
    for heading, rows in study.audit.outline()[len(study.audit.stories) :]:
        with st.expander(heading):
            for label, line in rows:
                text.plain(f"{label}: {line}")


def _story(study: Study, story: Story) -> None:
    first = study.audit.findings[story.findings[0]]
    badge = "green-badge[Expected]" if story.is_expected else "orange-badge[Not asked for]"
    with st.container(border=True, gap="xsmall"):
        st.markdown(f":{badge} **{text.escape(story.what)}**")
        st.markdown(text.escape(first.headline))
        st.markdown(f"**When and why:** {text.escape(story.why)}")
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**What to do:** {text.escape(story.advice)}", width="content")
            for view in _NEXT_VIEWS.get(first.kind, ["trace", "undo"]):
                key, to = f"story.{story.findings}.{view}", {"view": view, "finding": key_of(first)}
                st.button(f"Open {view.capitalize()}", key=key, on_click=links.choose, kwargs=to)


def _tone(study: Study) -> None:
    if not (study.tone and study.tone_chart):
        return
    st.subheader("Tone over time", anchor=False)
    event = page.chart(
        study.tone_chart,
        key=f"drift.tone.{study.history.snapshot.position}",
        on_select="rerun",
        selection_mode="points",
    )
    st.caption(
        text.escape(study.tone.sentence)
        + " A sentence shows a trait from strength 1 up. The band is the usual range of the first "
        "third of the replies. Click a curve to read the sentences that moved it."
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


def _own_traits(study: Study) -> None:
    """The form that adds a trait, and a button to remove each."""
    memory = session.memory()
    with st.popover(
        "Add a trait of your own", help="Follow any way of sounding, by a few examples."
    ):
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
