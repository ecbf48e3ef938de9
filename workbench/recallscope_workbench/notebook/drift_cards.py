"""How the results of the drift audit and its experiments look in a cell."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from recallscope import (
    Audit,
    Finding,
    Influence,
    PersonaComparison,
    ProbeResult,
    PromptComparison,
    Rehearsal,
    RepairPlan,
    Tone,
)
from recallscope_workbench.figures.theme import GOOD, HIGHLIGHT, MUTED
from recallscope_workbench.notebook.cards import Card, Section

_CHART = "notebook.chart(result) draws it."


def _outlined(result: Audit | Tone | PromptComparison) -> Card:
    sections = [Section(title, rows) for title, rows in result.outline()]
    if isinstance(result, Audit):
        colour = {"drift": HIGHLIGHT, "no_drift": GOOD}.get(result.verdict, MUTED)
        return Card(result.sentence, sections=sections, colour=colour)
    return Card(result.sentence, _CHART, sections)


def _repair(plan: RepairPlan) -> Card:
    rows = [
        row
        for each in plan.rewrites
        for row in (("Before", each.before.text), (f"After ({each.after.method})", each.after.text))
    ]
    return Card(
        f"Summaries to rewrite: {len(plan.rewrites):,}.",
        "Nothing changes until memory.repair(plan).",
        [Section("", rows[:2]), Section("The others", rows[2:], folded=True)],
    )


def _experiment(result: PersonaComparison | ProbeResult | Rehearsal | Influence) -> Card:
    rows = defaultdict(list)
    for sample in result.samples:
        rows[sample.case].append((sample.condition, sample.text or sample.note))
    sections = [Section(case, own, folded=True) for case, own in rows.items()]
    stopped = result.stopped if isinstance(result, Rehearsal) else ""
    return Card(result.sentence, f"Written by {result.model}. {stopped or _CHART}", sections)


CARDS: dict[type, Callable[[Any], Card]] = {
    Finding: lambda finding: Card(finding.sentence, finding.certainty, colour=HIGHLIGHT),
    RepairPlan: _repair,
    **dict.fromkeys((Audit, Tone, PromptComparison), _outlined),
    **dict.fromkeys((PersonaComparison, ProbeResult, Rehearsal, Influence), _experiment),
}
