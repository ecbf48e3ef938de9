"""The Tree page: megasummaries, summaries and pairs."""

import streamlit as st

from recallscope.records.memory import State, format_time
from recallscope.records.trace import Trace
from recallscope.tree.windows import windows
from recallscope.view import Snapshot
from recallscope_workbench.figures.tree import tree_figure
from recallscope_workbench.layout.branches import Branch, Tree
from recallscope_workbench.panels import chart_choice, tree_rebuild, tree_rewrite
from recallscope_workbench.ui import links, page, session, text, turns

CHART, PAGE, SEARCH, SHOWN = "tree.chart", "tree.page", "tree.search", "tree.shown"


def overview(snapshot: Snapshot) -> str:
    pairs = snapshot.pairs
    buffered = sum(
        len(each.new_sources) for each in windows(snapshot, "summary") if not each.rebuilds
    )
    return (
        f"{text.counted(pairs.count, 'pair')}, {text.counted(snapshot.summaries.count, 'summary')} "
        f"and {text.counted(snapshot.megasummaries.count, 'megasummary')}. "
        f"Not yet summarised: {buffered:,}. Pruned: {int(pairs.in_state(State.PRUNED).sum()):,}."
    )


def matches(tree: Tree) -> str:
    found = [text.counted(number, kind) for kind, number in tree.found.items() if number]
    return f"Found in {', '.join(found)}." if found else "No memory contains that text."


def searched(trace: Trace) -> str:
    sent = f"This turn sent {text.counted(len(trace.prompt.sent), 'memory')}, in green rings."
    if followed := {*trace.search.path, *trace.search.descended}:
        return f"{sent} Its search went down through {text.counted(len(followed), 'summary')}."
    return f"{sent} Its search scored the pairs directly."


def span(branches: list[Branch]) -> str:
    first, last = branches[0].pairs, branches[-1].pairs
    if not (first and last and first[0].item.time and last[-1].item.time):
        return ""
    return f"From {format_time(first[0].item.time)} to {format_time(last[-1].item.time)}. "


def newest(branches: list[Branch]) -> str | None:
    """What the panel shows before any click: the newest match, or summary, or pair."""
    summaries = [branch.summary for branch in branches if branch.summary]
    nodes = [*(pair for branch in branches for pair in branch.pairs), *summaries]
    nodes = [node for node in nodes if node.matches] or nodes
    return nodes[-1].item.id if nodes else None


def turn_to(tree: Tree, chosen: str | None) -> None:
    """Open the page of a memory that was chosen elsewhere, and otherwise stay."""
    if chosen and chosen != st.session_state.get(SHOWN):
        st.session_state[PAGE] = tree.page_of(chosen) or st.session_state.get(PAGE, 1)
    st.session_state[SHOWN] = chosen
    st.session_state[PAGE] = min(st.session_state.get(PAGE, 1), tree.pages)


def clicked() -> None:
    if ids := chart_choice.selected_ids(CHART):
        st.session_state[SHOWN] = ids[0]
        links.choose(memory=ids[0])


page.heading("Tree", "How pairs are gathered into summaries, and summaries into megasummaries.")
tree_rebuild.offer()
snapshot = session.snapshot()
if not len(Tree(snapshot)):
    page.empty("This store has no memories yet, so there is no tree.")
    st.stop()

if SEARCH not in st.session_state:  # the page has just been opened
    st.session_state.pop(SHOWN, None)
search = st.session_state.get(SEARCH, "").strip()
tree, chosen = Tree(snapshot, search), chart_choice.chosen(snapshot)
turn_to(tree, chosen)
headline = st.container()
tree_rewrite.offer(snapshot)
trace = turns.pick(optional=True)
with headline:
    page.answer(matches(tree) if search else searched(trace) if trace else overview(snapshot))

left, right = page.split([5, 3])
with left:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.text_input(
            "Search",
            key=SEARCH,
            max_chars=200,
            placeholder="Words in any pair or summary",
            help="Keeps the rows with a memory that has these words, in any order.",
            on_change=lambda: st.session_state.update({PAGE: 1}),
        )
        if tree.pages > 1:
            st.number_input(
                f"Page, of {tree.pages:,}",
                min_value=1,
                max_value=tree.pages,
                key=PAGE,
                width=160,
                help="Page 1 holds the newest windows.",
            )
    if branches := tree.page(st.session_state[PAGE]):
        chosen = chosen or newest(branches)
        page.chart(
            tree_figure(branches, chosen=chosen, turn=trace),
            key=CHART,
            on_select=clicked,
            selection_mode="points",
        )
        shown = st.session_state[PAGE]
        pages = {tree.page_of(id) or shown for id in trace.prompt.sent} if trace else {shown}
        others = ", ".join(map(str, sorted(pages - {shown})))
        st.caption(
            (f"More of what was sent is on these pages: {others}. " if others else "")
            + f"{span(branches)}Click a point to read it. "
            "Each row is a window of pairs; an overlap pair stands in two rows. "
            "What is hollow is still filling."
        )
with right:
    chart_choice.panel(chosen, "Clear the search to see the tree.")
