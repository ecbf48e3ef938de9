"""The Pruning page: what would go and what that costs, and the trash."""

import streamlit as st

from recallscope.curation.prune import limit_warning
from recallscope.records.memory import State
from recallscope.settings.tree import PruneSettings
from recallscope_workbench.panels import pruning_candidates, pruning_trash
from recallscope_workbench.ui import forms, page, session, text

page.heading(
    "Pruning", "Decide which pairs to move out of recall. They can be restored from the trash."
)
snapshot = session.snapshot()
if not snapshot.pairs.in_state(State.LIVE, State.PRUNED).any():
    page.empty("This store has no pairs yet, so there is nothing to prune.")
    st.stop()

if warning := limit_warning(snapshot):
    st.warning(text.escape(f"{warning} You can clear the limit under Limits."))
candidates, trash, limits = st.tabs(["Candidates", "Trash", "Limits"], key="pruning.tab")
with candidates, page.errors():
    pruning_candidates.draw(snapshot)
with trash, page.errors():
    pruning_trash.draw(snapshot)
with limits:
    st.caption("Above the size limit, each chat turn prunes one batch. Changes are saved at once.")
    with st.grid(3):
        forms.saved(forms.names(PruneSettings, advanced=False), key="pruning.limits")
