"""Recall: what a turn, or a typed question, drew from memory, and why not something else."""

import streamlit as st

from recallscope.audit.replayer import Outcome, typed_replayer
from recallscope.recall.queries import check_request
from recallscope.records.memory import Pair
from recallscope.records.recall import Check
from recallscope.view import StoreView
from recallscope_workbench.panels import (
    recall_draw,
    recall_history,
    recall_profile,
    recall_prompt,
    recall_replay,
    recall_why,
)
from recallscope_workbench.ui import links, page, session, turns, views

VIEWS = {"draw": "The draw", "why-not": "Why not?"}
PAST_VIEWS = {"replay": "Replay", "influence": "Did it matter?", "history": "History"}
PAST, TYPED = "A past turn", "A question"

page.heading("Recall", "What was drawn from memory, at what odds, and why not something else.")
store, snapshot = StoreView(session.memory()), session.snapshot()
if not snapshot.turns and not snapshot.pairs.size:
    page.empty("This store is empty, so there is nothing to recall yet.")
    st.stop()

check = snapshot.note(Check, links.get("check") or "")
asked = snapshot.get(pair) if (pair := links.get("asked")) and pair in snapshot else None
given = check.question if check else asked.input if isinstance(asked, Pair) else ""
with st.container(horizontal=True, vertical_alignment="bottom"):
    source = st.segmented_control(
        "Look at",
        (PAST, TYPED),
        required=True,
        default=PAST if snapshot.turns and not given else TYPED,
        key=f"recall.source.{links.get('turn')}",  # so that a link to a turn shows that turn
        on_change=lambda: links.choose(check=None, asked=None),
        help="A turn as it was, or any question on today's memory. Neither counts as a retrieval.",
    )
    with st.container(key="rs-asked"):
        if source == PAST:
            trace = turns.pick()
            question = trace.input if trace else ""
        else:
            trace = None
            question = st.text_input(
                "Question",
                given,
                placeholder="Ask anything; no model is called",
                help="It is tried as the first of a new conversation, with the saved settings.",
            ).strip()
if trace is None and not question:
    if source == TYPED:
        st.caption("Type a question to see what it would recall.")
    st.stop()

bar = st.container(horizontal=True, vertical_alignment="bottom")
with bar:
    view = views.pick(VIEWS | PAST_VIEWS if trace else VIEWS, key="recall.view")
key = trace.id if trace else f"typed{hash(question)}"
then = store.snapshot(trace.search.position) if trace else snapshot

if view == "why-not":
    fact = check.fact if check and not trace and check.question == question else ""
    recall_why.draw(question, trace, key=key, fact=fact)
elif view == "replay" and trace:
    recall_replay.replay(trace, then)
elif view == "history" and trace:
    recall_history.draw(trace, then)
elif view == "influence" and trace:
    recall_replay.influence(trace, then)
else:
    if trace:
        outcome = Outcome(settings=trace.settings, search=trace.search, prompt=trace.prompt)
    else:
        check_request(question)
        with st.spinner("Searching…"):
            settings, now = snapshot.settings, store.now()
            outcome = typed_replayer(
                snapshot, store.embedder, settings, question, now=now
            ).as_it_was()
        key += f".{hash(snapshot.settings)}"
    recall_prompt.fallbacks(outcome, trace)
    recall_draw.draw(outcome, then, saved=snapshot.settings, bar=bar, key=key)
    recall_profile.draw(outcome, then)
    recall_prompt.search(outcome, then, trace)
    recall_prompt.prompt(outcome, trace)
