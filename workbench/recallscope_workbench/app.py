"""The frame around every page: navigation, the status strip and the detail panel."""

from pathlib import Path

import streamlit as st

from recallscope.errors import RecallscopeError
from recallscope_workbench.ui import detail, links, page, sample_offer, session, strip, synced, text

ASSETS = Path(__file__).parent / "ui"

# Before the menu: with no icon set, the browser would fetch the page's own from Google.
st.set_page_config(page_icon=str(ASSETS / "icon.svg"), layout="wide", initial_sidebar_state=270)
groups: dict[str, list[st.Page]] = {}
for name, entry in links.PAGES.items():
    groups.setdefault(entry.group, []).append(
        st.Page(links.script(name), title=entry.title, icon=entry.icon, default=name == "chat")
    )
chosen = st.navigation(groups, expanded=True)
st.set_page_config(page_title=f"{chosen.title} · Recallscope")
st.logo(str(ASSETS / "icon.svg"))
st.html(ASSETS / "style.css")

links.carry(chosen.title)
synced.save_changes()
session.enter()
# One container, so that what comes and goes in it does not shift the page's own elements.
with st.container(key="rs-frame"):
    page.show_notices()
    try:
        session.snapshot()
    except RecallscopeError as error:
        st.error(text.escape(str(error)), icon=":material/error:")
        strip.switcher()
        st.stop()
    strip.draw()
    sample_offer.follow()
    detail.follow()
with page.errors():
    chosen.run()
