"""Why not? One verdict, its evidence, and the change that would have brought the memory in."""

from functools import partial
from typing import Any

import streamlit as st

from recallscope.audit.why_not import Mended, WhyNot
from recallscope.records.memory import Item
from recallscope.records.trace import Trace
from recallscope_workbench.figures.recall import parts_figure
from recallscope_workbench.panels import recall_apply
from recallscope_workbench.ui import detail, jobs, links, page, session, text

# Each stage of recall, with the verdict of a memory that it stops.
_STAGES = {
    "never_stored": "Stored",
    "pruned": "Not pruned",
    "not_on_route": "On the route",
    "declined": "Recall was needed",
    "outranked": "Ranked high enough",
    "not_relevant": "Relevant",
    "unlucky_draw": "Drawn",
    "cut_for_budget": "Fits the budget",
}
_ASKED = "why.asked"


def draw(question: str, trace: Trace | None, *, key: str, fact: str = "") -> None:
    """Ask what was expected, and answer. The memory in the address, or `fact`, is asked first."""
    memory, name = session.memory(), f"why-not {key}"
    subject: dict[str, Any] = {"turn": trace.id} if trace else {"question": question}

    def ask(**expected: Any) -> None:
        why = partial(memory.why_not, **subject, **expected)
        jobs.start(name, lambda _: why(), label="Following it", state=why)

    with (
        st.form("why.form", border=False),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        typed = st.text_input(
            "What did you expect it to remember?",
            fact,
            placeholder="The fact, in your own words",
            help="Or open any memory, on any page, and choose “Why was it not recalled?”.",
        )
        submitted = st.form_submit_button("Why not?", type="primary")
    chosen = links.get("memory")
    if submitted:
        ask(fact=typed)
    elif st.session_state.get(_ASKED) != (key, chosen) and not links.get("detail"):
        if chosen and chosen in session.snapshot():
            ask(memory=chosen)
        elif fact:
            ask(fact=fact)
    st.session_state[_ASKED] = key, chosen
    if job := jobs.show(name, stop=""):
        found = _under_remedy(job, name)
        _verdict(found)
        _mend(found, f"mend {key} {id(job)}")
        _next_steps(job.result, trace)
        if instead := _evidence(found):
            ask(memory=instead.id)
            st.rerun()


def _under_remedy(job: jobs.Job, name: str) -> WhyNot:
    """Once its remedy is in force, the verdict under those settings."""
    found: WhyNot = job.result
    saved, remedy = session.snapshot().settings, found.remedy
    if not remedy or saved.changed(**remedy.changes) != saved:
        return found
    replay = partial(job.state, **remedy.changes)
    now: WhyNot | None = jobs.result(f"{name} {id(job)}", lambda _: replay(), label="Replaying")
    if now:
        st.success(text.escape(f"This is under the new settings. Before: {found.sentence}"))
    return now or found


def _verdict(found: WhyNot) -> None:
    if found.unsure:
        page.answer(found.sentence)
        return
    title = found.verdict.replace("_", " ").capitalize()
    page.answer(f"{title}. {found.sentence}")
    if found.entries and not found.mend:
        links.link("profile", "Open the profile")
    if found.verdict == "in_history" or (found.verdict == "recalled" and found.entries):
        return
    names = list(_STAGES)
    stop = names.index(found.verdict) if found.verdict in names else len(names)
    looks = ["green-badge[:material/check: "] * stop + ["red-badge[:material/close: "]
    looks += ["gray-badge["] * len(names)
    steps = (f":{look}{stage}]" for look, stage in zip(looks, _STAGES.values(), strict=False))
    st.markdown(" :gray[→] ".join(steps))


def _evidence(found: WhyNot) -> Item | None:
    """Returns another memory, if the user says that it is the one they meant."""
    for note in found.notes:
        st.info(text.escape(note), icon=":material/info:")
    if found.memory:
        st.markdown(f"**The memory** :gray[{_matched(found)}]")
        detail.button(found.memory, key="why")
    if found.rival:
        st.markdown("**What it had to beat**")
        detail.button(found.rival.item, key="rival")
    if found.kept_by:
        st.markdown("**The summary that kept the fact**")
    for summary in found.kept_by:
        detail.button(summary, key="kept")
    if found.place:
        rival = {"What it had to beat": found.rival} if found.rival else {}
        figure = parts_figure({"The memory": found.place, **rival})
        page.chart(figure, key="why.parts")
    if found.nearest:
        st.markdown("**Others that say it**" if found.memory else "**What comes closest**")
    for match in found.nearest:
        line, choice = st.columns([5, 1], vertical_alignment="center")
        with line:
            detail.button(match.item, key="near")
        if choice.button("I meant this", key=f"why.{match.item.id}", help="Follow this one."):
            return match.item
    return None


def _matched(found: WhyNot) -> str:
    if found.match is None:
        return "as chosen"
    if found.match.strength == 1:
        return "has those very words"
    lacks = text.escape(", ".join(found.match.missing), 100)
    return "says it in other words" + (f"; it lacks {lacks}" if lacks else "")


def _mend(found: WhyNot, name: str) -> None:
    """The change to this one memory, and afterwards the replay that shows whether it worked."""
    if found.mend is None:
        return
    with st.container(border=True):
        if done := jobs.show(name, stop=""):
            mended: Mended = done.result
            if mended.worked:
                st.success(text.escape(mended.sentence), icon=":material/check:")
            else:
                st.warning(text.escape(f"{mended.sentence} {mended.after.sentence}"))
            links.link("profile", "Open the profile")
        elif (job := jobs.get(name)) is None or job.error:
            st.markdown(f"**Mend this memory.** {text.escape(found.mend.sentence)}")
            mend = session.memory().mend
            if st.button("Mend it", type="primary", help="The question is then replayed."):
                jobs.start(name, lambda _: mend(found), label="Mending and replaying")
                st.rerun()


def _next_steps(found: WhyNot, trace: Trace | None) -> None:
    if found.memory is None or not found.memory.text:
        return
    snapshot, remedy = session.snapshot(), found.remedy
    with st.container(border=remedy is not None):
        if remedy:
            st.markdown(f"**Change a setting.** {text.escape(remedy.sentence)}")
            since = trace.settings.differences(snapshot.settings) if trace else {}
            for name, value in remedy.changes.items():
                if since.get(name, value) != value:
                    st.warning(text.escape(f"You have since changed {name} to {since[name]}."))
            if remedy.displaces:
                st.caption(f"It displaces {text.counted(len(remedy.displaces), 'other memory')}.")
        with st.container(horizontal=True, vertical_alignment="center"):
            if remedy:
                recall_apply.buttons(remedy.changes, snapshot.settings, key="why")
            if st.button("Save as a check", help="Tuning then tests that this question finds it."):
                session.memory().add_check(found.question, expected=found.memory.id)
                st.toast("Saved; the Tuning page runs it.")
            if found.verdict == "pruned":
                links.link("pruning", "Open the trash")
