"""Forgetting on the Memories page: first all that it would touch, then the erasure."""

import streamlit as st

from recallscope import ForgetPlan
from recallscope.forget.erasure_set import Target
from recallscope.records.memory import Conversation
from recallscope.view import Snapshot
from recallscope_workbench.panels.memories_filter import CONVERSATION, SEARCH
from recallscope_workbench.ui import forget_preview, jobs, session, text
from recallscope_workbench.wording import shorten

_TARGET, _FORGET = "memories.target", "forget"
_SECRETS_LISTED = 20


def begin(target: Target, subject: str = "") -> None:
    """Show the preview for `target` from the next run on."""
    jobs.clear(_FORGET)
    st.session_state[_TARGET] = target, subject


def draw() -> bool:
    """Draw whatever forget is under way, and say whether it takes up the page."""
    if done := jobs.show(_FORGET, stop=""):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.success(text.escape(done.result), icon=":material/check:")
            st.button("Dismiss", type="tertiary", on_click=jobs.clear, args=(_FORGET,))
    if (job := jobs.get(_FORGET)) and job.running:
        return True
    if _TARGET not in st.session_state:
        return False
    target, subject = st.session_state[_TARGET]
    forget_preview.draw(
        target,
        subject or _subject(session.snapshot(), target),
        key="memories.forget",
        erase=_erase,
        cancel=_close,
    )
    return True


def secrets(snapshot: Snapshot) -> None:
    """The keys and tokens that were pasted into chats, each with a way to forget it."""
    if not (found := snapshot.cached("secrets", session.memory().secrets)):
        return
    with st.expander(f"{text.counted(len(found), 'secret')} in this store", icon=":material/key:"):
        masked = "They are masked" if snapshot.settings.mask_secrets else "They are not masked"
        st.caption(
            f"{masked} in recalled text and summaries. The pairs hold them as they were said."
        )
        for at, secret in enumerate(found[-_SECRETS_LISTED:]):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.button(
                    "Forget…",
                    key=f"memories.secret.{at}",
                    on_click=begin,
                    args=(Target(text=secret.text), f"the secret {secret.hint}"),
                )
                text.plain(
                    f"{secret.kind} {secret.hint}, in {text.counted(len(secret.pairs), 'pair')}"
                )
        if len(found) > _SECRETS_LISTED:
            st.caption(f"The latest {_SECRETS_LISTED} are listed.")


def _close() -> None:
    st.session_state.pop(_TARGET, None)


def _erase(plan: ForgetPlan) -> None:
    memory = session.memory()
    jobs.start(
        _FORGET,
        lambda progress: _done(memory.forget(plan, progress=progress)),
        label="Forgetting",
        erases=True,
    )
    _close()
    st.session_state.update({SEARCH: "", CONVERSATION: None})


def _subject(snapshot: Snapshot, target: Target) -> str:
    if target.text:
        return f"“{shorten(target.text, 60)}”"
    if target.conversation:
        note = snapshot.note(Conversation, target.conversation)
        return f"the conversation “{shorten(note.title, 60)}”" if note else "this conversation"
    return text.counted(len(target.ids), "ticked memory")


def _done(plan: ForgetPlan) -> str:
    rebuilt = " Summaries are rebuilt from what is left." if plan.summaries else ""
    return f"Forgotten, with {text.counted(len(plan.pairs), 'pair')} erased.{rebuilt}"
