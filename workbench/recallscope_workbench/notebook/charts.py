"""The app's charts, each in one call. All return Plotly figures, and none writes to the store."""

import warnings
from typing import Any

import plotly.graph_objects as go

from recallscope import Diagnosis, Memory, PersonaComparison, PromptComparison, Rehearsal, Tone
from recallscope.audit.chances import mentions_of
from recallscope.audit.drift.findings import Finding
from recallscope.audit.drift.history import history_of
from recallscope.audit.drift.presence import presence
from recallscope.audit.drift.probes import ProbeResult
from recallscope.audit.evaluation import Evaluation
from recallscope.audit.influence import Influence
from recallscope.audit.usage import Usage
from recallscope.audit.why_not import WhyNot
from recallscope.context.view import ContextView
from recallscope.curation.prune_plan import PrunePlan
from recallscope.errors import InputError
from recallscope.view import StoreView, snapshot_of
from recallscope_workbench.figures import (
    adherence,
    drift,
    pruning,
    recall,
    tone,
    tuning,
)
from recallscope_workbench.figures.context import context_figure
from recallscope_workbench.figures.map import map_figure
from recallscope_workbench.figures.map_colours import Colouring
from recallscope_workbench.figures.memories import timeline_figure
from recallscope_workbench.figures.tree import tree_figure
from recallscope_workbench.figures.vitals import vitals_figure
from recallscope_workbench.layout.atlas import atlas_of
from recallscope_workbench.layout.branches import Tree
from recallscope_workbench.layout.listing import Filter, listing
from recallscope_workbench.layout.overlay import overlay_of


def tree_chart(
    memory: Memory, *, search: str = "", page: int = 1, turn: str | None = None
) -> go.Figure:
    """The tree, or its rows that contain `search`. Page 1 holds the newest windows.

    With a `turn`, it shows the path of that turn's search and what was sent.
    """
    tree = Tree(snapshot_of(memory), search)
    if not 1 <= page <= tree.pages:
        raise InputError(f"page must be from 1 to {tree.pages:,}, not {page}.")
    figure = tree_figure(tree.page(page), turn=memory.trace(turn) if turn else None)
    return _noted(figure, f"Page {page} of {tree.pages:,}" if tree.pages > 1 else "")


def map_chart(
    memory: Memory,
    *,
    turn: str | None = None,
    colour: Colouring = "level",
    search: str = "",
    wait: bool = True,
) -> go.Figure:
    """The map, with a turn drawn on top and the matches of `search` lit up.

    `colour` is `level`, `time`, `retrievals`, `conversation`, `persona` or `pruning`.
    It shares the app's saved layout. If there is none it waits for UMAP, or without `wait` gives
    a PCA placeholder while UMAP runs.
    """
    snapshot, trace = snapshot_of(memory), memory.trace(turn) if turn else None
    atlas = atlas_of(snapshot)
    drawn = atlas.map(snapshot)
    if wait:
        atlas.wait()
        drawn = atlas.map(snapshot)
    overlay = overlay_of(snapshot, drawn, trace) if trace else None
    for problem in filter(None, [atlas.failure, overlay.note if overlay else ""]):
        warnings.warn(problem, stacklevel=2)
    shown, total = len(drawn.points), drawn.sample.total
    figure = map_figure(snapshot, drawn, colour=colour, overlay=overlay, search=search)
    return _noted(figure, f"A sample of {shown:,} of {total:,} memories" if shown < total else "")


def timeline_chart(memory: Memory, *, search: str = "") -> go.Figure:
    """How many memories there are of each level over time; with `search`, those that contain it."""
    return timeline_figure(listing(snapshot_of(memory), Filter(text=search)).days)


def scores_chart(
    memory: Memory, turn: str | None = None, *, temperature: float | None = None
) -> go.Figure:
    """A turn's candidates: their scores in parts, and their chances at `temperature` or its own."""
    trace = memory.trace(turn)
    changes = {} if temperature is None else {"temperature": temperature}
    then = StoreView(memory).snapshot(trace.search.position)
    settings, mentions = trace.settings.changed(**changes), mentions_of(trace.search, trace.prompt)
    return recall.candidates_figure(trace.search, settings, then, mentions)


def tokens_chart(memory: Memory, turn: str | None = None) -> go.Figure:
    """A turn's prompt, in tokens by section."""
    return recall.tokens_figure(memory.trace(turn).prompt)


def tone_chart(memory: Memory) -> go.Figure:
    """The assistant's personality over time: a small curve for each trait."""
    return tone.tone_chart(memory.tone(), memory.drift().findings)


def drift_chart(memory: Memory) -> go.Figure:
    """The summaries and each drift finding along time, with the changes of persona."""
    return drift.timeline(memory.drift(), history_of(snapshot_of(memory)))


def phrases_chart(memory: Memory) -> go.Figure:
    """Which summaries hold each rising phrase."""
    history = history_of(snapshot_of(memory))
    return drift.heat_map(presence(memory.drift(), history), history)


def stance_chart(memory: Memory) -> go.Figure:
    """The rate of giving in, over the replies in which a claim was challenged."""
    return adherence.stance_chart(memory.drift().challenges, history_of(snapshot_of(memory)))


def instructions_chart(memory: Memory) -> go.Figure:
    """How well replies kept to each instruction, over time and as a conversation grows long."""
    return adherence.instructions_chart(
        memory.drift().instructions, history_of(snapshot_of(memory))
    )


def lineage_chart(memory: Memory, finding: Finding) -> go.Figure:
    """A finding's way from summaries through recall into replies, and back into summaries."""
    history = history_of(snapshot_of(memory))
    return drift.lineage_chart(memory.drift_lineage(finding), history)


def prune_chart(source: Memory | PrunePlan) -> go.Figure:
    """The pruning candidates of a plan, or of the store's next one, and what each would lose."""
    plan = source.prune_plan() if isinstance(source, Memory) else source
    return pruning.candidates_figure(plan.candidates)


def chart(result: Any) -> go.Figure:
    """The chart of what a `Memory` method returned.

    It takes the results of `why_not`, `influence`, `evaluate`, `usage`, `context`, `tone`,
    `compare_prompts`, `compare_personas`, `probe_drift`, `rehearse`, `diagnose` and `prune_plan`.
    """
    match result:
        case WhyNot(place=place, rival=rival) if place:
            rivals = {"Its rival": rival} if rival else {}
            return recall.parts_figure({"The memory": place, **rivals})
        case WhyNot():
            raise InputError(f"With the verdict {result.verdict}, there is no score to chart.")
        case Influence():
            return recall.influence_figure(result)
        case Evaluation() if len(result.by_temperature) > len(result.trials) > 0:
            return tuning.temperature_figure(result)
        case Evaluation():
            return tuning.sweep_figure(result)
        case Usage():
            return tuning.usage_figure(result)
        case ContextView():
            return context_figure({"Offered": result.before, f"By {result.plugin}": result.after})
        case ProbeResult():
            return tone.probe_chart(result)
        case Diagnosis():
            return vitals_figure(result)
        case Tone():
            return tone.tone_chart(result)
        case PromptComparison():
            return tone.prompts_chart(result)
        case PersonaComparison():
            return tone.personas_chart(result)
        case Rehearsal():
            return tone.rehearsal_chart(result)
        case PrunePlan():
            return pruning.store_figure(result)
    raise InputError(f"There is no chart of a {type(result).__name__}; see help(notebook.chart).")


def _noted(figure: go.Figure, note: str) -> go.Figure:
    if note:
        figure.update_layout(title={"text": note, "font_size": 13, "y": 0.99}, margin_t=56)
    return figure
