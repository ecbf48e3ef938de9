"""Forgetting on the Memories page: first all that it would touch, then the erasure."""

from collections.abc import Sequence
from dataclasses import asdict, replace

import streamlit as st

from recallscope.curation.forget import ForgetPlan, Target
from recallscope.records.memory import Conversation, Item, format_time
from recallscope.store.snapshot import Snapshot
from recallscope_workbench.figures.theme import shorten
from recallscope_workbench.layout.listing import one_line
from recallscope_workbench.panels.memories_filter import CONVERSATION, SEARCH
from recallscope_workbench.ui import detail, jobs, page, session, text
from recallscope_workbench.wording import expired_warning

_TARGET, _ECHOES, _FORGET = "memories.target", "memories.echoes", "forget"
_LISTED = 500


def begin(target: Target) -> None:
    """Show the preview for `target` from the next run on."""
    jobs.clear(_FORGET)
    st.session_state[_TARGET] = target
    st.session_state[_ECHOES] = False


def draw() -> bool:
    """Draw whatever forget is under way, and say whether it takes up the page."""
    if done := jobs.show(_FORGET, cancellable=False):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.success(text.escape(done.result), icon=":material/check:")
            st.button("Dismiss", type="tertiary", on_click=jobs.clear, args=(_FORGET,))
    if (job := jobs.get(_FORGET)) and job.running:
        return True
    if (target := st.session_state.get(_TARGET)) is None:
        return False
    _preview(replace(target, echoes=st.session_state.get(_ECHOES, False)))
    return True


def _preview(target: Target) -> None:
    memory, snapshot = session.memory(), session.snapshot()
    name = f"forget plan:{hash(target)}:{snapshot.position}"
    if jobs.get(name) is None:
        jobs.start(
            name, lambda _: memory.forget_plan(**asdict(target)), label="Finding what it touches"
        )
    planned = jobs.show(name, cancellable=False)
    plan: ForgetPlan | None = planned.result if planned else None
    if plan:
        page.answer(_sentence(_subject(snapshot, target), plan))
    with st.container(horizontal=True, vertical_alignment="center"):
        # The key ties the click to the plan that was on the screen.
        st.button(
            "Erase for good",
            type="primary",
            key=f"memories.erase.{name}",
            disabled=not plan or plan.empty,
            on_click=_erase,
            args=(target,),
            help="This cannot be undone. Backups and exports that you made earlier keep the text.",
        )
        st.button("Cancel", on_click=st.session_state.pop, args=(_TARGET, None))
        if target.echoes or (plan and plan.echoes):
            st.checkbox(
                "Also erase the later replies that repeated it",
                key=_ECHOES,
                help="Their pairs go whole, and so do the traces that quoted them.",
            )
    if plan:
        _lists(snapshot, plan)


def _erase(target: Target) -> None:
    memory = session.memory()
    jobs.start(
        _FORGET,
        lambda progress: _done(memory.forget(**asdict(target), progress=progress)),
        label="Forgetting",
        erases=True,
    )
    st.session_state.pop(_TARGET, None)
    st.session_state.update({SEARCH: "", CONVERSATION: None})


def _subject(snapshot: Snapshot, target: Target) -> str:
    if target.text:
        return f"“{shorten(target.text, 60)}”"
    if target.conversation:
        note = snapshot.note(Conversation, target.conversation)
        return f"the conversation “{shorten(note.title, 60)}”" if note else "this conversation"
    return text.count(len(target.ids), "ticked memory")


def _sentence(subject: str, plan: ForgetPlan) -> str:
    if plan.empty:
        return f"Nothing in this store holds {subject}."
    return (
        f"Forgetting {subject} erases {text.count(len(plan.pairs), 'pair')}, rebuilds "
        f"{text.count(len(plan.summaries), 'summary')} and deletes "
        f"{text.count(len(plan.traces), 'trace')}."
    )


def _done(plan: ForgetPlan) -> str:
    pairs, traces = text.count(len(plan.pairs), "pair"), text.count(len(plan.traces), "trace")
    rebuilt = " Summaries are rebuilt from what is left." if plan.summaries else ""
    return f"Erased {pairs} and {traces}.{rebuilt}"


def _lists(snapshot: Snapshot, plan: ForgetPlan) -> None:
    others = {"earlier version": plan.versions, "conversation title or setting": plan.labels}
    for noun, count in others.items():
        if count:
            plural = "conversation titles or settings" if "title" in noun else None
            st.caption(f"The text is also erased from {text.count(count, noun, plural)}.")
    if plan.expired:
        st.warning(expired_warning(plan.expired))
    erased = {pair.id for pair in plan.pairs}
    turns = [snapshot.get(key) for key in plan.traces if key in snapshot]
    _table("Pairs that are erased", plan.pairs)
    _table(
        "Later replies that repeated it, and stay", [p for p in plan.echoes if p.id not in erased]
    )
    _table(
        "Later replies that repeated it, and are erased", [p for p in plan.echoes if p.id in erased]
    )
    _table("Summaries that are erased, then rebuilt from what is left", plan.summaries)
    _table("Turns whose trace and prompt quoted it; the trace is deleted", turns)
    if plan.checks:
        st.subheader(f"Saved checks that are deleted ({len(plan.checks):,})", anchor=False)
        st.dataframe({"Question": [check.question for check in plan.checks]}, hide_index=True)


def _table(title: str, items: Sequence[Item]) -> None:
    if not items:
        return
    st.subheader(f"{title} ({len(items):,})", anchor=False)
    shown = items[:_LISTED]
    detail.table(
        [item.id for item in shown],
        {
            "Date": [format_time(item.time) for item in shown],
            "Level": [item.kind for item in shown],
            "Text": [one_line(item, st.session_state[_TARGET].text or "") for item in shown],
        },
        key=f"memories.forget.{title}",
        column_config={"Date": {"width": 170}, "Level": {"width": 100}, "Text": {"width": 640}},
    )
    if len(items) > _LISTED:
        st.caption(f"The first {_LISTED} are listed.")
