"""The cards of the drift audit, its experiments and its repairs."""

from collections import defaultdict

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
from recallscope_workbench.cards.any_record import card_of
from recallscope_workbench.cards.card import Card, Section, notes
from recallscope_workbench.figures.theme import GOOD, HIGHLIGHT, MUTED

_VERDICT_COLOURS = {"drift": HIGHLIGHT, "no_drift": GOOD, "too_little_history": MUTED}


@card_of.register
def _outlined(result: Audit | Tone | PromptComparison) -> Card:
    sections = [Section(title, rows) for title, rows in result.outline()]
    colour = _VERDICT_COLOURS[result.verdict] if isinstance(result, Audit) else MUTED
    return Card(result.sentence, "", sections, colour)


@card_of.register
def _finding(finding: Finding) -> Card:
    return Card(finding.sentence, finding.certainty, colour=HIGHLIGHT)


@card_of.register
def _repair_plan(plan: RepairPlan) -> Card:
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


@card_of.register
def _experiment(result: PersonaComparison | ProbeResult | Rehearsal | Influence) -> Card:
    rows = defaultdict(list)
    for sample in result.samples:
        rows[sample.case].append((sample.condition, sample.text or sample.note))
    sections = [Section(case, own, folded=True) for case, own in rows.items()]
    if isinstance(result, Influence):
        sections.insert(0, Section("", notes(result.notes)))
    stopped = result.stopped if isinstance(result, Rehearsal) else ""
    return Card(result.sentence, f"Written by {result.model}. {stopped}".strip(), sections)
