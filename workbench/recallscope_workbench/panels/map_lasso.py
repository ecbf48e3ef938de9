"""What the map's lasso caught: a digest, and what can be done with it all."""

from collections import Counter

import streamlit as st

from recallscope.forget.erasure_set import Target
from recallscope.records.memory import Item, Pair, format_time, instant
from recallscope.tree.titles import headed_text
from recallscope.view import Snapshot
from recallscope_workbench.layout.atlas import Map
from recallscope_workbench.layout.regions import telling_words
from recallscope_workbench.panels import memories_forget, pruning_candidates
from recallscope_workbench.ui import detail, links, page, session, text
from recallscope_workbench.wording import shorten

LASSOED = "map.lassoed"
_LISTED = 500


def draw(snapshot: Snapshot, drawn: Map, ids: list[str]) -> None:
    """The digest, the actions and the list."""
    items = [snapshot.get(item_id) for item_id in ids]
    st.markdown(f"**{text.counted(len(items), 'memory')} selected**")
    st.markdown(text.escape(_digest(snapshot, drawn, items)))
    _actions(snapshot, [item.id for item in items if isinstance(item, Pair)])
    columns = {
        "Text": [shorten(headed_text(snapshot, item), 300) for item in items[:_LISTED]],
        "Level": [str(item.kind) for item in items[:_LISTED]],
        "Time": [format_time(item.time) for item in items[:_LISTED]],
    }
    detail.table(ids[:_LISTED], columns, key="map.lasso")
    st.button("Clear the selection", on_click=st.session_state.pop, args=(LASSOED, None))


def _digest(snapshot: Snapshot, drawn: Map, items: list[Item]) -> str:
    kinds = Counter(item.kind for item in items)
    counts = text.listed([text.counted(number, kind) for kind, number in kinds.items()])
    threads = text.counted(len({item.conversation for item in items} - {""}), "conversation")
    times = sorted(filter(None, (item.time for item in items)), key=instant)
    span = f", from {format_time(times[0])} to {format_time(times[-1])}" if times else ""
    about = telling_words(snapshot, drawn, items[:2000], 8)
    recalls = text.counted(sum(snapshot.retrievals[item.id] for item in items), "time")
    told = f" Their telling words are {text.listed(about)}." if about else ""
    return f"{counts} of {threads}{span}, recalled {recalls} in all.{told}"


def _actions(snapshot: Snapshot, pairs: list[str]) -> None:
    memory = session.memory()
    plan = snapshot.cached(
        ("lasso plan", tuple(pairs)), lambda: memory.prune_plan(among=pairs, restored=True)
    )
    free = [candidate.pair.id for candidate in plan.candidates]
    if free:
        st.caption(text.escape(f"If you prune them: {pruning_candidates.sentence(plan)}"))
        pruning_candidates.costs(plan)
    with st.container(horizontal=True, gap="xsmall"):
        if st.button(
            "Pin", icon=":material/keep:", disabled=not pairs, help="Never prune the pairs."
        ):
            memory.pin(pairs)
            page.notify(f"Pinned {text.counted(len(pairs), 'pair')}.")
            st.rerun()
        if st.button(
            f"Prune {len(free):,}",
            icon=":material/content_cut:",
            disabled=not free,
            help="Move the pairs to the trash, but for pinned, recent and unsummarised ones.",
        ):
            page.notify(f"Moved {text.counted(memory.prune(free), 'pair')} to the trash.")
            st.rerun()
        if st.button(
            "Forget…",
            icon=":material/delete_forever:",
            disabled=not pairs,
            help="You see all that it touches before anything is erased.",
        ):
            memories_forget.begin(
                Target(ids=tuple(pairs)), text.counted(len(pairs), "selected pair")
            )
            links.go("memories")
