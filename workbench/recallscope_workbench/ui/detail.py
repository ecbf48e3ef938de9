"""The one panel that any memory, shown anywhere, opens."""

from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

from recallscope.records.memory import Item, Pair, State, Summary, format_time
from recallscope.store.snapshot import Snapshot
from recallscope_workbench.figures.theme import shorten
from recallscope_workbench.ui import links, page, session, text


def open(item_id: str) -> None:
    """Open the panel as a drawer. Call it on an event: in a callback, or after a button."""
    links.choose(memory=item_id, detail=item_id)
    st.rerun()


def button(item: Item, *, key: str, label: str | None = None) -> None:
    """A line with a memory's date and first words, or plain `label`, that opens the panel."""
    words = label or f"{format_time(item.time)} · {shorten(item.text, 110) or '(erased)'}"
    if st.button(text.escape(words), key=f"rs-item-{item.kind}-{key}-{item.id}", type="tertiary"):
        open(item.id)


def table(
    ids: Sequence[str], columns: Mapping[str, Sequence[Any]], *, key: str, **options: Any
) -> None:
    """A table with a row for each memory; a click on any cell opens it. Cells are plain text."""

    def clicked() -> None:
        if cells := st.session_state[key]["selection"]["cells"]:
            open(ids[cells[0][0]])

    st.dataframe(
        dict(columns),
        key=key,
        hide_index=True,
        selection_mode="single-cell",
        on_select=clicked,
        **options,
    )


def follow() -> None:
    """Draw the drawer if the address asks for it."""
    if item_id := links.get("detail"):
        _drawer(item_id)


@st.dialog("Memory", position="right", width="medium", on_dismiss=lambda: links.choose(detail=None))
def _drawer(item_id: str) -> None:
    panel(item_id, key="drawer")


def panel(item_id: str, *, key: str = "panel") -> None:
    """Draw the panel in place."""
    with page.errors():
        snapshot = session.snapshot()
        item = snapshot.get(item_id)
        st.caption(f"{item.kind} · {format_time(item.time)}")
        text.plain(item.text)
