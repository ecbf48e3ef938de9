"""The Trash tab of the Pruning page."""

import streamlit as st

from recallscope.curation.prune import trash_rows
from recallscope.records.memory import format_time
from recallscope.view import Snapshot
from recallscope_workbench.layout.listing import one_line
from recallscope_workbench.panels.ticked_table import TickedTable
from recallscope_workbench.ui import page, session, text

_PAGE_SIZE = 100


def draw(snapshot: Snapshot) -> None:
    """The pruned pairs, the latest first, with the ways to restore and to delete them."""
    memory, limit = session.memory(), snapshot.settings.trash_size
    waiting = trash_rows(snapshot)[::-1]
    kept = (
        "Pruned pairs stay in the trash until you restore or delete them."
        if limit is None
        else f"You limited the trash to {text.counted(limit, 'pair')}. When it is full, the pairs "
        "that were pruned first are deleted."
    )
    held = text.counted(len(waiting), "pair")
    page.answer(f"The trash holds {held}." if len(waiting) else "The trash is empty.")
    st.caption(kept)
    if not len(waiting):
        return
    actions, rows = st.container(horizontal=True), st.container()
    pages = -(-len(waiting) // _PAGE_SIZE)
    number = st.pagination(pages, key=f"pruning.trash.page.{pages}") if pages > 1 else 1
    listed = waiting[(number - 1) * _PAGE_SIZE : number * _PAGE_SIZE]
    shown = snapshot.pairs.take(listed)
    table = TickedTable("pruning.trash", [pair.id for pair in shown])
    with actions:
        undo_button(snapshot, key="trash")
    for label, ids in (("Restore ticked", table.ticked), ("Restore all", None)):
        help = "They come back exactly as they were, with their retrieval counts."
        if actions.button(label, icon=":material/undo:", disabled=ids == [], help=help):
            page.notify(f"Restored {text.counted(memory.restore_pruned(ids), 'pair')}.")
            st.rerun()
    # The keys tie a click to the trash that was on the screen, and close the popover afterwards.
    key = f"pruning.empty.{hash(waiting.tobytes())}"
    with actions.popover("Empty the trash", icon=":material/delete_forever:", key=key):
        st.markdown(f"Delete **{held}** for good? This cannot be undone.")
        st.caption("Summaries, profile entries and traces stay. To erase a text, forget it.")
        if st.button(f"Delete {held}", type="primary", key=f"{key}.confirm"):
            with st.spinner("Deleting"):
                deleted = memory.empty_trash([pair.id for pair in snapshot.pairs.take(waiting)])
            page.notify(f"Deleted {text.counted(deleted, 'pair')}.")
            st.rerun()
    with rows:
        table.draw(
            {
                "Pruned": [format_time(snapshot.pruned_at(row)) for row in listed],
                "Said": [format_time(pair.time) for pair in shown],
                "Text": [one_line(pair) for pair in shown],
                "Recalled": [snapshot.retrievals[pair.id] for pair in shown],
            },
            column_config={
                "Pruned": {"width": 170},
                "Said": {"width": 170},
                "Text": {"width": 480},
                "Recalled": {"width": 75},
            },
        )
        st.caption("The pairs that were pruned last come first.")


def undo_button(snapshot: Snapshot, *, key: str) -> None:
    """Restore the pairs of the latest prune, if there are any in the trash."""
    if not len(rows := trash_rows(snapshot)):
        return
    moved = snapshot.pairs.moved[rows]
    latest = rows[moved == moved[-1]]
    when = format_time(snapshot.pruned_at(latest[-1]))
    hint = f"Restore the {text.counted(len(latest), 'pair')} of the latest prune ({when})."
    if st.button("Undo the last prune", key=f"pruning.undo.{key}.{moved[-1]}", help=hint):
        count = session.memory().restore_pruned([one.id for one in snapshot.pairs.take(latest)])
        page.notify(f"Restored {text.counted(count, 'pair')}.")
        st.rerun()
