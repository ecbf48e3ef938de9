"""The one panel that any memory, shown anywhere, opens."""

from collections.abc import Mapping, Sequence
from typing import Any

import pyarrow as pa
import streamlit as st

from recallscope.records.memory import Conversation, Item, Pair, State, Summary, format_time
from recallscope.tree.summarisers import as_shown, summary_messages
from recallscope.tree.titles import headed_text, titled
from recallscope.tree.windows import INTERIM
from recallscope.view import KEPT, Snapshot, StoreView
from recallscope_workbench.figures.theme import shorten
from recallscope_workbench.ui import (
    detail_actions,
    detail_reading,
    links,
    page,
    session,
    text,
    turns,
)

_LEVELS = {"pair": "blue", "summary": "orange", "megasummary": "violet"}
_STATES = {
    State.PRUNED: "Pruned: it waits in the trash, and is not recalled.",
    State.WITHHELD: "Withheld: its sources changed, so it is not recalled until it is rebuilt.",
    State.QUARANTINED: "Quarantined: it is kept out of recall.",
    State.SUPERSEDED: "An earlier version of an edited memory.",
    State.LOOKUP: "A lookup: an agent searched for this. It is never recalled.",
    State.REPLACED: "Replaced: its turn was regenerated or edited.",
    State.EXPIRED: "Expired: it was deleted from the trash.",
    State.FORGOTTEN: "Forgotten: its text has been erased.",
}
_TURNS_LISTED = 5


def open(item_id: str) -> None:
    """Open the panel as a drawer. Call it on an event: in a callback, or after a button."""
    links.choose(memory=item_id, detail=item_id)
    st.rerun()


def button(item: Item, *, key: str, label: str | None = None, badges: Sequence[str] = ()) -> None:
    """A line with a memory's date and first words, or plain `label`, that opens the panel."""
    words = text.escape(headed_text(session.snapshot(), item), 200) or "(erased)"
    lead = " ".join(badges) or f":gray[{text.escape(format_time(item.time))}]"
    st.button(
        text.escape(label) if label else f"{lead} {words}",
        key=f"rs-item-{item.kind}-{key}-{item.id}",
        type="tertiary",
        wrap=label is not None,
        on_click=open,
        args=(item.id,),
    )


def table(
    ids: Sequence[str], columns: Mapping[str, Sequence[Any]], *, key: str, **options: Any
) -> None:
    """A table with a row for each memory; a click on any cell opens it. Cells are plain text."""

    def clicked() -> None:
        cells = st.session_state[key]["selection"]["cells"]
        if cells and (item_id := ids[cells[0][0]]):
            # Cleared, or the same cell could not be clicked again.
            st.session_state[key] = {"selection": {"cells": []}}
            open(item_id)

    st.dataframe(
        pa.table(dict(columns)),  # quicker than through pandas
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
    snapshot = session.snapshot()
    if item_id not in snapshot:
        st.info("That memory is not in this store.")
        return
    item, state = titled(snapshot, snapshot.get(item_id)), snapshot.state(item_id)
    _facts(snapshot, item, state)
    _words(item)
    with page.errors():
        if state in KEPT:
            detail_actions.draw(snapshot, item, key=f"{key}.{item.id}")
    if isinstance(item, Pair) and state in KEPT:
        detail_reading.draw(snapshot, item, key=f"{key}.reading.{item.id}")
    _links(snapshot, item, state)
    _family(snapshot, item, key)
    if isinstance(item, Summary) and item.prompt:
        _request(snapshot, item)
    _retrievals(snapshot, item)


def author(item: Item) -> str:
    """Who or what wrote a memory, as plain text."""
    if isinstance(item, Pair):
        origin = {
            "chat": "Chat",
            "import": "Imported",
            "manual": "Added by hand",
            "sample": "Sample",
        }[item.origin]
        return f"{origin} · {item.model}" if item.model else origin
    return {
        "model": f"Written by {item.model or 'a model'}",
        "extractive": "Extractive: sentences copied from its sources",
        "scripted": "Scripted, not written by a model",
        "manual": "Edited by hand",
    }[item.method]


def _facts(snapshot: Snapshot, item: Item, state: State) -> None:
    when = format_time(item.time)
    if isinstance(item, Summary) and item.start and item.start != item.time:
        when = f"{format_time(item.start)} to {when}"
    badges = f":{_LEVELS[item.kind]}-badge[{item.kind}]"
    badges += " :green-badge[pinned]" if item.id in snapshot.pinned else ""
    st.markdown(f"{badges} **{text.escape(when)}**")
    note = snapshot.note(Conversation, item.conversation)
    facts = [shorten(note.title)] if note and note.title else []
    st.caption(text.escape(" · ".join([*facts, author(item)])))
    if state in _STATES:
        st.info(_STATES[state])
    if isinstance(item, Summary) and item.fallback == INTERIM:
        st.info(INTERIM)
    elif isinstance(item, Summary) and item.fallback:
        st.warning(text.escape(f"The model was asked for this summary. {item.fallback}"))


def _words(item: Item) -> None:
    if not item.text:
        return
    with st.container(border=True, gap="xsmall"):
        if isinstance(item, Summary):
            st.markdown(f"**{text.escape(item.title or 'Untitled')}**")
            text.plain(item.text)
            return
        if item.input:
            st.caption("User")
            text.plain(item.input)
        if item.reply:
            st.caption("Assistant")
            with st.container(height=400 if len(item.reply) > 1500 else "content", border=False):
                text.markdown(item.reply)


def _links(snapshot: Snapshot, item: Item, state: State) -> None:
    if state not in KEPT:
        return
    with st.container(horizontal=True, gap="xsmall"):
        links.link("tree", "In the tree", memory=item.id)
        links.link("map", "On the map", memory=item.id)
        if isinstance(item, Pair):
            links.link("chat", "Its conversation", conversation=item.conversation)
            links.link("recall", "Why was it not recalled?", memory=item.id, view="why-not")
        if item.id in turns.places(snapshot):
            links.link("recall", "Its turn's trace", turn=item.id, memory=None)


def _family(snapshot: Snapshot, item: Item, key: str) -> None:
    sources = item.sources if isinstance(item, Summary) else ()
    groups: dict[str, Sequence[Item]] = {
        "Summarised in": snapshot.parents(item.id),
        "Sources": [snapshot.get(source) for source in sources if source in snapshot],
    }
    for title, members in groups.items():
        if members:
            with st.expander(f"{title} ({len(members)})", expanded=True), st.container(gap=None):
                for member in members:
                    button(member, key=key)
    level, _ = snapshot.locate(item.id)
    if earlier := [version for version in level.versions(item.id)[:-1] if version.text]:
        with st.expander(f"Earlier versions ({len(earlier)})"):
            for version in reversed(earlier):
                text.plain(version.text, muted=True)


def _request(snapshot: Snapshot, summary: Summary) -> None:
    level, row = snapshot.locate(summary.id)
    then = StoreView(session.memory()).snapshot(int(level.log_position[row]))
    sources = [then.get(source) for source in summary.sources if source in then]
    seen = [then.get(earlier) for earlier in summary.saw_summaries if earlier in then]
    earlier = [item for item in seen if isinstance(item, Summary)]
    shown = (
        as_shown(sources, then.settings, then.passwords),
        as_shown(earlier, then.settings, then.passwords),
    )
    with st.expander("The prompt that wrote it"):
        st.caption(
            f"The summariser {'saw' if summary.saw_persona else 'did not see'} the persona, "
            f"and saw {text.counted(len(earlier), 'earlier summary')}."
        )
        for message in summary_messages(summary, *shown):
            st.caption(message.role.capitalize())
            st.code(message.content, language=None, wrap_lines=True)


def _retrievals(snapshot: Snapshot, item: Item) -> None:
    recalling = [turn for turn in snapshot.turns if item.id in turn.recalled]
    if mentions := snapshot.mentions[item.id]:
        st.caption(
            f"Mentioned in brief in {text.counted(mentions, 'turn')}, which is no retrieval."
        )
    if not recalling:
        st.caption("No chat turn has recalled it.")
        return
    with st.expander(f"Recalled in {text.counted(len(recalling), 'turn')}"):
        for turn in recalling[::-1][:_TURNS_LISTED]:
            label = text.escape(turns.label(snapshot, turn), 100)
            links.link("recall", label, turn=turn.id, memory=item.id)
