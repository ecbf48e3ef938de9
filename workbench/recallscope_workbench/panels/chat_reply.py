"""The turn under way. It runs as a job, so a click, another page or a reload cannot break it."""

from dataclasses import dataclass, field
from threading import Event

import streamlit as st

from recallscope.chat.stream import Stream
from recallscope.records.memory import Pair
from recallscope.records.progress import OnProgress
from recallscope_workbench.panels import chat_thread
from recallscope_workbench.ui import jobs, links, model, page, session, text

INPUT = "chat.input"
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

    question: str
    replaces: bool
    model: str
    pieces: list[str] = field(default_factory=list)
    stream: Stream | None = None
    stop: Event = field(default_factory=Event)


def unfinished(conversation: str) -> jobs.Job | None:
    """The conversation's reply that is running, or that failed or was stopped."""
    job = jobs.get(_name(conversation))
    return job if job and not job.succeeded else None


def send(conversation: str, question: str, *, replaces: bool = False) -> None:
    """Start a turn."""
    memory, reply = session.memory(), Reply(question, replaces, model.name())

    def work(_: OnProgress) -> None:
        reply.stream = memory.stream(
            question, conversation=conversation, replace_last=replaces, cancelled=reply.stop.is_set
        )
        with reply.stream:
            for piece in reply.stream:
                reply.pieces.append(piece)

    # Other pages should now show the new turn, not one that was looked at before.
    links.choose(conversation=conversation, turn=None, memory=None)
    if jobs.start(_name(conversation), work, label="Replying", state=reply).state is not reply:
        st.session_state[INPUT] = question
        page.notify("A reply is still being written here; your message is back in the box.")


def draw(conversation: str, job: jobs.Job, *, running: bool) -> None:
    """The reply as it comes; or, if it broke off, the message ready to be sent again."""
    reply: Reply = job.state
    if running:
        chat_thread.said(reply.question)
        _live(job)
        return
    if job.error:
        st.error(text.escape(str(job.error)), icon=":material/error:")
    _composer(
        conversation,
        "Your message, which was not stored" if job.error else "Stopped; nothing was stored",
        reply.question,
        key=f"chat.again.{id(reply)}",
        replaces=reply.replaces,
    )
    st.button("Discard", type="tertiary", on_click=jobs.clear, args=(_name(conversation),))


def second_thoughts(conversation: str, last: Pair) -> None:
    """Regenerate or edit the last turn."""
    with st.container(horizontal=True, gap="xsmall"):
        st.button(
            "Regenerate",
            icon=":material/refresh:",
            help="Answer the last message again; the new reply replaces this one.",
            on_click=send,
            args=(conversation, last.input),
            kwargs={"replaces": True},
        )
        with st.popover("Edit last message", icon=":material/edit:"):
            key = f"chat.edit.{last.id}"
            _composer(conversation, "Your message", last.input, key=key, replaces=True)


def _composer(conversation: str, label: str, question: str, *, key: str, replaces: bool) -> None:
    with st.form(f"{key}.form", border=False):
        st.text_area(label, question, key=key)
        st.form_submit_button(
            "Send again",
            type="primary",
            on_click=lambda: send(conversation, st.session_state[key], replaces=replaces),
        )


@st.fragment(run_every=0.2)
def _live(job: jobs.Job) -> None:
    if not job.running:
        st.rerun()
    reply: Reply = job.state
    stream = reply.stream
    with st.chat_message("assistant", avatar=":material/smart_toy:"), st.container(gap="xsmall"):
        with st.container(gap="xsmall"):
            chat_thread.tool_calls(stream.tool_uses if stream else ())
            text.markdown("".join(reply.pieces))
        with st.container(horizontal=True, vertical_alignment="center"):
            doing = _STAGES.get(stream.stage if stream else "", "is starting")
            st.caption(text.escape(f"{reply.model} {doing}…"), width="content")
            st.button("Stop", icon=":material/stop_circle:", on_click=reply.stop.set)


def _name(conversation: str) -> str:
    return f"reply:{conversation}"
