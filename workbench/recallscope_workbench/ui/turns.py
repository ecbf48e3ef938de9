"""Choosing the turn that a page is about."""

import streamlit as st

from recallscope.errors import NotFoundError
from recallscope.records.memory import Pair, format_time
from recallscope.records.trace import Trace, TurnRecord
from recallscope.store.snapshot import Snapshot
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
    places = snapshot.cached("turn places", lambda: {turn.id: at for at, turn in enumerate(turns)})
    wanted = links.get("turn")
    if wanted and wanted not in places:
        st.caption("The turn in that link is not in this store; it may have been replaced.")
        links.choose(turn=None)
    at = places.get(wanted or "", None if optional else len(turns) - 1)
    _controls(snapshot, at, optional)
    if at is None:
        return None
    try:
        return session.memory().trace(turns[at].id)
    except NotFoundError as error:
        st.info(text.escape(str(error)), icon=":material/history:")
        return None


def _controls(snapshot: Snapshot, at: int | None, optional: bool) -> None:
    turns = snapshot.turns
    end = len(turns) if at is None else min(len(turns), max(at + _LISTED // 2, _LISTED))
    labels = {
        turns[place].id: _label(snapshot, place, turns[place])
        for place in reversed(range(max(0, end - _LISTED), end))
    }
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
        for label, icon, step in (("Earlier", "chevron_left", -1), ("Later", "chevron_right", 1)):
            to = (len(turns) if at is None else at) + step
            exists = 0 <= to < len(turns)
            st.button(
                label,
                icon=f":material/{icon}:",
                key=f"turns.{label}",
                disabled=not exists,
                on_click=links.choose,
                kwargs={"turn": turns[to].id if exists else None},
            )


def _label(snapshot: Snapshot, place: int, turn: TurnRecord) -> str:
    pair = snapshot.get(turn.id)
    said = shorten(pair.input, 90) if isinstance(pair, Pair) else ""
    return f"{place + 1} · {format_time(turn.time)} · {said or '(no text)'}"
