"""Beside the chat: the last turn's draw, with the temperature live."""

import streamlit as st

from recallscope import Pair, Trace
from recallscope.audit.chances import chances, mentions_of, pool_of, redraw
from recallscope.errors import NotFoundError
from recallscope.records.memory import instant
from recallscope.settings import Settings
from recallscope.view import Snapshot
from recallscope_workbench.figures.odds import odds_figure, reach_figure
from recallscope_workbench.panels import chat_compare, chat_reply, recall_apply
from recallscope_workbench.panels.temperature_slider import slider, what_is_sent
from recallscope_workbench.ui import links, page, session, synced, text

_SHOWN = 5
_CHOICES = {"research": "Precise", "balanced": "Balanced", "rubber-duck": "Exploring"}


def draw(snapshot: Snapshot, last: Pair, *, is_busy: bool) -> None:
    """The panel for a conversation's last turn."""
    preset = _presets(snapshot.settings)
    try:
        trace = snapshot.cached(("trace", last.id), lambda: session.memory().trace(last.id))
    except NotFoundError as error:
        st.caption(text.escape(str(error)))
        return
    if (declined := trace.search.declined) and trace.search.is_closed:
        st.caption(text.escape(f"Nothing was recalled, at any temperature. {declined.reason}"))
    elif not trace.settings.n:
        st.caption("No pair is drawn at any temperature, since N was 0.")
    elif not pool_of(trace.search, trace.settings).ids:
        st.caption("There was nothing to draw from, beyond the history that was sent anyway.")
    else:
        is_later = any(
            instant(c.time) >= instant(trace.time) for c in snapshot.settings_changes[-1:]
        )
        is_changed = is_later and preset in _CHOICES and preset != trace.settings.preset
        _live(snapshot, trace, snapshot.settings if is_changed else trace.settings, is_busy)


def _presets(settings: Settings) -> str:
    preset = settings.preset
    chosen = preset if preset in _CHOICES else None
    st.segmented_control(
        "How widely to recall",
        _CHOICES,
        format_func=_CHOICES.__getitem__,
        default=chosen,
        width="stretch",
        help="The presets `research`, `balanced` and `rubber-duck`. One replaces your settings of "
        "recall, from the next turn on.",
        **synced.control(
            "chat.choice", chosen, lambda name: name and session.memory().configure(preset=name)
        ),
    )
    return preset


@st.fragment
def _live(snapshot: Snapshot, trace: Trace, start: Settings, is_busy: bool) -> None:
    """The slider starts at the settings of `start`."""
    own, search = trace.settings, trace.search
    pool, mentions = pool_of(search, own), mentions_of(search, trace.prompt)
    key = f"chat.temperature.{trace.id}.{start.temperature}"
    temperature = slider(own, key=key, start=start.temperature)
    changes = {"temperature": temperature, "selection": start.selection, "n": start.n}
    settings = own.model_copy(update=changes)
    odds, drawn = chances(pool, settings, mentions), redraw(pool, settings, search.seed, mentions)
    items = [snapshot.get(id) for id in pool.ids]
    page.chart(reach_figure(pool, items, odds, drawn.sent), key="chat.reach")
    what = what_is_sent(pool, drawn, trace.prompt.sent, is_redrawn=settings != own)
    st.caption(
        f"For the last message, **{what}**. What two draws send differs by {odds.variety:.0%}.",
        help="The question is the centre, and a pair with a lower score lies further out. Each "
        "slice is a conversation. Blue pairs are relevant, and green ones are loose associations.",
    )
    with st.container(horizontal=True, gap="xsmall", vertical_alignment="center"):
        if st.button(
            f"Answer again at {temperature:g}",
            key=f"chat.again-at.{trace.id}",
            disabled=is_busy,
            help="With the draw that is shown. The new reply replaces the last one.",
        ):
            chat_reply.send(
                trace.conversation, trace.input, replaces=trace.id, seed=search.seed, **changes
            )
            st.rerun()
        if st.button("Compare", disabled=is_busy, help=chat_compare.HELP):
            chat_compare.start(trace.conversation, trace.input, replaces=trace.id)
            st.rerun()
        shown = {"temperature": temperature}
        moved = recall_apply.moved(shown, start, key="chat.draw", controls=trace.id)
        offer = recall_apply.buttons(moved, snapshot.settings, key="chat.draw", fields=shown)
        links.link("recall", "The whole draw", turn=trace.id, memory=None)
    if offer:
        st.caption(offer)
    if places := [place for place in drawn.sent if place < len(items)][:_SHOWN]:
        page.chart(odds_figure(pool, items, odds, places), key="chat.odds")
