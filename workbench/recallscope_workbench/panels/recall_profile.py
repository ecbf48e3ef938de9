"""The profile's part in one prompt: the entries that were sent, and the next best."""

import streamlit as st

from recallscope.audit.replayer import Outcome
from recallscope.records.memory import format_time
from recallscope.view import Snapshot
from recallscope_workbench.ui import detail, links, text

_ROLES = {"instruction": "As an instruction", "pinned": "Pinned", "quotation": "As a quotation"}
_GROUNDS = {
    "answers": "It answers the input",
    "needed": "The input's subject needs it",
    "taste": "A taste on this subject",
    "rule": "A rule with no condition",
    "condition": "Its condition holds",
    "asked_for": "The profile was asked for",
}
_ROW_HEIGHT, _ROWS = 33, 8


def draw(outcome: Outcome, snapshot: Snapshot) -> None:
    """Nothing, if the profile had no part in it."""
    prompt = outcome.prompt
    rows = [(entry.id, _ROLES[entry.role], entry.score) for entry in prompt.profile]
    rows.sort(key=lambda row: -row[2] if row[2] is not None else float("-inf"))
    rows += [(id, "Not sent", score) for id, score in prompt.profile_unsent.items()]
    if not rows:
        return
    grounds = {one.id: one.ground for one in outcome.search.entries}
    entries = [snapshot.profile.versions(id)[-1] for id, _, _ in rows]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        sent = text.counted(len(prompt.profile), "entry")
        st.subheader(f"From the profile: {sent}", anchor=False, width="content")
        links.link("profile", "Open the profile")
    detail.table(
        [entry.source for entry in entries],
        {
            "Entry": [entry.text or "(erased)" for entry in entries],
            "Kind": [entry.kind for entry in entries],
            "Said": [format_time(entry.time) for entry in entries],
            "Sent": [role for _, role, _ in rows],
            "Why": [_GROUNDS.get(grounds.get(id, ""), "") for id, _, _ in rows],
            "Relevance": ["" if score is None else f"{score:.2f}" for _, _, score in rows],
        },
        key="recall.profile",
        height=(min(len(rows), _ROWS) + 1) * _ROW_HEIGHT + 2,
        row_height=_ROW_HEIGHT,
        column_config={
            "Entry": {"width": 300},
            "Why": {"width": 200},
            "Relevance": {"help": "Its closeness to the input, plus 1 if the input needs it."},
        },
    )
