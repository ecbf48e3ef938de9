"""Chat's sidebar: the conversations, and the settings for the next turn."""

from collections import Counter

import numpy as np
import streamlit as st

from recallscope.errors import RecallscopeError
from recallscope.forget.erasure_set import Target
from recallscope.records.memory import Conversation, State, new_id
from recallscope.settings.recall import RecallSettings
from recallscope.view import Snapshot
from recallscope_workbench.figures.theme import shorten
from recallscope_workbench.layout.listing import Filter, matching
from recallscope_workbench.panels import memories_forget, settings_controls
from recallscope_workbench.ui import forms, links, page, session, synced, text

_LEFT = "chat.left"
_MATCHES_LISTED = 8


def shown_conversation(snapshot: Snapshot) -> str:
    """The one in the address; else the latest turn's, wherever that was taken; else a new one."""
    fresh: str = st.session_state.setdefault("chat.fresh", new_id())
    shown = links.get("conversation") or latest(snapshot) or fresh
    if shown != st.session_state.get(_LEFT, (None, shown))[1]:
        del st.session_state[_LEFT]
    return shown


def latest(snapshot: Snapshot) -> str | None:
    """The conversation of the latest turn that was no agent's lookup."""
    own = (turn for turn in reversed(snapshot.turns) if snapshot.state(turn.id) != State.LOOKUP)
    return next((turn.conversation for turn in own), None)


def meant(shown: str) -> str:
    """Where a message goes that was sent from `shown`. The page may not have caught up with New."""
    left, new = st.session_state.get(_LEFT, (None, None))
    return str(new) if left == shown else shown


def title(snapshot: Snapshot, conversation: str) -> str:
    """A conversation's title, as plain text."""
    note = snapshot.note(Conversation, conversation)
    return (shorten(note.title, 70) or "Untitled") if note else "New conversation"


def conversations(snapshot: Snapshot, shown: str) -> None:
    """Search, choose, start, rename or remove a conversation."""
    labels = snapshot.cached("conversation labels", lambda: _labels(snapshot))
    wanted = st.text_input(
        "Search the conversations",
        key=session.key("chat.search"),
        max_chars=200,
        placeholder="Words in any message",
        label_visibility="collapsed",
        icon=":material/search:",
    ).strip()
    if wanted:
        _matches(snapshot, wanted, labels)
    labels = labels if shown in labels else {shown: title(snapshot, shown), **labels}

    def choose(chosen: str) -> None:
        if chosen in labels:  # a browser that has not caught up may send a former title
            links.choose(conversation=chosen)

    st.selectbox(
        "Conversation",
        labels,
        list(labels).index(shown),
        format_func=labels.__getitem__,
        help="The latest first; type to search. Recall draws on all of them.",
        # A browser keeps showing an option's old label, so a new title takes a new control.
        **synced.control(f"chat.conversation#{hash(labels[shown])}", shown, choose),
    )
    note = snapshot.note(Conversation, shown)
    with st.container(horizontal=True, gap="xsmall"):
        st.button(
            "New",
            icon=":material/add:",
            help="Leave this conversation for a new one.",
            width="stretch",
            on_click=_start,
            args=(shown, note),
        )
        with st.popover("Rename", disabled=note is None, width="stretch"):
            forms.field(
                shown,
                {"title": "Title", "type": "string", "description": "Enter saves it."},
                note.title if note else "",
                key="chat.title",
                save=session.memory().rename_conversation,
            )
        if st.button(
            "",
            key="chat.remove",
            icon=":material/delete:",
            disabled=shown not in snapshot.conversation_ids(),
            help="Remove this conversation. You see all that it touches before anything is erased.",
        ):
            memories_forget.begin(Target(conversation=shown))
            links.choose(conversation=None)
            links.go("memories")


def settings() -> None:
    """The settings that matter from turn to turn."""
    st.caption("Settings for the next turn")
    with st.container(gap="xsmall"):
        with st.expander("Persona"):
            forms.saved(["persona"], key="chat")
        with st.expander("Recall"):
            settings_controls.preset(key="chat")
            forms.saved(forms.names(RecallSettings, advanced=False), key="chat")
        with st.expander("Reply and prompt"):
            forms.saved(settings_controls.prompt_fields(advanced=False), key="chat")
        with st.expander("Short-term memory"):
            settings_controls.plugin(key="chat")


def _matches(snapshot: Snapshot, wanted: str, labels: dict[str, str]) -> None:
    """The conversations that have a message with all the words, the latest first."""
    found = Filter(text=wanted, status="live", any_order=True)
    rows = snapshot.cached(("chat search", wanted), lambda: matching(snapshot, "pair", found))
    counts = Counter(pair.conversation for pair in snapshot.pairs.take(rows))
    st.caption(f"Found in {text.counted(len(counts), 'conversation')}.")
    for conversation in [one for one in labels if one in counts][:_MATCHES_LISTED]:
        st.button(
            f"{text.escape(title(snapshot, conversation), 40)} :gray[· {counts[conversation]:,}]",
            key=f"chat.match.{conversation}",
            type="tertiary",
            on_click=links.choose,
            kwargs={"conversation": conversation},
        )


def _start(shown: str, old: Conversation | None) -> None:
    try:
        if old:
            session.memory().leave_conversation(old.id)
    except RecallscopeError as error:
        page.notify(str(error))
    st.session_state[_LEFT] = shown, new_id()
    links.choose(conversation=st.session_state[_LEFT][1])


def _labels(snapshot: Snapshot) -> dict[str, str]:
    pairs = snapshot.pairs
    newest_first = pairs.rows()[::-1]
    _, places = np.unique(pairs.conversation[newest_first], return_index=True)
    labels: dict[str, str] = {}
    taken: set[str] = set()
    for pair in pairs.take(pairs.in_time_order(newest_first[places])[::-1]):
        label = title(snapshot, pair.conversation)
        label += f" · {pair.time.day} {pair.time:%b %Y}" if pair.time else ""
        # A select box tells its options apart by their labels.
        labels[pair.conversation] = f"{label} ({len(labels) + 1})" if label in taken else label
        taken.add(label)
    return labels
