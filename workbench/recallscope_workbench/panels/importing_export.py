"""The Export tab of the Import page."""

import io
from functools import partial

import streamlit as st

from recallscope import Memory
from recallscope.formats.export import ExportFormat
from recallscope_workbench.ui import page, session, text

_FORMATS: tuple[tuple[ExportFormat, str, str, str], ...] = (
    ("jsonl", "JSON Lines", "application/jsonl", "For scripts, and for another store."),
    ("csv", "CSV", "text/csv", "For spreadsheets. No cell runs as a formula."),
    ("parquet", "Parquet", "application/vnd.apache.parquet", "For pandas, Polars and DuckDB."),
)


def draw() -> None:
    """A download for each format, written when it is asked for."""
    memory, snapshot = session.memory(), session.snapshot()
    if not (snapshot.pairs.count or snapshot.summaries.count):
        st.info("There is nothing to export yet. Import a history or start a chat first.")
        return
    page.answer(
        f"An export holds {text.counted(snapshot.pairs.count, 'pair')} and the summaries above "
        "them, with titles and pins."
    )
    for column, (format, name, mime, use) in zip(st.columns(3), _FORMATS, strict=True):
        with column, st.container(border=True):
            st.download_button(
                f"Download {name}",
                partial(_contents, memory, format),
                file_name=f"recallscope.{format}",
                mime=mime,
                on_click="ignore",
                icon=":material/download:",
            )
            st.caption(use)
    st.caption(
        "Each imports again without loss. Traces, settings, saved checks and the trash are not "
        "in an export; `recallscope backup` keeps those too."
    )


def _contents(memory: Memory, format: ExportFormat) -> bytes:
    file = io.BytesIO()
    memory.export(file, format=format)
    return file.getvalue()
