"""Choosing the turn that a page is about."""

import streamlit as st

from recallscope.errors import NotFoundError
from recallscope.records.memory import Pair, format_time
from recallscope.records.trace import Trace, TurnRecord
from recallscope.view import Snapshot
from recallscope_workbench.figures.theme import shorten
from recallscope_workbench.ui import links, page, session, text

_LISTED = 300
_KEY = "turns.chosen"


def pick(*, optional: bool = False) -> Trace | None:
    """The trace of the turn in the address, or of the latest; None, explained, if there is none.

    With `optional`, no turn is chosen at first, and a store without turns draws nothing.
    """
    snapshot = session.snapshot()
    turns = snapshot.turns
    if not turns:
        if not optional:
            page.empty("No chat turn has been taken in this store yet, so there is no trace.")
        return None
    wanted = links.get("turn")
    if wanted and wanted not in places(snapshot):
        st.caption("The turn in that link is not in this store; it may have been replaced.")
        links.choose(turn=None)
    at = places(snapshot).get(wanted or "", None if optional else len(turns) - 1)
    _controls(snapshot, at, optional)
    if at is None:
        return None
    try:
        return session.memory().trace(turns[at].id)
    except NotFoundError as error:
        st.info(text.escape(str(error)), icon=":material/history:")
        return None


def places(snapshot: Snapshot) -> dict[str, int]:
    """Where each turn stands in `snapshot.turns`, by id."""
    return snapshot.cached(
        "turn places", lambda: {turn.id: at for at, turn in enumerate(snapshot.turns)}
    )


def label(snapshot: Snapshot, turn: TurnRecord) -> str:
    """A turn's number, time and first words, as plain text."""
    pair = snapshot.get(turn.id)
    said = shorten(pair.input, 90) if isinstance(pair, Pair) else ""
    return f"{places(snapshot)[turn.id] + 1} · {format_time(turn.time)} · {said or '(no text)'}"


def _controls(snapshot: Snapshot, at: int | None, optional: bool) -> None:
    turns = snapshot.turns
    end = len(turns) if at is None else min(len(turns), max(at + _LISTED // 2, _LISTED))
    listed = turns[max(0, end - _LISTED) : end][::-1]
    labels = snapshot.cached(
        ("turn labels", end), lambda: {turn.id: label(snapshot, turn) for turn in listed}
    )
    st.session_state[_KEY] = None if at is None else turns[at].id
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.selectbox(
            "Turn",
            labels,
            index=None if optional else 0,
            format_func=labels.__getitem__,
            key=_KEY,
            placeholder="Choose a turn",
            help=f"Type to search the {len(labels):,} turns around this one.",
            on_change=lambda: links.choose(turn=st.session_state[_KEY]),
        )
        for name, icon, step in (("Earlier", "chevron_left", -1), ("Later", "chevron_right", 1)):
            to = (len(turns) if at is None else at) + step
            exists = 0 <= to < len(turns)
            st.button(
                name,
                icon=f":material/{icon}:",
                key=f"turns.{name}",
                disabled=not exists,
                on_click=links.choose,
                kwargs={"turn": turns[to].id if exists else None},
            )
