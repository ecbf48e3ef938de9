"""What the store holds, and its care: checking, backing up and rewriting summaries."""

from pathlib import Path
from tempfile import TemporaryDirectory

import streamlit as st

from recallscope import Memory
from recallscope.upkeep.verify import Health
from recallscope.view import Snapshot, StoreView
from recallscope_workbench.panels import tree_rewrite
from recallscope_workbench.ui import jobs, text


def draw(memory: Memory, snapshot: Snapshot) -> None:
    """The Store tab."""
    _facts(memory, snapshot)
    with st.grid(2, border=True):
        with st.container():
            _check(memory, snapshot)
        with st.container():
            _backup(memory)
    tree_rewrite.offer(snapshot)


def _facts(memory: Memory, snapshot: Snapshot) -> None:
    size = snapshot.cached("bytes on disk", StoreView(memory).size)
    facts = {
        "Pairs": f"{snapshot.pairs.count:,}",
        "Summaries": f"{snapshot.summaries.count:,}",
        "Megasummaries": f"{snapshot.megasummaries.count:,}",
        "Chat turns": f"{len(snapshot.turns):,}",
        "On disk": "remote" if size is None else f"{size / 1e6:,.1f} MB",
    }
    for column, (label, value) in zip(st.columns(len(facts)), facts.items(), strict=True):
        column.metric(label, value)
    header = snapshot.header
    st.caption(
        text.escape(
            f"{memory.path} · format {header.format} · "
            f"embedded by {header.embedder} in {header.dimension} dimensions"
        )
    )


def _check(memory: Memory, snapshot: Snapshot) -> None:
    st.markdown("**Check**")
    st.caption("Reads every record from disk, and verifies the tree's links.")
    if st.button("Check the store", icon=":material/fact_check:"):
        jobs.start("check", lambda _: memory.check(), label="Checking", state=snapshot.position)
    if job := jobs.show("check", stop=""):
        health: Health = job.result
        for problem in health.problems:
            st.error(text.escape(problem))
        if health.ok and job.state == snapshot.position:
            st.success(f"The store is whole, with {text.counted(health.traces, 'trace')}.")
        elif health.ok:
            st.info("The store was whole when it was checked, and has changed since.")


def _backup(memory: Memory) -> None:
    def contents() -> bytes:
        with TemporaryDirectory(prefix="recallscope-backup-") as folder:
            memory.backup(Path(folder) / "backup")
            return (Path(folder) / "backup").read_bytes()

    st.markdown("**Back up**")
    st.caption("One file with everything, for `recallscope restore`. Forgetting cannot reach it.")
    st.download_button(
        "Download a backup",
        contents,
        file_name=f"{Path(memory.path).name}-backup.parquet",
        icon=":material/download:",
        on_click="ignore",
    )
