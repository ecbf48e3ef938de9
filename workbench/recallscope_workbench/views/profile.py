"""The Profile page: what memory knows about the user, every line with its source."""

from datetime import date
from itertools import groupby

import streamlit as st

from recallscope import ProfileEntry
from recallscope.text.folding import fold
from recallscope_workbench.panels import add_fact, profile_entries, read_imports, withheld
from recallscope_workbench.ui import links, page, session, text
from recallscope_workbench.wording import ENTRY_KINDS

_PAST = ("superseded", "rejected", "expired")


def sentence(standing: list[ProfileEntry], conflicts: int) -> str:
    kinds = [entry.kind for entry in standing]
    parts = [text.counted(kinds.count(kind), kind) for kind in ENTRY_KINDS if kind in kinds]
    waiting = f" {text.counted(conflicts, 'conflict')} to settle." if conflicts else ""
    return (
        f"It knows {text.listed(parts)}.{waiting}" if parts else "It knows nothing about you yet."
    )


page.heading("Profile", "What it knows about you. Every line rests on words that you typed.")
snapshot = session.snapshot()
add_fact.outcome()
every = snapshot.cached(
    ("profile entries", date.today()), lambda: session.memory().profile(rejected=True, expired=True)
)
entries = [entry for entry in every if not entry.withheld_by]
by_id = {entry.id: entry for entry in every}
standing = [entry for entry in entries if entry.state not in _PAST]
place = {entry.id: at for at, entry in enumerate(every)}
conflicts = [(e, by_id[i]) for e in standing for i in e.conflicts if place[i] > place[e.id]]

page.answer(sentence(standing, len(conflicts)))
if not snapshot.settings.profile:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.warning("The profile is turned off, so none of this is sent.")
        links.link("settings", "Turn it on")
read_imports.draw(snapshot)
if not every:
    page.empty("Say something about yourself in a chat, import a history, or add an entry here.")
    add_fact.form()
    st.stop()

with st.container(horizontal=True, vertical_alignment="bottom"):
    sought = st.text_input("Search", help="Entries that hold all these words.", width=360)
    add_fact.form()
terms = fold(sought).split()
shown = [e for e in reversed(entries) if all(term in fold(f"{e.text} {e.quote}") for term in terms)]

if not terms:
    profile_entries.conflicts(conflicts)
for kind, title in ENTRY_KINDS.items():
    if some := [e for e in shown if e.kind == kind and e.state not in _PAST and not e.about]:
        st.subheader(f"{title} ({len(some):,})", anchor=False)
        if kind == "rule":
            st.caption(
                "A confirmed or pinned rule is an instruction. Any other is sent as a dated "
                "quotation of what you once asked."
            )
        profile_entries.draw(some, by_id, key=f"{kind}.{hash(sought)}")
others = sorted((e for e in shown if e.about and e.state not in _PAST), key=lambda e: fold(e.about))
for at, (_, about) in enumerate(groupby(others, lambda entry: fold(entry.about))):
    some = list(about)
    st.subheader(text.escape(f"About {some[0].about} ({len(some):,})"), anchor=False)
    profile_entries.draw(some, by_id, key=f"about.{at}.{hash(sought)}")
if requests := withheld.requests(snapshot):
    st.subheader("Withheld at your request", anchor=False)
    for request in requests:
        withheld.draw(snapshot, request)
if terms and (earlier := [entry for entry in shown if entry.state == "superseded"]):
    st.subheader(f"Superseded ({len(earlier):,})", anchor=False)
    profile_entries.draw(earlier, by_id, key=f"superseded.{hash(sought)}")
for state in ("expired", "rejected"):
    if some := [entry for entry in shown if entry.state == state]:
        with st.expander(f"{state.capitalize()} ({len(some):,})"):
            profile_entries.draw(some, by_id, key=f"{state}.{hash(sought)}")
if terms and not shown:
    st.caption("No entry holds those words.")
