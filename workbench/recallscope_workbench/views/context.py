"""The address of the recent history, which is a view of the Recall page."""

from recallscope.view import StoreView
from recallscope_workbench.panels import recall_history
from recallscope_workbench.ui import links, page, session, turns

page.heading("Context", "The recent history before and after the short-term plugin.")
if trace := turns.pick():
    links.link("recall", "What was recalled", turn=trace.id)
    recall_history.draw(trace, StoreView(session.memory()).snapshot(trace.search.position))
