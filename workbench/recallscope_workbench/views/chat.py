"""Talking to the model, with what memory recalled under each reply."""

from recallscope_workbench.ui import page

page.heading("Chat", "Talk, and see what memory brought to each reply.")
page.empty("This store is empty.")
