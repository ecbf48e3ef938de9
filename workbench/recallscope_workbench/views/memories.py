"""The Memories page: search everything, and correct or forget it."""

import streamlit as st

from recallscope.forget.erasure_set import Target
from recallscope.records.memory import Conversation, Item, Pair, State, format_time
from recallscope.tree.titles import titled
from recallscope.view import KEPT, Snapshot
from recallscope_workbench.figures.memories import timeline_figure
from recallscope_workbench.figures.theme import shorten
from recallscope_workbench.layout.listing import Filter, Listing, is_edited, listing, one_line
from recallscope_workbench.panels import add_fact, memories_filter, memories_forget
from recallscope_workbench.panels.ticked_table import TickedTable
from recallscope_workbench.ui import page, session, text


def sentence(found: Listing, wanted: Filter) -> str:
    parts = [text.counted(count, kind) for kind, count in found.counts.items() if count]
    if not parts:
        return "No memory matches."
    opening = "This store holds" if wanted == Filter(order=wanted.order) else "Found"
    trash = f" In the trash: {found.pruned:,} of them." if found.pruned else ""
    return f"{opening} {text.listed(parts)}.{trash}"


def keeping(snapshot: Snapshot, ticked: list[str]) -> None:
    pairs = [key for key in ticked if isinstance(snapshot.get(key), Pair)]
    unpin = bool(pairs) and snapshot.pinned.issuperset(pairs)
    if st.button(
        "Unpin" if unpin else "Pin",
        icon=":material/keep:",
        disabled=not pairs,
        help="Ticked pairs. A pinned pair is never pruned, and leaves the trash.",
        key="memories.pin",
    ):
        session.memory().pin(pairs, pinned=not unpin)
        page.notify(f"{'Unpinned' if unpin else 'Pinned'} {text.counted(len(pairs), 'pair')}.")
        st.rerun()


def forgetting(wanted: Filter, ticked: list[str]) -> None:
    for label, target, ready, help in (
        ("ticked", Target(ids=tuple(ticked)), ticked, "Tick rows of the table first."),
        ("this text", Target(text=wanted.text), wanted.text, "All that holds the search text."),
        (
            "conversation",
            Target(conversation=wanted.conversation),
            wanted.conversation,
            "All of the conversation that is chosen above.",
        ),
    ):
        st.button(
            f"Forget {label}…",
            icon=":material/delete_forever:",
            disabled=not ready,
            help=f"{help} You see what it touches before anything is erased.",
            on_click=memories_forget.begin,
            args=(target,),
        )


def marks(snapshot: Snapshot, item: Item) -> str:
    state = snapshot.state(item.id)
    scripted = item.origin == "sample" if isinstance(item, Pair) else item.method == "scripted"
    found = {
        state.name.lower(): state != State.LIVE,
        "pinned": item.id in snapshot.pinned,
        "edited": is_edited(snapshot, item),
        "scripted": scripted,
        "extractive": not isinstance(item, Pair) and item.method == "extractive",
    }
    return ", ".join(name for name, holds in found.items() if holds)


def columns(snapshot: Snapshot, items: list[Item], search: str) -> dict[str, list[object]]:
    notes = [snapshot.note(Conversation, item.conversation) for item in items]
    return {
        "Date": [format_time(item.time) for item in items],
        "Level": [item.kind for item in items],
        "Text": [one_line(titled(snapshot, item), search) for item in items],
        "Conversation": [shorten(note.title) if note else "" for note in notes],
        "Recalled": [snapshot.retrievals[item.id] for item in items],
        "Marks": [marks(snapshot, item) for item in items],
    }


page.heading("Memories", "Search everything that is stored. Correct it, pin it or forget it.")
snapshot = session.snapshot()
if memories_forget.draw():
    st.stop()
add_fact.outcome()
if not any(level.in_state(*KEPT).any() for level in (snapshot.pairs, snapshot.summaries)):
    page.empty("This store has no memories yet.")
    add_fact.form()
    st.stop()

headline = st.container()
memories_forget.secrets(snapshot)
wanted = memories_filter.draw(snapshot)
found = listing(snapshot, wanted)
with headline:
    page.answer(sentence(found, wanted))
if found.days:
    page.chart(timeline_figure(found.days), key="memories.days")

actions, rows = st.container(horizontal=True, gap="xsmall"), st.container()
number = 1
if found.pages > 1:
    number = st.pagination(found.pages, key=f"memories.page.{hash(wanted)}")
items = found.page(number)
table = TickedTable("memories.table", [item.id for item in items])
with actions:
    add_fact.form()
    keeping(snapshot, table.ticked)
    forgetting(wanted, table.ticked)
if items:
    widths = {
        "Date": 170,
        "Level": 75,
        "Text": 370,
        "Conversation": 120,
        "Recalled": 70,
        "Marks": 110,
    }
    with rows:
        table.draw(
            columns(snapshot, items, wanted.text),
            height=min(len(items) + 1, 14) * 33 + 2,
            row_height=33,
            column_config={name: {"width": width} for name, width in widths.items()},
        )
        st.caption("Click a memory to read, edit or trace it. Tick rows to act on several.")
