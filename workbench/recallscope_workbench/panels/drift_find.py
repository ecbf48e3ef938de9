"""The findings on their timeline, and the summaries against the phrases."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from recallscope.audit.drift import wording
from recallscope.audit.drift.findings import Finding
from recallscope_workbench.figures.drift import heat_map
from recallscope_workbench.panels.drift_study import Study, explorable, key_of, show_memory
from recallscope_workbench.ui import links, page, text

_TIMELINE = "drift.timeline"


def chosen(study: Study) -> Finding | None:
    """Draw the choice of a finding on one line, and return it."""
    if not (by_key := {key_of(finding): finding for finding in study.audit.findings}):
        return None
    if (asked := links.get("finding")) and asked not in by_key:
        st.success("The finding that you were on is gone from the audit. Those below are others.")
    finding = _choice(by_key, st.selectbox)
    st.caption(text.escape(finding.sentence))
    return finding


def _choice(
    by_key: dict[str, Finding], control: Callable[..., Any], label: Callable[[str], str] = str
) -> Finding:
    asked = links.get("finding") or ""
    st.session_state["drift.finding"] = asked if asked in by_key else next(iter(by_key))
    key = control(
        "Finding",
        list(by_key),
        format_func=lambda key: label(wording.title(by_key[key])),
        key="drift.finding",
        on_change=lambda: links.choose(finding=st.session_state["drift.finding"], shown=None),
        help="The one that Trace, Prove and Undo work on.",
    )
    return by_key[key]


def stories(study: Study) -> None:
    """Each change: what, when and why, and what to do."""
    for number, story in enumerate(study.audit.stories):
        first = study.audit.findings[story.findings[0]]
        with st.container(border=True, gap="xsmall"):
            badge = "green-badge[expected]" if story.is_expected else "orange-badge[not asked for]"
            badge = badge if story.cause or story.unasked else "gray-badge[unexplained]"
            st.markdown(f":{badge} **{text.escape(story.what)}**")
            st.markdown(text.escape(story.why))
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(f"**What to do:** {text.escape(story.advice)}", width="content")
                steps = {"stance": ["Stance"], "instruction": ["Instructions"]}
                for step in steps.get(first.kind, ["Trace", "Undo"]):
                    chosen = {"step": step, "finding": key_of(first), "shown": None}
                    st.button(
                        step, key=f"story.{number}.{step}", on_click=links.choose, kwargs=chosen
                    )


def findings(study: Study) -> None:
    """Draw the timeline, and the chosen finding with one of its texts."""
    by_key = {key_of(finding): finding for finding in study.audit.findings}
    keys = list(by_key)

    def clicked() -> None:
        for point in st.session_state[_TIMELINE]["selection"]["points"][:1]:
            item_id, row = point["customdata"]
            links.choose(shown=item_id, **({"finding": keys[row]} if 0 <= row < len(keys) else {}))

    if not keys:
        return
    st.subheader("Findings", anchor=False)
    page.chart(study.timeline, key=_TIMELINE, on_select=clicked, selection_mode="points")
    shown = links.get("shown") or ""
    left, right = st.columns([1, 2], gap="medium")
    finding = _choice(by_key, left.radio, text.escape)
    with right:
        st.markdown(f"**{text.escape(finding.sentence)}**")
        st.caption(wording.strength(finding))
        shown = shown if shown in study.history.places else finding.items[0]
        show_memory(study.history, shown, finding.words_in(shown), key="finding")


def left_out(study: Study) -> None:
    """Say what was not audited, and which rising phrases were not held against the assistant."""
    if study.audit.notes:
        st.caption(" ".join(study.audit.notes))
    if aside := study.audit.set_aside:
        with st.expander(f"Rising, but not drift: {len(aside):,}"):
            columns = {
                "Phrase or trait": [one.phrase for one in aside],
                "In": [wording.PLURALS[one.level] for one in aside],
                "Why not": [wording.EXCUSES[one.reason] for one in aside],
            }
            st.dataframe(columns, hide_index=True)


def summaries(study: Study) -> None:
    """The heat map of phrases."""
    history, phrases = study.history, list(study.presence.rows)
    if not history.summaries:
        st.caption("There is no summary yet. One is written for each full window of pairs.")
        return
    if not phrases:
        st.caption("No finding names a phrase to look for in the summaries.")
    else:
        st.subheader("Phrases in the summaries", anchor=False)
        st.caption("Click a cell to see the words in that summary.")
        figure = heat_map(study.presence, history)
        explorable(figure, history, lambda _, row: phrases[row : row + 1], key="drift.heat")
