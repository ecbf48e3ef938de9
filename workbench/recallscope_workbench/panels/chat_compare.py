"""One message answered at three temperatures, side by side, until the user keeps one reply."""

from dataclasses import dataclass

import streamlit as st

from recallscope import Alternative
from recallscope.errors import RecallscopeError
from recallscope.records.memory import State
from recallscope.text.words import content_words, words
from recallscope.view import Snapshot
from recallscope_workbench.panels import chat_thread
from recallscope_workbench.ui import detail, jobs, links, page, session, text

HELP = "Answer at three recall temperatures, side by side. Only the reply that you keep is stored."


@dataclass(frozen=True)
class _Asked:
    question: str
    replaces: str


def start(conversation: str, question: str, *, replaces: str = "") -> None:
    """Write the replies as a job."""
    memory = session.memory()
    links.choose(conversation=conversation)
    jobs.start(
        _job(conversation),
        lambda progress: memory.compare(
            question, conversation=conversation, replaces=replaces, progress=progress
        ),
        label="Comparing",
        state=_Asked(question, replaces),
    )


def is_open(conversation: str) -> bool:
    """Whether a comparison is being written, or waits for the user."""
    return jobs.get(_job(conversation)) is not None


def draw(snapshot: Snapshot, conversation: str) -> None:
    """The open comparison."""
    if not (job := jobs.get(name := _job(conversation))):
        return
    asked: _Asked = job.state
    if asked.replaces and snapshot.state(asked.replaces) != State.LIVE and not job.running:
        jobs.clear(name)
        st.rerun()
    if not asked.replaces:
        chat_thread.said(asked.question)
    if done := jobs.show(name):
        replies: list[Alternative] = done.result
        st.caption("Marked memories and words are new: no colder reply has them.")
        for at, column in enumerate(st.columns(len(replies), border=True)):
            with column:
                _reply(snapshot, conversation, replies[at], replies[:at])
    if not job.running:
        label = "Keep the old reply" if asked.replaces else "Discard them, and the message"
        st.button(label, type="tertiary", on_click=jobs.clear, args=(name,))


def _reply(
    snapshot: Snapshot, conversation: str, one: Alternative, colder: list[Alternative]
) -> None:
    key = f"compare.{one.temperature:g}"
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        st.markdown(f"**Temperature {one.temperature:g}**", width="content")
        hint = "Store this reply, and use its temperature from now on."
        st.button("Keep", key=key, help=hint, on_click=_keep, args=(conversation, one))
    if one.same_as is not None:
        st.caption(f"The prompt was the same as at {one.same_as:g}, and so is the reply.")
    known = {stem for other in colder for stem in words(other.reply)}
    new = [word for word in content_words(one.reply) if known.isdisjoint(words(word))]
    text.markdown(one.reply, new_words=new if colder else ())
    st.caption(f"Sent: {text.counted(len(one.sent), 'memory')}")
    seen = {id for other in colder for id in other.sent}
    with st.container(gap=None):
        for id in one.sent:
            badges = [":green-badge[new]"] if colder and id not in seen else []
            badges += [":gray-badge[association]"] if id in one.associations else []
            detail.button(snapshot.get(id), key=key, badges=badges)


def _keep(conversation: str, chosen: Alternative) -> None:
    memory = session.memory()
    try:
        memory.keep(chosen)
        memory.configure(temperature=chosen.temperature)
    except RecallscopeError as error:
        page.notify(str(error))
    else:
        page.notify(f"Kept. The recall temperature is now {chosen.temperature:g}.")
        jobs.clear(_job(conversation))
        links.choose(turn=None, memory=None)


def _job(conversation: str) -> str:
    return f"compare:{conversation}"
