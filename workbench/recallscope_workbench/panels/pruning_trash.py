"""The Trash tab of the Pruning page."""

import streamlit as st

from recallscope.curation.prune import trash
from recallscope.records.memory import format_time
from recallscope.view import Snapshot
from recallscope_workbench.layout.listing import one_line
from recallscope_workbench.panels.ticked_table import TickedTable
from recallscope_workbench.ui import page, session, text

_PAGE_SIZE = 100


def draw(snapshot: Snapshot) -> None:
    """The pruned pairs, the latest first, and the way back."""
    memory, room = session.memory(), snapshot.settings.trash_size
    waiting = snapshot.cached("trash", lambda: trash(snapshot))[::-1]
    if not waiting:
        page.answer("The trash is empty.")
        st.caption(f"The last {text.count(room, 'pruned pair')} wait here, and can be restored.")
        return
    page.answer(f"The trash holds {text.count(len(waiting), 'pair')}, with room for {room:,}.")
    actions, rows = st.container(horizontal=True), st.container()
    pages = -(-len(waiting) // _PAGE_SIZE)
    number = st.pagination(pages, key=f"pruning.trash.page.{pages}") if pages > 1 else 1
    shown = waiting[(number - 1) * _PAGE_SIZE : number * _PAGE_SIZE]
    table = TickedTable("pruning.trash", [pair.id for pair in shown])
    for label, ids in (("Restore ticked", table.ticked), ("Restore all", None)):
        help = "They come back exactly as they were, with their retrieval counts."
        if actions.button(label, icon=":material/undo:", disabled=ids == [], help=help):
            page.notify(f"Restored {text.count(memory.restore_pruned(ids), 'pair')}.")
            st.rerun()
    with rows:
        table.draw(
            {
                "Date": [format_time(pair.time) for pair in shown],
                "Text": [one_line(pair) for pair in shown],
                "Recalled": [snapshot.retrievals[pair.id] for pair in shown],
            },
            column_config={
                "Date": {"width": 170},
                "Text": {"width": 640},
                "Recalled": {"width": 75},
            },
        )
        st.caption("The last to be pruned stand first. When the trash is full, the first expire.")
