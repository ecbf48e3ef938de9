"""The status strip above every page: the store, the model and pending work."""

from collections.abc import Hashable
from contextlib import suppress

import streamlit as st

from recallscope.errors import RecallscopeError
from recallscope_workbench import import_text, workspace
from recallscope_workbench.ui import forms, jobs, model, page, sample_offer, session, text

_SEEN = "strip.seen"
_SUMMARISE = "summarise"
_FAILURES_LISTED = 5


def draw() -> None:
    """Draw the strip, and keep the page in step with other tabs, the proxy and notebooks."""
    st.session_state[_SEEN] = _signature()
    with st.container(horizontal=True, wrap=False, vertical_alignment="center", key="rs-strip"):
        _store()
        _model()
        _work()
        _watch()


def switcher() -> None:
    """Choose another store, or make one."""
    space = workspace.current()
    stores, here = space.stores(), space.name_of(session.path())
    schema = {
        "title": "Store",
        "description": "Each store has its own memories and settings.",
        "enum": stores,
    }
    forms.field("store", schema, here, key="strip", save=lambda _, name: _switch(stores[name]))
    with st.form(session.key("strip.new"), border=False):
        st.text_input(
            "Another store",
            key="strip.name",
            placeholder="A name, a folder or an s3:// URI",
            help="It is made if it does not exist.",
        )
        st.form_submit_button(
            "Open or create", on_click=lambda: _switch(st.session_state["strip.name"])
        )


def _switch(name: str) -> None:
    working = {}
    with suppress(RecallscopeError):  # the store that is being left may not open
        working = model.working()
    try:
        session.switch(workspace.place_of(name))
        if working:
            model.hand_on(working, workspace.current().open(workspace.place_of(name)))
    except RecallscopeError as error:
        page.notify(str(error))


def _store() -> None:
    snapshot = session.snapshot()
    first = snapshot.pairs.take(range(min(snapshot.pairs.size, 20)))
    sample = any(pair.origin == "sample" for pair in first)
    name = text.escape(workspace.current().name_of(session.path()), 24)
    label = f"**{name}** · {text.counted(snapshot.pairs.count, 'pair')}"
    label += " :violet-badge[scripted sample]" if sample else ""
    with st.popover(label, icon=":material/database:", type="tertiary", key="strip.stores"):
        st.caption(text.escape(session.path()))
        switcher()
        if not sample:
            sample_offer.button(key="strip")


def _model() -> None:
    label, status = f"**{text.escape(model.name(), 44)}**", model.status()
    if status and not status.ready:
        label += f" :orange-badge[{'not installed' if status.reachable else 'no server'}]"
    with st.popover(label, icon=":material/smart_toy:", type="tertiary", key="strip.models"):
        model.picker(key="strip")
        model.guidance(key="strip")


def _work() -> None:
    """While vectors are made, this part alone is redrawn, so that the page stays as it is."""
    pending = session.memory().pending()
    (_live_work if pending.vectors else _pending)()


@st.fragment(run_every=2)
def _live_work() -> None:
    _pending()


def _pending() -> None:
    pending = session.memory().pending()
    waiting = [job.label for job in jobs.running()[:1]]
    if pending.vectors:
        waiting.append(import_text.embedding(pending))
    if pending.summaries:
        waiting.append(f"{text.counted(pending.summaries, 'summary')} pending")
    if pending.readings:
        waiting.append(f"{text.counted(pending.readings, 'turn')} to read closely")
    label = text.escape(" · ".join(waiting), 80) or "Up to date"
    if pending.failures:
        label += f" :red-badge[{len(pending.failures):,} failed]"
    elif pending.problems:
        label += " :orange-badge[held up]"
    icon = "hourglass_top" if waiting else "check_circle"
    with st.popover(label, icon=f":material/{icon}:", type="tertiary", key="strip.work"):
        st.caption("Vectors, readings and summaries are made in the background, between chats.")
        for problem in pending.problems:
            st.warning(text.escape(problem))
        for failure in pending.failures[:_FAILURES_LISTED]:
            attempts = text.counted(failure.attempts, "attempt")
            st.error(text.escape(f"{failure.reason} ({failure.model}, {attempts})"))
        jobs.show(_SUMMARISE, key="strip")
        if (pending.summaries or pending.vectors or pending.readings) and not pending.progress:
            _catch_up("Try the model again", extractive=False)
            _catch_up("Copy key sentences instead", extractive=True)


def _catch_up(label: str, *, extractive: bool) -> None:
    memory = session.memory()
    if st.button(label):
        jobs.start(
            _SUMMARISE,
            lambda progress: memory.summarise(extractive=extractive, retry=True, progress=progress),
            label="Summarising",
        )
        st.rerun()


def _signature() -> Hashable:
    snapshot, running = session.snapshot(), len(jobs.running())
    # A long job commits all the time; the page waits for its end, unless a turn comes.
    pending = None if running else session.memory().pending()
    stored = snapshot.last_turn if pending is None or pending.vectors else snapshot.position
    problems = pending.problems if pending else ()
    return jobs.epoch(session.memory()), stored, running, problems, model.status()


@st.fragment(run_every=2)
def _watch() -> None:
    try:
        now = _signature()
    except RecallscopeError:
        now = None  # the next full run shows the error
    if now != st.session_state.get(_SEEN):
        st.session_state[_SEEN] = now
        st.rerun()
