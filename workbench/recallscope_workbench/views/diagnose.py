"""The Diagnose page: what is wrong, worst first, each with a way to its evidence."""

import streamlit as st

from recallscope import Diagnosis, Problem
from recallscope.view import Snapshot
from recallscope_workbench.figures.vitals import vitals_figure
from recallscope_workbench.panels import bypassed, chart_choice, recall_apply
from recallscope_workbench.ui import detail, jobs, links, page, session, text, turns

JOB, CHART, LISTED = "diagnose", "diagnose.chart", 30
TITLES = {
    "secret": ":red-badge[Secret]",
    "trash_limit": ":red-badge[Pairs are being deleted]",
    "missed": ":red-badge[Missed recall]",
    "ignored": ":red-badge[Recalled, but denied]",
    "forgot": ":red-badge[The old assistant forgot]",
    "contradicted": ":orange-badge[Opposite answers]",
    "superseded": ":orange-badge[Out of date]",
    "corrected": ":orange-badge[You corrected it]",
    "asked_again": ":orange-badge[You asked again]",
    "failed_summary": ":orange-badge[Failed summary]",
    "drift": ":violet-badge[Drift]",
    "wins_everything": ":gray-badge[Wins everything]",
    "wasted_prompt": ":gray-badge[Prompt spent on nothing]",
}
SOUGHT = (
    "Each exchange was read for a denial of what memory held, an outdated value, a correction and "
    "a repeated question. A wrong answer that drew no reaction is not found."
)
PAGES = {"secret": "memories", "drift": "drift", "failed_summary": "tree", "trash_limit": "pruning"}


def entry(snapshot: Snapshot, problem: Problem, key: str) -> None:
    place = turns.places(snapshot).get(problem.turn or "")
    title = ":gray-badge[Not checked]" if problem.doubt else TITLES[problem.kind]
    st.markdown(f"{title} {text.escape(f'{problem.sentence} {problem.doubt}'.strip())}")
    if problem.remedy:
        st.caption(text.escape(problem.remedy.replace("`", "")))
    with st.container(horizontal=True, vertical_alignment="center"):
        if problem.kind in PAGES:
            links.link(PAGES[problem.kind], "See the evidence", memory=problem.memory)
        elif place is not None:
            view = "draw" if problem.kind == "wasted_prompt" else "why-not"
            label = f"See turn {place + 1:,}"
            links.link("recall", label, turn=problem.turn, memory=problem.memory, view=view)
        elif problem.imported:
            detail.button(
                snapshot.get(problem.imported), key=f"{key}.pair", label="Open the exchange"
            )
            if problem.would_send is False:
                address = {"asked": problem.imported, "memory": problem.memory, "view": "why-not"}
                links.link("recall", "Why not?", **address)
        if problem.memory and problem.memory in snapshot:
            detail.button(snapshot.get(problem.memory), key=key, label="Open the memory")
        if problem.changes:
            recall_apply.buttons(problem.changes, snapshot.settings, key=key)


def tried(snapshot: Snapshot, found: Diagnosis) -> None:
    st.markdown("#### What Recallscope would have sent")
    for one in found.tried:
        pair, sent = snapshot.get(one.pair), [snapshot.get(id) for id in one.sent]
        sizes = f"{text.counted(len(sent), 'memory')}, {text.counted(one.entries, 'profile entry')}"
        with st.expander(f"{text.escape(pair.text, 110)} :gray[· {sizes}]"):
            for item in sent:
                detail.button(item, key=f"tried.{one.pair}")
            links.link("recall", "Ask it of today's memory", asked=one.pair)


page.heading("Diagnose", "What is wrong, found with no labels and no chat model.")
memory, snapshot = session.memory(), session.snapshot()
if not snapshot.pairs.size:
    page.empty("This store is empty, so there is nothing to diagnose yet.")
    st.stop()
# A change of settings alone finds nothing new, and would take Undo off the screen.
state = (snapshot.last_turn, snapshot.pairs.size, snapshot.pairs.count, snapshot.summaries.size)
found = jobs.result(
    JOB,
    lambda progress: memory.diagnose(progress=progress),
    label="Diagnosing",
    version=state,
    again="Diagnose again",
)
if found is None:
    st.stop()

page.answer(found.sentence)
if found.turns:
    figure = vitals_figure(found)
    page.chart(figure, key=CHART, on_select="rerun", selection_mode="points")
    is_marked = any(problem.turns for problem in found)
    st.caption(f"{'Orange turns have a problem. ' if is_marked else ''}Click a turn to open it.")
    if CHART in st.session_state and (clicked := chart_choice.selected_ids(CHART)):
        links.go("recall", turn=clicked[0])
st.caption(text.escape(" ".join([SOUGHT, *found.notes])))
for at, problem in enumerate(found.problems[:LISTED]):
    with st.container(border=True, gap="xsmall"):
        entry(snapshot, problem, f"diagnose.{at}")
if len(found.problems) > LISTED:
    st.caption(f"The worst {LISTED} are listed; `recallscope diagnose` prints them all.")
if found.tried:
    tried(snapshot, found)
bypassed.draw()
