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
    "superseded": ":orange-badge[Out of date]",
    "corrected": ":orange-badge[You corrected it]",
    "asked_again": ":orange-badge[You asked again]",
    "failed_summary": ":orange-badge[Failed summary]",
    "drift": ":violet-badge[Drift]",
    "wins_everything": ":gray-badge[Wins everything]",
    "wasted_prompt": ":gray-badge[Prompt spent on nothing]",
}
PAGES = {"secret": "memories", "drift": "drift", "failed_summary": "tree", "trash_limit": "pruning"}


def entry(snapshot: Snapshot, problem: Problem, key: str) -> None:
    place = turns.places(snapshot).get(problem.turn or "")
    title = ":gray-badge[Perhaps a right denial]" if problem.doubt else TITLES[problem.kind]
    st.markdown(f"{title} {text.escape(f'{problem.sentence} {problem.doubt}'.strip())}")
    if problem.remedy:
        st.caption(
            text.escape("If it was wrong: " * bool(problem.doubt) + problem.remedy.replace("`", ""))
        )
    with st.container(horizontal=True, vertical_alignment="center"):
        if problem.kind in PAGES:
            links.link(PAGES[problem.kind], "See the evidence", memory=problem.memory)
        elif place is not None:
            view = "draw" if problem.kind == "wasted_prompt" else "why-not"
            label = f"See turn {place + 1:,}"
            links.link("recall", label, turn=problem.turn, memory=problem.memory, view=view)
        if problem.memory and problem.memory in snapshot:
            detail.button(snapshot.get(problem.memory), key=key, label="Open the memory")
        if problem.changes:
            recall_apply.buttons(problem.changes, snapshot.settings, key=key)


page.heading("Diagnose", "What is wrong, found with no labels and no chat model.")
memory, snapshot = session.memory(), session.snapshot()
if not snapshot.pairs.size:
    page.empty("This store is empty, so there is nothing to diagnose yet.")
    st.stop()
# A change of settings alone finds nothing new, and would take Undo off the screen.
state = (snapshot.last_turn, snapshot.pairs.size, snapshot.pairs.count, snapshot.summaries.size)
if (job := jobs.get(JOB)) is None or (job.succeeded and job.state != state):
    jobs.start(
        JOB, lambda progress: memory.diagnose(progress=progress), label="Diagnosing", state=state
    )
if not (done := jobs.show(JOB)):
    if (job := jobs.get(JOB)) and not job.running:
        st.button("Diagnose again", on_click=jobs.clear, args=(JOB,))
    st.stop()
found: Diagnosis = done.result
page.answer(found.sentence)
if found.turns:
    figure = vitals_figure(found)
    page.chart(
        figure,
        key=CHART,
        on_select="rerun",
        selection_mode="points",
        config={"displayModeBar": False},
    )
    orange = ["Orange turns have a problem."] * any(problem.turns for problem in found)
    st.caption(text.escape(" ".join([*orange, "Click a turn to open it.", *found.notes])))
    if CHART in st.session_state and (clicked := chart_choice.selected_ids(CHART)):
        links.go("recall", turn=clicked[0])
for at, problem in enumerate(found.problems[:LISTED]):
    with st.container(border=True, gap="xsmall"):
        entry(snapshot, problem, f"diagnose.{at}")
if len(found.problems) > LISTED:
    st.caption(f"The worst {LISTED} are listed; `recallscope diagnose` prints them all.")
bypassed.draw()
