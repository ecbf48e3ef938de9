"""The memories that win too often, and those that never do."""

from collections.abc import Sequence

import streamlit as st

from recallscope.audit.usage import Standing
from recallscope.records.memory import format_time
from recallscope.tree.titles import headed_text
from recallscope_workbench.figures.theme import shorten
from recallscope_workbench.figures.tuning import usage_figure
from recallscope_workbench.ui import detail, page, session

_LEVELS = {"pair": "Pairs", "summary": "Summaries"}


def draw() -> None:
    """The sentence, the spread of wins, and both ends of it."""
    headline = st.container()
    chosen = st.segmented_control(
        "Level", _LEVELS.values(), default="Pairs", required=True, help="Which memories to count."
    )
    usage = session.memory().usage("pair" if chosen == "Pairs" else "summary")
    with headline:
        page.answer(usage.sentence)
    if not usage.turns:
        st.caption("Only real chat turns count as retrievals, so chat for a while and come back.")
        return
    page.chart(usage_figure(usage), key="usage.chart")
    if usage.too_often:
        st.markdown(
            "**Win too often** :gray[at least 5 times, in a tenth of their turns, and twice "
            "as often as the average memory]"
        )
        _table(usage.too_often, key="usage.often")
    if overdue := [one for one in usage.never if one.fair >= 1]:
        st.markdown("**Never win** :gray[although an even draw would have recalled them by now]")
        _table(overdue, key="usage.never")
    elif usage.never:
        st.caption("Those that were never recalled have had too few turns to be due a recall.")


def _table(standings: Sequence[Standing], *, key: str) -> None:
    column = st.column_config
    detail.table(
        [one.item.id for one in standings],
        {
            "Memory": [
                shorten(headed_text(session.snapshot(), one.item), 200) for one in standings
            ],
            "Said": [format_time(one.item.time) for one in standings],
            "Wins": [one.wins for one in standings],
            "Turns": [one.turns for one in standings],
            "Even share": [one.fair for one in standings],
        },
        key=key,
        height=min(len(standings), 8) * 33 + 36,
        column_config={
            "Memory": column.TextColumn(width=480),
            "Turns": column.NumberColumn(help="Chat turns since it was stored."),
            "Even share": column.NumberColumn(format="%.1f", help="Its wins if all won alike."),
        },
    )
