"""The stored turns of a conversation, each with what memory brought to it."""

import json
from collections.abc import Sequence

import streamlit as st

from recallscope.audit.attribution import borrowings
from recallscope.records.memory import Pair, format_time
from recallscope.records.messages import ToolUse
from recallscope.records.trace import Trace, TurnRecord
from recallscope.text.secrets import find_secrets
from recallscope.tree.titles import headed_text
from recallscope.view import Snapshot, StoreView
from recallscope_workbench.panels import withheld
from recallscope_workbench.ui import detail, links, session, text, turns
from recallscope_workbench.wording import notices, promptness, shorten

_STEP = 10


def draw(snapshot: Snapshot, conversation: str, *, without: str) -> Pair | None:
    """Draw the latest turns, except one that is being replaced, and return the last."""
    rows = snapshot.cached(
        ("thread", conversation), lambda: snapshot.pairs.rows(conversation=conversation)
    )
    key = f"chat.shown.{conversation}"
    count = st.session_state.get(key, _STEP)
    if len(rows) > count:
        st.button(
            f"Show earlier ({len(rows) - count:,} more)",
            type="tertiary",
            icon=":material/expand_less:",
            on_click=lambda: st.session_state.update({key: count + 2 * _STEP}),
        )
    pairs = snapshot.pairs.take(rows[-count:])
    ids = tuple(pair.id for pair in pairs if pair.id in turns.places(snapshot))
    store = StoreView(session.memory())
    traces = snapshot.cached(("traces", ids), lambda: store.traces(ids))
    for pair in (pair for pair in pairs if pair.id != without):
        _pair(snapshot, pair, traces.get(pair.id), last=pair is pairs[-1])
    return pairs[-1] if pairs else None


def said(words: str) -> None:
    """The user's message."""
    with st.chat_message("user", avatar=":material/person:"):
        text.plain(words)


def tool_calls(uses: Sequence[ToolUse]) -> None:
    """Each call, with its arguments and its result."""
    for use in uses:
        label = f"Called {text.escape(use.call.name, 60)}"
        if use.failed:
            label += " :red-badge[failed]"
        with st.expander(label, icon=":material/build:", type="compact"):
            st.code(json.dumps(use.call.arguments, ensure_ascii=False), "json", wrap_lines=True)
            text.plain(use.result, muted=True)


def _pair(snapshot: Snapshot, pair: Pair, trace: Trace | None, *, last: bool) -> None:
    if pair.input:
        said(pair.input)
    if last and find_secrets(pair.input):
        links.link(
            "memories", "That message holds a key or password. Forget it on the Memories page"
        )
    if not pair.reply and not trace:
        return
    with st.chat_message("assistant", avatar=":material/smart_toy:"), st.container(gap="xsmall"):
        tool_calls(trace.tool_uses if trace else ())
        marks, numbers = _marks(snapshot, pair, trace) if trace else ({}, {})
        text.markdown(pair.reply, marks)
        for id, number in numbers.items():
            source = snapshot.get(id)
            start = shorten(headed_text(snapshot, source), 70)
            label = f"{number} · {format_time(source.time)} · {start}"
            detail.button(source, key=f"source-{pair.id}", label=label)
        for notice in notices(trace) if trace else ():
            st.caption(f":orange[:material/warning:] {text.escape(notice)}")
        withheld.draw(snapshot, pair.id)
        place = turns.places(snapshot).get(pair.id)
        if place is not None:
            _recalled(snapshot, snapshot.turns[place], expanded=False)
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            speed = promptness(trace) if trace else []
            byline = " · ".join([format_time(pair.time), detail.author(pair), *speed])
            st.caption(text.escape(byline), width="content")
            if trace:
                links.link("recall", "Trace", turn=pair.id, memory=None)
            st.button(
                "Details",
                key=f"chat.details.{pair.id}",
                type="tertiary",
                icon=":material/info:",
                on_click=detail.open,
                args=(pair.id,),
            )


def _marks(
    snapshot: Snapshot, pair: Pair, trace: Trace
) -> tuple[dict[str, tuple[str, str]], dict[str, int]]:
    """The reply's words that came from memory, and a number for each such memory."""
    found = snapshot.cached(("borrowings", pair.id), lambda: borrowings(trace, snapshot))
    numbers = {id: at for at, id in enumerate(dict.fromkeys(one.memory for one in found), 1)}
    marks = {
        one.words: (str(numbers[one.memory]), shorten(snapshot.get(one.memory).text, 200))
        for one in found
    }
    return marks, numbers


def _recalled(snapshot: Snapshot, turn: TurnRecord, *, expanded: bool) -> None:
    items = [snapshot.get(item_id) for item_id in turn.recalled if item_id in snapshot]
    stated = f"{text.counted(len(turn.profile), 'entry')} of the profile"
    if not items:
        st.caption(f"Nothing was recalled{f', but for {stated}' if turn.profile else ''}.")
        return
    kinds = [item.kind for item in items]
    counts = " and ".join(text.counted(kinds.count(kind), kind) for kind in dict.fromkeys(kinds))
    counts += f", and {len(turn.mentioned)} more in brief" if turn.mentioned else ""
    counts += f"; {stated}" if turn.profile else ""
    with st.expander(f"Recalled {counts}", expanded, type="compact"), st.container(gap=None):
        for item in items:
            detail.button(item, key=turn.id)
