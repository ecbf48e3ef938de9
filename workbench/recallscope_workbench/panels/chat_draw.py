"""Beside the chat: the last turn's draw, with the temperature live."""

import streamlit as st

from recallscope import Pair, Trace
from recallscope.audit.chances import chances, if_drawn, mentions_of, pool_of, redraw
from recallscope.errors import NotFoundError
from recallscope.view import Snapshot
from recallscope_workbench.figures.odds import odds_figure
from recallscope_workbench.figures.recall import gist
from recallscope_workbench.panels import chat_reply, recall_apply
from recallscope_workbench.panels.temperature_slider import slider
from recallscope_workbench.ui import links, page, session, text

_SHOWN = 8


def draw(snapshot: Snapshot, last: Pair, *, is_busy: bool) -> None:
    """The panel for a conversation's last turn."""
    st.markdown("**The last turn's draw**")
    try:
        trace = snapshot.cached(("trace", last.id), lambda: session.memory().trace(last.id))
    except NotFoundError as error:
        st.caption(text.escape(str(error)))
        return
    if declined := trace.search.declined:
        st.caption(text.escape(f"Nothing was recalled, at any temperature. {declined.reason}"))
    elif not trace.settings.n:
        st.caption("No pair is drawn at any temperature, since N was 0.")
    elif not pool_of(trace.search, trace.settings).ids:
        st.caption("There was nothing to draw from, beyond the history that was sent anyway.")
    else:
        _live(snapshot, trace, is_busy)


@st.fragment
def _live(snapshot: Snapshot, trace: Trace, is_busy: bool) -> None:
    own, pool = trace.settings, pool_of(trace.search, trace.settings)
    temperature = slider(own, key=f"chat.temperature.{trace.id}")
    settings = own.model_copy(update={"temperature": temperature})
    odds, drawn = chances(pool, settings), redraw(pool, settings, trace.search.seed)
    names = [gist(snapshot.get(id)) for id in pool.ids[:_SHOWN]]
    page.chart(odds_figure(names, odds, drawn), key="chat.odds", config={"displayModeBar": False})
    lower = sum(place >= _SHOWN for place in drawn)
    below = f", with {lower} from further down" * bool(lower)
    due = if_drawn(pool, settings, mentions_of(trace.search, trace.prompt))
    unsent = sum(place < len(due) and not due[place] for place in drawn)
    held = f" {unsent} of them would not be sent, as not relevant enough." * bool(unsent)
    st.caption(
        f"Blue ones are drawn{below}.{held} On average, {odds.variety:.0%} of the drawn pairs "
        "would be others in a second draw."
    )
    with st.container(horizontal=True, gap="xsmall", vertical_alignment="center"):
        if st.button(
            f"Answer again at {temperature:g}",
            key=f"chat.again-at.{trace.id}",
            disabled=is_busy,
            help="With the draw that is shown. The new reply replaces the last one.",
        ):
            changes = {"temperature": temperature, "seed": trace.search.seed}
            chat_reply.send(trace.conversation, trace.input, replaces=trace.id, **changes)
            st.rerun()
        shown = {"temperature": temperature}
        moved = recall_apply.moved(shown, own, key="chat.draw", controls=trace.id)
        offer = recall_apply.buttons(moved, snapshot.settings, key="chat.draw")
        links.link("recall", "The whole draw", turn=trace.id, memory=None)
    if offer:
        st.caption(offer)
