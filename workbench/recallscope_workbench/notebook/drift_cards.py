"""How the results of the drift audit and its experiments look in a cell."""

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
from recallscope.records.memory import format_time
from recallscope_workbench.figures.theme import GOOD, HIGHLIGHT, MUTED
from recallscope_workbench.notebook.cards import Card, Section

_CHART = "notebook.chart(result) draws it."


def _audit(audit: Audit) -> Card:
    return Card(
        audit.sentence,
        "Examined: " + ", ".join(f"{level} {count:,}" for level, count in audit.examined.items()),
        [
            Section("", [(s.what, f"{s.why}\n{s.advice}") for s in audit.stories]),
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


def _experiment(result: PersonaComparison | ProbeResult | Rehearsal | Influence) -> Card:
    samples = result.samples
    sections = [
        Section(
            case, [(s.condition, s.text or s.note) for s in samples if s.case == case], folded=True
        )
        for case in dict.fromkeys(one.case for one in samples)
    ]
    stopped = result.stopped if isinstance(result, Rehearsal) else ""
    return Card(result.sentence, f"Written by {result.model}. {stopped or _CHART}", sections)


CARDS: dict[type, Callable[[Any], Card]] = {
    Audit: _audit,
    Finding: _finding,
    RepairPlan: _repair,
    Tone: _tone,
    PromptComparison: _prompts,
    **dict.fromkeys((PersonaComparison, ProbeResult, Rehearsal, Influence), _experiment),
}
