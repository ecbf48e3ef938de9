"""Talking to the model, with what memory recalled under each reply."""

import streamlit as st

from recallscope_workbench.panels import chat_reply, chat_sidebar, chat_thread
from recallscope_workbench.ui import links, model, page, sample_offer, session, text, turns

conversation = chat_sidebar.shown_conversation(session.snapshot())
# The job is read first: a reply that ends in between is then drawn, and never missing.
job = chat_reply.unfinished(conversation)
running = bool(job and job.running)
replacing = bool(job and running and job.state.replaces)
snapshot = session.snapshot()

with st.sidebar:
    chat_sidebar.conversations(snapshot, conversation)
    chat_sidebar.settings()

page.heading("Chat", text.escape(chat_sidebar.title(snapshot, conversation)))
with st.container():
    last = chat_thread.draw(snapshot, conversation, hide_last=replacing)
with st.container():
    if job and (running or not job.succeeded):
        chat_reply.draw(conversation, job, running=running)
    elif last and last.input and last.id in turns.places(snapshot):
        chat_reply.second_thoughts(conversation, last)
    elif not snapshot.pairs.size:
        with st.container(border=True):
            page.answer("An assistant that remembers, and shows you how.")
            st.markdown(
                "This store is empty. The sample fills every page at once, and needs no chat "
                "model. Or bring your own history, or just start typing below."
            )
            with st.container(horizontal=True, vertical_alignment="center"):
                sample_offer.button()
                links.link("importing", "Import a chat history")
    elif not last:
        remembered = text.count(snapshot.pairs.count, "pair")
        st.caption(f"A new conversation. Each turn can recall from this store's {remembered}.")

    latest = snapshot.turns[-1].conversation if snapshot.turns else conversation
    if latest != conversation and not job:
        where = text.escape(chat_sidebar.title(snapshot, latest))
        st.button(
            f"The latest turn is in “{where}”",
            type="tertiary",
            icon=":material/arrow_forward:",
            on_click=links.choose,
            kwargs={"conversation": latest},
        )
    model.guidance(key="chat")

st.chat_input(
    f"Message {model.name()}",
    key=chat_reply.INPUT,
    on_submit=lambda: chat_reply.send(conversation, st.session_state[chat_reply.INPUT]),
)
