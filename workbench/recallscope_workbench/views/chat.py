"""Talking to the model, with what memory recalled under each reply."""

from pathlib import Path

import streamlit as st

from recallscope_workbench.panels import (
    bypassed,
    chat_compare,
    chat_draw,
    chat_reply,
    chat_sidebar,
    chat_thread,
    embedder_offer,
)
from recallscope_workbench.ui import links, model, page, sample_offer, session, text, turns

conversation = chat_sidebar.shown_conversation(session.snapshot())
# The job is read first: a reply that ends in between is then drawn, and never missing.
job = chat_reply.under_way(conversation)
snapshot, is_comparing = session.snapshot(), chat_compare.is_open(conversation)

with st.sidebar:
    chat_sidebar.conversations(snapshot, conversation)
    st.toggle("Compare temperatures", key="chat.compare", help=chat_compare.HELP)
    chat_sidebar.settings()

page.heading("Chat", text.escape(chat_sidebar.title(snapshot, conversation)))
has_turns = snapshot.cached("chatted in", lambda: {turn.conversation for turn in snapshot.turns})
thread, beside = (
    page.split([5, 2.4])
    if conversation in has_turns and not is_comparing
    else (st.container(), None)
)
with thread.container():
    last = chat_thread.draw(snapshot, conversation, without=job.state.replaces if job else "")
is_turn = bool(last and last.input and last.id in turns.places(snapshot))
if beside and last and is_turn:
    with beside.container(border=True, key="rs-live", gap="xsmall"):
        chat_draw.draw(snapshot, last, is_busy=job is not None)
with thread.container():
    is_waiting = chat_reply.unsent(conversation)
    if job:
        chat_reply.draw(job)
    elif is_comparing:
        chat_compare.draw(snapshot, conversation)
    elif last and is_turn:
        chat_reply.second_thoughts(conversation, last)
    elif not (snapshot.pairs.size or is_waiting):
        with st.container(border=True):
            page.answer("An assistant that remembers, and shows you how.")
            st.markdown(
                "This store is empty. The sample fills every page, and needs no chat model. "
                "Or bring your own history, or just start typing below."
            )
            with st.container(horizontal=True, vertical_alignment="center"):
                sample_offer.button()
                links.link("importing", "Import a chat history")
    elif not last:
        remembered = text.counted(snapshot.pairs.count, "pair")
        st.caption(f"A new conversation. Each turn can recall from this store's {remembered}.")

    latest = chat_sidebar.latest(snapshot) or conversation
    if latest != conversation and not job:
        where = text.escape(chat_sidebar.title(snapshot, latest))
        st.button(
            f"The latest turn is in “{where}”",
            type="tertiary",
            icon=":material/arrow_forward:",
            on_click=links.choose,
            kwargs={"conversation": latest},
        )
    bypassed.draw()
    embedder_offer.draw(snapshot)
    model.guidance(key="chat")


def _send(box: str) -> None:
    send = chat_compare.start if st.session_state.get("chat.compare") else chat_reply.send
    send(chat_sidebar.meant(conversation), st.session_state[box])


box = chat_reply.input_key()
prompt = "Keep one of the replies to go on" if is_comparing else f"Message {model.name()}"
st.chat_input(prompt, key=box, on_submit=_send, args=(box,), disabled=is_comparing)
st.html(Path(page.__file__).with_name("focus.html"), unsafe_allow_javascript=True)
