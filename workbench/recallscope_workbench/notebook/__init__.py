"""Recallscope in Jupyter: the app's charts, DataFrames, and a temperature slider.

Importing this also makes memories, traces, verdicts and reports display well in a cell.
"""

import os

from IPython import get_ipython

from recallscope import Memory
from recallscope_workbench.cli.common import progress_bar
from recallscope_workbench.notebook.charts import (
    chart,
    drift_chart,
    instructions_chart,
    lineage_chart,
    map_chart,
    phrases_chart,
    prune_chart,
    scores_chart,
    stance_chart,
    timeline_chart,
    tokens_chart,
    tone_chart,
    tree_chart,
)
from recallscope_workbench.notebook.displays import register
from recallscope_workbench.notebook.frames import (
    candidates,
    pairs,
    prune_candidates,
    summaries,
    turns,
)
from recallscope_workbench.notebook.slider import temperature_slider
from recallscope_workbench.sample import load_sample
from recallscope_workbench.workspace import SAMPLE, place_of

__all__ = [
    "candidates",
    "chart",
    "drift_chart",
    "instructions_chart",
    "lineage_chart",
    "map_chart",
    "open_sample",
    "pairs",
    "phrases_chart",
    "prune_candidates",
    "prune_chart",
    "scores_chart",
    "stance_chart",
    "summaries",
    "temperature_slider",
    "timeline_chart",
    "tokens_chart",
    "tone_chart",
    "tree_chart",
    "turns",
]

if shell := get_ipython():
    register(shell)


def open_sample(path: str | os.PathLike[str] | None = None) -> Memory:
    """Open the scripted sample, loading it first if need be. By default it is the app's copy."""
    path = place_of(SAMPLE) if path is None else path
    with Memory.open(path, background=False) as memory, progress_bar() as progress:
        load_sample(memory, progress)
    return Memory.open(path)
