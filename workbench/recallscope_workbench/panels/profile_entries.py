"""The Profile page's entries and conflicts, with what can be decided about each."""

from collections.abc import Mapping, Sequence

import streamlit as st

from recallscope import ProfileEntry
from recallscope.profile.decisions import Decision
from recallscope.records.memory import format_time
from recallscope_workbench.ui import detail, page, session, text

_PAGE_ROWS = 15
_CONFLICTS_SHOWN = 5
_HISTORY_SHOWN = 5
_BADGES = {
    "confirmed": "green",
    "pinned": "blue",
    "superseded": "gray",
    "rejected": "red",
    "expired": "gray",
}
_FOUND_BY = {"model": " · read by the model", "hand": " · added by hand"}


def conflicts(pairs: Sequence[tuple[ProfileEntry, ProfileEntry]]) -> None:
    """Entries that may contradict each other, the earlier on the left."""
    if not pairs:
        return
    st.subheader(f"Which holds? ({len(pairs):,})", anchor=False)
    st.caption("Until you choose, both are sent with their dates.")
    for old, new in pairs[-_CONFLICTS_SHOWN:]:
        key = f"profile.conflict.{old.id}.{new.id}"
        with st.container(border=True):
            *sides, both = st.columns([3, 3, 1], vertical_alignment="bottom")
            for column, one, other in zip(sides, (old, new), (new, old), strict=True):
                with column, st.container(gap="xsmall"):
                    text.plain(one.text)
                    st.caption(text.escape(format_time(one.time)))
                    if st.button(
                        "This holds", key=f"{key}.{one.id}", help="The other is superseded."
                    ):
                        _settle(one, other, both=False)
            if both.button("Both hold", key=key, help="They do not conflict."):
                _settle(old, new, both=True)


def draw(entries: Sequence[ProfileEntry], by_id: Mapping[str, ProfileEntry], *, key: str) -> None:
    """A page of entries."""
    pages = -(-len(entries) // _PAGE_ROWS)
    start = (st.pagination(pages, key=f"profile.{key}") - 1) * _PAGE_ROWS if pages > 1 else 0
    for entry in entries[start : start + _PAGE_ROWS]:
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            with st.container(gap="xxsmall"):
                _words(entry, by_id)
            with st.container(horizontal=True, gap="xsmall", width="content"):
                _actions(entry)


def _words(entry: ProfileEntry, by_id: Mapping[str, ProfileEntry]) -> None:
    text.plain(entry.text)
    if entry.text != entry.quote:
        text.plain(f"You said: “{entry.quote}”", muted=True)
    earlier = [by_id[id] for id in entry.supersedes]
    changed = [one for one in earlier if one.text.lower() != entry.text.lower()]
    for old in changed[::-1][:_HISTORY_SHOWN]:
        text.plain(f"Before: “{old.text}” ({format_time(old.time)})", muted=True)
    badges = f":{_BADGES[entry.state]}-badge[{entry.state}] " if entry.state in _BADGES else ""
    if entry.conflicts:
        badges += ":orange-badge[conflict] "
    repeats = len(earlier) - len(changed)
    facts = format_time(entry.time)
    if repeats:
        facts += f" · said {repeats + 1} times"
    facts += f" · sent in {text.counted(entry.sent, 'turn')}" + _FOUND_BY.get(entry.found_by, "")
    if entry.until:
        facts += f" · {'on' if entry.kind == 'plan' else 'until'} {entry.until:%d %b %Y}"
    st.caption(badges + text.escape(facts))


def _actions(entry: ProfileEntry) -> None:
    def offer(label: str, state: Decision, help: str) -> None:
        if st.button(label, key=f"profile.{entry.id}.{label}", help=help):
            _update(entry, state=state)

    if entry.state == "rejected":
        offer("Restore", "found", "Let it be sent again.")
    else:
        if entry.state in ("found", "superseded"):
            offer(
                "Confirm", "confirmed", "It is true. A later statement will not replace it unasked."
            )
        if entry.state == "pinned":
            offer("Unpin", "confirmed", "Send it only where it is relevant to the request.")
        else:
            offer("Pin", "pinned", "Send it with every request.")
        with (
            st.popover("Edit", key=f"profile.{entry.id}.edit", help="Reword what is sent."),
            st.form(f"profile.{entry.id}.form", border=False, width=420),
        ):
            words = st.text_area("What is sent", entry.text)
            if st.form_submit_button("Save", type="primary"):
                _update(entry, words=words)
        offer("Reject", "rejected", "Never send it, even if you say the same again.")
    st.button(
        "Source",
        key=f"profile.{entry.id}.source",
        type="tertiary",
        help="Open the pair that it comes from, to read, edit or forget it.",
        on_click=detail.open,
        args=(entry.source,),
    )


def _update(
    entry: ProfileEntry, *, state: Decision | None = None, words: str | None = None
) -> None:
    with page.errors():
        session.memory().update_entry(entry.id, state=state, text=words)
        st.rerun()


def _settle(one: ProfileEntry, other: ProfileEntry, *, both: bool) -> None:
    with page.errors():
        session.memory().settle_conflict(one.id, other.id, both=both)
        st.rerun()
