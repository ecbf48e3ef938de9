"""The turn under way. It runs as a job, so a click, another page or a reload cannot break it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from threading import Event
from typing import Any

import streamlit as st

from recallscope.chat.stream import Stream
from recallscope.errors import ModelMissingError, ModelUnavailableError
from recallscope.records.memory import Pair, State, new_id
from recallscope.records.progress import OnProgress
from recallscope_workbench.panels import chat_thread
from recallscope_workbench.ui import jobs, links, model, page, session, text
from recallscope_workbench.wording import shorten

_JOBS = "reply:"
_THOUGHT_SHOWN = 300  # characters
_STAGES = {
    "expand": "is expanding the question",
    "search": "waits for recall",
    "prompt": "waits for the prompt",
    "generate": "is answering",
    "tools": "waits for a tool",
    "embed": "has answered; storing the turn",
}


@dataclass
class Reply:
    """What the job and the page share."""

    conversation: str
    question: str
    replaces: str  # the id of the turn that is regenerated or edited
    changes: dict[str, Any]
    model: str
    is_repeat: bool = False  # the question is that turn's own
    pieces: list[str] = field(default_factory=list)
    stream: Stream | None = None
    stop: Event = field(default_factory=Event)


def input_key() -> str:
    """That of the box in which a message is typed."""
    return session.key("chat.input")


def under_way(conversation: str) -> jobs.Job | None:
    """The conversation's reply that is being written."""
    own = (job for job in jobs.named(_JOBS).values() if job.state.conversation == conversation)
    return next((job for job in own if job.running), None)


def send(conversation: str, question: str, *, replaces: str = "", **changes: Any) -> bool:
    """Start a turn, unless one is under way there."""
    if job := under_way(conversation):
        if job.state.question != question:  # the same one again is a second click
            st.session_state[input_key()] = question
            page.notify("A reply is still being written here; your message is back in the box.")
        return False
    memory, reply = session.memory(), Reply(conversation, question, replaces, changes, model.name())
    reply.is_repeat = bool(replaces) and _input_of(replaces) == question

    def work(_: OnProgress) -> None:
        reply.stream = memory.stream(
            question,
            conversation=conversation,
            replaces=replaces,
            cancelled=reply.stop.is_set,
            **changes,
        )
        with reply.stream:
            for piece in reply.stream:
                reply.pieces.append(piece)

    # Other pages should now show the new turn, not one that was looked at before.
    links.choose(conversation=conversation, turn=None, memory=None)
    jobs.start(_JOBS + new_id(), work, label="Replying", state=reply)
    return True


def draw(job: jobs.Job) -> None:
    """The reply as it comes."""
    chat_thread.said(job.state.question)
    _live(job)


def unsent(shown: str) -> bool:
    """Every message that failed or was stopped, until it is sent or discarded; whether any is."""
    for name, job in jobs.named(_JOBS).items():
        reply: Reply = job.state
        if reply.is_repeat and session.snapshot().state(reply.replaces) == State.FORGOTTEN:
            jobs.clear(name)  # it holds nothing but a copy of the forgotten message
    waiting = {n: job for n, job in jobs.named(_JOBS).items() if job.error or job.cancelled}
    for name, job in waiting.items():
        reply = job.state
        known = model.status()
        is_mended = isinstance(job.error, ModelUnavailableError | ModelMissingError)
        if job.error and is_mended and known and known.ready:
            st.info("The model is ready now, so this can be sent again.")
        elif job.error:
            st.error(text.escape(str(job.error)), icon=":material/error:")
        label = "Your message, which was not stored" if job.error else "Stopped; nothing was stored"
        if reply.conversation != shown:
            label += " (in another conversation)"
        if reply.replaces:
            old = shorten(_input_of(reply.replaces), 60)
            label += f". It replaces the turn “{text.escape(old)}”" if old else ""
        _composer(label, reply.question, key=name, submit=partial(_retry, name))
        st.button(
            "Discard", key=f"{name}.discard", type="tertiary", on_click=jobs.clear, args=(name,)
        )
    return bool(waiting)


def second_thoughts(conversation: str, last: Pair) -> None:
    """Regenerate or edit the last turn."""

    def regenerate() -> None:
        if session.snapshot().state(last.id) == State.LIVE:  # or else this is a second click
            send(conversation, last.input, replaces=last.id)

    with st.container(horizontal=True, gap="xsmall"):
        st.button(
            "Regenerate",
            icon=":material/refresh:",
            key=f"chat.regenerate.{last.id}",
            help="Answer the last message again; the new reply replaces this one.",
            on_click=regenerate,
        )
        with st.popover("Edit last message", icon=":material/edit:"):
            key = f"chat.edit.{last.id}"
            edit = partial(send, conversation, replaces=last.id)
            _composer("Your message", last.input, key=key, submit=edit)
        with st.popover("It should have remembered…", icon=":material/rule:"):
            _missed(last)


def _missed(last: Pair) -> None:
    """Save a check on the turn's question, and lead to the reason."""
    with st.form(f"chat.missed.{last.id}", border=False):
        fact = st.text_input("What it should have remembered", help="In your own words.")
        is_saved = st.form_submit_button("Save as a check", type="primary")
    if is_saved:
        with page.errors():
            session.memory().add_check(last.input, fact=fact)
            st.success("Saved. The Tuning page runs it.")
    links.link("recall", "Why was it not recalled?", turn=last.id, memory=None, view="why-not")


def _input_of(turn: str) -> str:
    return session.snapshot().pairs.versions(turn)[-1].input


def _retry(name: str, question: str) -> None:
    """Send a waiting message as it was first meant."""
    if not (job := jobs.get(name)):  # a second click, or another tab has sent it
        return
    reply: Reply = job.state
    if under_way(reply.conversation):
        page.notify("A reply is still being written there; send this when it has ended.")
    elif send(reply.conversation, question, replaces=reply.replaces, **reply.changes):
        jobs.clear(name)


def _composer(label: str, question: str, *, key: str, submit: Callable[[str], object]) -> None:
    def submitted() -> None:
        submit(st.session_state[key])

    with st.form(f"{key}.form", border=False):
        st.text_area(label, question, key=key)
        st.form_submit_button("Send again", type="primary", on_click=submitted)


@st.fragment(run_every=0.2)
def _live(job: jobs.Job) -> None:
    if not job.running:
        st.rerun()
    reply: Reply = job.state
    stream = reply.stream
    with st.chat_message("assistant", avatar=":material/smart_toy:"), st.container(gap="xsmall"):
        with st.container(gap="xsmall"):
            chat_thread.tool_calls(stream.tool_uses if stream else ())
            if stream and stream.reasoning and not reply.pieces:
                thought = "…" if len(stream.reasoning) > _THOUGHT_SHOWN else ""
                thought += " ".join(stream.reasoning[-_THOUGHT_SHOWN:].split())
                st.caption(f"Thinking, which is not stored: {text.escape(thought)}")
            text.markdown("".join(reply.pieces))
        with st.container(horizontal=True, vertical_alignment="center"):
            doing = _STAGES.get(stream.stage if stream else "", "is starting")
            st.caption(text.escape(f"{reply.model} {doing}…"), width="content")
            st.button("Stop", icon=":material/stop_circle:", on_click=reply.stop.set)
