"""The search box and filters of the Memories page."""

from datetime import date
from itertools import islice
from typing import get_args

import streamlit as st

from recallscope.records.memory import KINDS, Conversation
from recallscope.view import Snapshot
from recallscope_workbench.figures.theme import shorten
from recallscope_workbench.layout.listing import Filter, Order, Status
from recallscope_workbench.ui import links

SEARCH, CONVERSATION = "memories.search", "memories.conversation"
_LISTED = 1000


def draw(snapshot: Snapshot) -> Filter:
    """The controls, and what they ask for."""
    search, level, thread, status, days, order = st.columns([2.6, 1.6, 2.2, 1.6, 3.3, 1.6])
    return Filter(
        text=search.text_input(
            "Search",
            key=SEARCH,
            max_chars=2000,
            placeholder="A word or phrase",
            help="Finds this exact text, whatever its case. For recall by meaning, see Recall.",
            persist_state="session",
        ).strip(),
        kind=level.selectbox(
            "Level",
            KINDS,
            index=None,
            placeholder="All",
            key="memories.kind",
            help="Pairs, or the summaries above them.",
            persist_state="session",
        ),
        conversation=thread.selectbox(
            "Conversation",
            titles := _titles(snapshot),
            format_func=titles.__getitem__,
            index=None,
            placeholder="All",
            key=CONVERSATION,
            help=f"The newest {_LISTED:,}, the last one opened, and any that the search names.",
            persist_state="session",
        ),
        status=status.selectbox(
            "State",
            get_args(Status),
            key="memories.status",
            help="Pruned pairs are in the trash. Held-back summaries are withheld or quarantined.",
            persist_state="session",
        ),
        days=tuple(
            days.date_input(
                "Dates",
                [],
                min_value=date(1900, 1, 1),
                max_value=date(2199, 12, 31),
                key="memories.dates",
                help="The first and last day, on the speaker's clock.",
                persist_state="session",
            )
        ),
        order=order.selectbox(
            "Order",
            get_args(Order),
            key="memories.order",
            help="By the time it was said, or by how many turns recalled it.",
            persist_state="session",
        ),
    )


def _titles(snapshot: Snapshot) -> dict[str, str]:
    """Labels by id. They are unique, because the control tells its options apart by them."""
    notes = snapshot.notes(Conversation)
    ids = [st.session_state.get(CONVERSATION), links.get("conversation")]
    if (opened := links.get("memory")) and opened in snapshot:
        ids.append(snapshot.get(opened).conversation)
    if len(notes) > _LISTED and (search := st.session_state.get(SEARCH, "").strip().casefold()):
        ids += islice((key for key, note in notes.items() if search in note.title.casefold()), 100)
    titles: dict[str, str] = {}
    seen: dict[str, int] = {}
    for key in dict.fromkeys([*islice(reversed(notes), _LISTED), *ids]):
        if key in notes:
            title = shorten(notes[key].title, 60) or "Untitled"
            seen[title] = seen.get(title, 0) + 1
            titles[key] = title if seen[title] == 1 else f"{title} · {seen[title]}"
    return titles
