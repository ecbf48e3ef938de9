"""The cards of a run of the checks, and of a diagnosis."""

from recallscope import Diagnosis, Evaluation, Problem
from recallscope.audit.chances import percent
from recallscope_workbench.cards.any_record import card_of
from recallscope_workbench.cards.card import Card, Row, Section, notes
from recallscope_workbench.figures.theme import GOOD, HIGHLIGHT
from recallscope_workbench.wording import shorten

_SHOWN_TRIALS = 15


@card_of.register
def _evaluation(found: Evaluation) -> Card:
    results = zip(found.current.chances, found.checks, found.problems, strict=True)
    checks = []
    for chance, check, problem in sorted(results, key=lambda result: result[0]):
        origin = f"[generated: {check.generated}] " if check.generated else ""
        checks.append((percent(chance), f"{origin}{shorten(check.question, 110)}\n{problem}"))
    best = sorted(found.trials, key=lambda trial: (-round(trial.recall, 2), trial.tokens))
    trials = [
        (f"{one.recall:.0%}", f"{one.label} (variety {one.variety:.0%}, {one.tokens:,.0f} tokens)")
        for one in (found.current, *best[:_SHOWN_TRIALS])
    ]
    sections = [
        Section("Each check's chance, worst first", checks),
        Section("Recall under the best settings", trials if best else []),
    ]
    return Card(found.sentence, found.advice, sections)


@card_of.register
def _diagnosis(found: Diagnosis) -> Card:
    sections = [Section("", [_problem(one)]) for one in found.problems]
    sections.append(Section("", notes(found.notes)))
    return Card(found.sentence, "", sections, HIGHLIGHT if found.problems else GOOD)


def _problem(problem: Problem) -> Row:
    evidence = {"turn": problem.turn, "imported": problem.imported, "memory": problem.memory}
    ids = ", ".join(f"{name} {id}" for name, id in evidence.items() if id)
    lines = filter(None, (problem.sentence, problem.doubt, problem.remedy, ids))
    return problem.kind.replace("_", " ").capitalize(), "\n".join(lines)
