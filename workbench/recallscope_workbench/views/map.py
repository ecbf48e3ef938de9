"""The Map page: all levels on one plane, and a turn on top of them."""

import streamlit as st

from recallscope.records.memory import State
from recallscope_workbench.figures.map import map_figure, matches
from recallscope_workbench.figures.map_colours import COLOURINGS
from recallscope_workbench.layout.atlas import FEWEST_FOR_UMAP, Atlas, Map, atlas_of
from recallscope_workbench.layout.overlay import Overlay, overlay_of
from recallscope_workbench.panels import chart_choice, map_lasso
from recallscope_workbench.panels.map_lasso import LASSOED
from recallscope_workbench.ui import detail, links, page, session, text, turns

CHART, CLICKED, MARKED = "map.chart", "map.clicked", "map.marked"


def overview(drawn: Map, overlay: Overlay | None) -> str:
    shown, total = len(drawn.points), drawn.sample.total
    what = text.counted(total, "memory")
    what = what if shown == total else f"A sample of {shown:,} of {what}"
    sentence = f"{what}, laid out by {drawn.method}."
    if overlay:
        sentence += f" This turn recalled the {len(overlay.recalled)} in green rings."
    return sentence if not overlay or overlay.recalled else f"{what}. This turn recalled none."


@st.fragment(run_every=1.5)
def wait_for(atlas: Atlas, method: str) -> None:
    if not atlas.fitting:
        st.rerun()
    meanwhile = (
        "This PCA is a rough placeholder." if method == "PCA" else "This is the last layout."
    )
    st.info(f"{meanwhile} UMAP's map will replace it in a minute or so.", icon="spinner")


def status(atlas: Atlas, drawn: Map, fitting: bool) -> None:
    if fitting:
        wait_for(atlas, drawn.method)
    elif atlas.failure:
        meanwhile = " This PCA is a rough placeholder." if drawn.method == "PCA" else ""
        st.warning(text.escape(atlas.failure + meanwhile), icon=":material/warning:")
    elif len(drawn.points) < FEWEST_FOR_UMAP:
        st.caption(f"UMAP takes over from {FEWEST_FOR_UMAP} memories.")


def selected() -> None:
    ids = chart_choice.selected_ids(CHART)
    st.session_state[LASSOED] = ids if len(ids) > 1 else []
    if len(ids) == 1:
        st.session_state[CLICKED] = ids[0]
        links.choose(memory=ids[0])


def marked(chosen: str | None, view: object) -> str | None:
    """The memory to ring. A changed figure loses its zoom, so a click alone moves no ring."""
    ringed: str | None
    last_view, ringed = st.session_state.get(MARKED, (None, None))
    if (
        view != last_view
        or chosen != st.session_state.get(CLICKED)
        or CHART not in st.session_state
    ):
        ringed = chosen
    st.session_state[MARKED] = (view, ringed)
    return ringed


page.heading("Map", "Memories with similar meanings lie close together.")
snapshot = session.snapshot()
atlas = atlas_of(snapshot)
# Asked before and after, so that a fit that ends in between still leads to a rerun.
was_fitting = atlas.fitting
drawn = atlas.map(snapshot)
fitting = was_fitting or atlas.fitting
if not len(drawn.points):
    page.empty("This store has no embedded memories yet, so there is nothing to map.")
    st.stop()

headline = st.container()
trace = turns.pick(optional=True)
overlay = overlay_of(snapshot, drawn, trace) if trace else None
chosen = chart_choice.chosen(snapshot)
with headline:
    page.answer(overview(drawn, overlay))

left, right = page.split([5, 3])
with left:
    with st.container(
        horizontal=True, vertical_alignment="bottom", horizontal_alignment="distribute"
    ):
        search = st.text_input(
            "Search",
            key=session.key("map.search"),
            max_chars=200,
            placeholder="Words, in any order",
            help="Lights up the memories that have them all.",
        ).strip()
        colour = st.selectbox(
            "Colour by",
            COLOURINGS,
            format_func=str.capitalize,
            key="map.colour",
            persist_state="session",
            width=150,
            help="Shape always shows the level.",
        )
        st.button(
            "Lay out again",
            icon=":material/refresh:",
            disabled=fitting or len(drawn.points) < FEWEST_FOR_UMAP,
            on_click=atlas.refit,
            args=(snapshot,),
            help="Run UMAP on memory as it stands. Points will move.",
        )
    with st.container():
        status(atlas, drawn, fitting)
    # A summary's lines are worth a redraw.
    summary = chosen if chosen and snapshot.get(chosen).kind != "pair" else None
    view = (colour, search, summary, trace and trace.id, snapshot.position, drawn.method)
    ringed = marked(chosen, view)
    page.chart(
        map_figure(snapshot, drawn, colour=colour, overlay=overlay, marked=ringed, search=search),
        key=CHART,
        on_select=selected,
        toolbar=True,
    )
    new = len(drawn.points) - len(drawn.fitted)
    is_any_hollow = any(state != State.LIVE for state in drawn.sample.states)
    notes = [
        f"{text.counted(len(matches(snapshot, drawn, search)), 'match', 'matches')}."
        if search
        else "",
        "Zoom in for finer labels.",
        "Hollow points are pruned or kept out of recall." if is_any_hollow else "",
        "Distances here are approximate; recall scores the full vectors.",
        f"Placed beside their nearest neighbours, and not laid out: {new:,}." if new else "",
        "Each query stands beside the memory most like it." if overlay and overlay.queries else "",
        overlay.note if overlay else "",
    ]
    st.caption(text.escape(" ".join(notes)))
with right:
    if lassoed := [each for each in st.session_state.get(LASSOED, []) if each in snapshot]:
        map_lasso.draw(snapshot, drawn, lassoed)
    else:
        chart_choice.panel(
            chosen, "Click a point for its text, or take the lasso above the map to read many."
        )
    if overlay and overlay.recalled:
        st.markdown("**Recalled by this turn**")
        for item, _ in overlay.recalled:
            detail.button(item, key="map")
