"""The frame around every page: navigation, the status strip and the detail panel."""

from pathlib import Path

import streamlit as st

from recallscope_workbench.ui import detail, links, page, sample_offer, session

st.set_page_config(page_icon=str(Path(__file__).parent / "ui" / "icon.svg"), layout="wide")
st.html(Path(__file__).parent / "ui" / "style.css")

groups: dict[str, list[st.Page]] = {}
for name, entry in links.PAGES.items():
    if links.script(name).exists():
        groups.setdefault(entry.group, []).append(
            st.Page(links.script(name), title=entry.title, icon=entry.icon, default=name == "chat")
        )
chosen = st.navigation(groups, expanded=True)
st.set_page_config(page_title=f"{chosen.title} · Recallscope")

links.carry(chosen.title)
session.enter()
with page.errors():
    session.memory()
    with st.container():
        page.show_notices()
        sample_offer.follow()
        detail.follow()
    chosen.run()
