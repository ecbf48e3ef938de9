"""The Import page: bring a chat history in, or take the memory out."""

import streamlit as st

from recallscope_workbench.panels import importing_export, importing_files
from recallscope_workbench.ui import page

page.heading("Import", "Bring a chat history in, or take this memory out.")
inward, outward = st.tabs(["Import", "Export"], key="importing.tab")
with inward, page.errors():
    importing_files.draw()
with outward:
    importing_export.draw()
