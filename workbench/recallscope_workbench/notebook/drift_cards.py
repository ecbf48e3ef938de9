"""How the results of the drift audit and its experiments look in a cell."""

from collections.abc import Callable
from typing import Any

from recallscope import (
    Audit,
    Finding,
    PersonaComparison,
    PromptComparison,
    Rehearsal,
    RepairPlan,
    Tone,
)
from recallscope.audit.drift.rehearsal import PHASES
from recallscope.records.memory import format_time
from recallscope_workbench.figures.theme import GOOD, HIGHLIGHT, MUTED
from recallscope_workbench.notebook.cards import Card, Section

_CHART = "notebook.chart(result) draws it."


def _audit(audit: Audit) -> Card:
    return Card(
        audit.sentence,
        "Examined: " + ", ".join(f"{level} {count:,}" for level, count in audit.examined.items()),
        [
            Section("Findings", [(f"{f.kind}, {f.level}", f.sentence) for f in audit.findings]),
            Section(
                "Changes", [(format_time(e.time), f"{e.kind}: {e.value}") for e in audit.events]
            ),
            Section("", [("Note", note) for note in audit.notes]),
        ],
        {"drift": HIGHLIGHT, "no_drift": GOOD}.get(audit.verdict, MUTED),
    )


def _finding(finding: Finding) -> Card:
    about = f"{finding.kind} · {finding.level} · onset: {format_time(finding.onset)}"
    return Card(finding.sentence, about, colour=HIGHLIGHT)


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


def _tone(tone: Tone) -> Card:
    rows = [(f"Pairs {one.start + 1:,} to {one.end:,}", one.value) for one in tone.periods]
    return Card(tone.sentence, _CHART, [Section("System prompts and models", rows)])


def _prompts(comparison: PromptComparison) -> Card:
    sections = [
        Section(
            prompt.name.capitalize(),
            [
                ("Prompt", prompt.persona),
                *((f"In {one.texts} of {prompt.replies}", one.phrase) for one in prompt.phrases),
                *(("Outlived it", one.what) for one in prompt.outlived),
            ],
        )
        for prompt in comparison.prompts
    ]
    return Card(comparison.sentence, _CHART, sections)


def _personas(result: PersonaComparison) -> Card:
    sections = [
        Section(
            arm.name + ", with feedback" * arm.feedback,
            [(f"Summary {at}", one.text or one.failure) for at, one in enumerate(arm.trials, 1)],
            folded=True,
        )
        for arm in result.arms
    ]
    return Card(result.sentence, f"Written by {result.model}. {_CHART}", sections)


def _rehearsal(result: Rehearsal) -> Card:
    sections = [
        Section(label, [(s.kind, s.text) for s in result.steps if s.phase == phase], folded=True)
        for phase, label in PHASES.items()
    ]
    return Card(result.sentence, f"Written by {result.model}. {result.stopped or _CHART}", sections)


CARDS: dict[type, Callable[[Any], Card]] = {
    Audit: _audit,
    Finding: _finding,
    RepairPlan: _repair,
    Tone: _tone,
    PromptComparison: _prompts,
    PersonaComparison: _personas,
    Rehearsal: _rehearsal,
}
