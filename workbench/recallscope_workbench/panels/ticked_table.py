"""A table of memories whose rows can be ticked, and whose cells open the memory."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import streamlit as st

from recallscope_workbench.ui import detail


class TickedTable:
    """Ticks belong to one list of ids, so a change of the store cannot move them to others."""

    def __init__(self, name: str, ids: Sequence[str]) -> None:
        self._ids = ids
        self._key = f"{name}.{hash(tuple(ids))}"

    @property
    def ticked(self) -> list[str]:
        """The ids of the ticked rows. Known before the table is drawn."""
        return [self._ids[row] for row in self._selection().get("rows", ())]

    def draw(
        self,
        columns: Mapping[str, Sequence[Any]],
        *,
        on_open: Callable[[str], object] = detail.open,
        **options: Any,
    ) -> None:
        """Draw it. Cells are plain text."""

        def changed() -> None:
            selection = self._selection()
            if cells := selection.get("cells"):
                # Cleared, or the next tick would open it again.
                rows = list(selection.get("rows", ()))
                st.session_state[self._key] = {"selection": {"rows": rows, "cells": []}}
                on_open(self._ids[cells[0][0]])

        st.dataframe(
            dict(columns),
            key=self._key,
            hide_index=True,
            selection_mode=["multi-row", "single-cell"],
            on_select=changed,
            placeholder="",
            **options,
        )

    def _selection(self) -> Mapping[str, Any]:
        selection: Mapping[str, Any] = st.session_state.get(self._key, {}).get("selection", {})
        return selection
