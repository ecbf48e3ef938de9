"""Checks: "this question should recall that memory", saved with the store or read from a file."""

import json
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from recallscope.audit.facts import Fact, check_fact, holders
from recallscope.audit.replayer import typed_replayer
from recallscope.errors import FormatError, InputError, NotFoundError
from recallscope.formats.faults import sentence
from recallscope.formats.files.rows import read_rows
from recallscope.models.embedder import Embedder
from recallscope.records.memory import State, new_id
from recallscope.records.recall import Check
from recallscope.runtime import Runtime
from recallscope.store.snapshot import Snapshot
from recallscope.store.store import Store
from recallscope.text.clean import clean_text

MAX_CHECKS = 5000
MAX_QUESTION_CHARACTERS = 20_000
_COLUMNS = {
    "question": ("query", "input", "prompt"),
    "fact": ("answer", "expected fact", "expected text", "expected answer"),
    "expected": ("memory", "memories", "memory id", "expected id", "expected ids"),
}


@dataclass(frozen=True, slots=True)
class Goal:
    """What a check needs: one id from each of `groups`. `problem` says why a group is empty."""

    groups: tuple[frozenset[str], ...]
    problem: str = ""


def make_check(snapshot: Snapshot, question: object, fact: str, expected: Sequence[str]) -> Check:
    """A valid check, not yet saved."""
    if not isinstance(question, str) or not question.strip():
        raise InputError("A check needs a question.")
    if len(question) > MAX_QUESTION_CHARACTERS:
        raise InputError(f"A check's question may have {MAX_QUESTION_CHARACTERS:,} characters.")
    fact = check_fact(fact) if str(fact).strip() else ""
    if not fact and not expected:
        raise InputError("A check needs a fact, or the id of an expected memory.")
    for item_id in expected:
        if item_id not in snapshot:
            raise NotFoundError(f"No memory has the id {item_id!r:.60}; give text as the fact.")
    question = clean_text(question).strip()
    return Check(id=new_id(), question=question, fact=fact, expected=tuple(dict.fromkeys(expected)))


def save_checks(store: Store, checks: Sequence[Check]) -> list[Check]:
    """Save those that are new, and return each as it is stored."""
    with store.transaction() as transaction:
        saved = {_content(check): check for check in transaction.snapshot.notes(Check).values()}
        for check in checks:
            if saved.setdefault(_content(check), check) is check:
                transaction.add(check)
        if len(saved) > MAX_CHECKS:
            raise InputError(f"A store keeps at most {MAX_CHECKS:,} checks.")
    return [saved[_content(check)] for check in checks]


def read_checks(snapshot: Snapshot, file: Path | bytes, name: str) -> list[Check]:
    """The checks in a JSON Lines, JSON or CSV file. One bad row refuses the whole file."""
    checks: list[Check] = []
    for place, row in read_rows(file, _COLUMNS, required=["question"], name=name):
        if all(value is None or not str(value).strip() for value in row.values()):
            continue
        try:
            question, fact = _text(row, "question"), _text(row, "fact")
            checks.append(make_check(snapshot, question, fact, _ids(snapshot, row.get("expected"))))
        except (InputError, NotFoundError) as error:
            cause = str(error).rstrip(".")
            raise FormatError(sentence(name, place, cause[0].lower() + cause[1:])) from None
        if len(checks) > MAX_CHECKS:
            raise FormatError(sentence(name, place, f"a file may hold {MAX_CHECKS:,} checks"))
    if not checks:
        raise FormatError(sentence(name, "", "it holds no check"))
    return checks


def as_json_lines(checks: Iterable[Check]) -> str:
    """A file that `read_checks` reads back."""
    rows = ({"question": c.question, "fact": c.fact, "expected": c.expected} for c in checks)
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def goal_of(snapshot: Snapshot, embedder: Embedder, check: Check) -> Goal:
    """Each expected memory is needed; for a fact, any pair that says it, or else any summary."""

    def resolve() -> Goal:
        live = [one for one in check.expected if one in snapshot and _is_live(snapshot, one)]
        groups = [frozenset({one}.intersection(live)) for one in check.expected]
        problem = "An expected memory is no longer live." if len(live) < len(groups) else ""
        if check.fact:
            fact = Fact(check.fact, embedder, check.question)
            found = holders(fact.matches(snapshot.pairs, snapshot.pairs.live))
            found = found or holders(fact.matches(snapshot.summaries, snapshot.summaries.live))
            groups.append(frozenset(match.item.id for match in found))
            problem = problem if found else "No live memory says this fact."
        return Goal(tuple(groups), problem)

    return snapshot.cached(("check goal", _content(check)), resolve)


def broken_by(runtime: Runtime, snapshot: Snapshot, ids: Collection[str]) -> list[Check]:
    """The saved checks that would lose all they could be met by, if these pairs were gone."""
    gone = frozenset(ids)

    def breaks(check: Check) -> bool:
        if gone.intersection(check.expected):
            return True
        if not check.fact:
            return False
        pairs = goal_of(snapshot, runtime.embedder, check).groups[-1]
        return bool(pairs) and pairs <= gone and not _summary_answers(runtime, snapshot, check)

    return [check for check in snapshot.notes(Check).values() if gone and breaks(check)]


def _summary_answers(runtime: Runtime, snapshot: Snapshot, check: Check) -> bool:
    """Whether the summary that the question recalls has kept the fact."""
    embedder, settings, summaries = runtime.embedder, snapshot.settings, snapshot.summaries
    kept = holders(Fact(check.fact, embedder, check.question).matches(summaries, summaries.live))
    replayer = typed_replayer(snapshot, embedder, settings, check.question, now=runtime.clock())
    return replayer.scored(settings).summary in {match.item.id for match in kept}


def _is_live(snapshot: Snapshot, item_id: str) -> bool:
    return snapshot.state(item_id) == State.LIVE


def _content(check: Check) -> tuple[str, str, frozenset[str]]:
    return check.question, check.fact, frozenset(check.expected)


def _text(row: dict[str, Any], column: str) -> str:
    value = row.get(column)
    if isinstance(value, list | dict | bool):
        raise InputError(f"The {column} must be text.")
    return "" if value is None else str(value)


def _ids(snapshot: Snapshot, value: object) -> list[str]:
    """A list of ids, or ids in one cell with any usual separator."""
    if isinstance(value, list):
        return [str(one).strip() for one in value]
    cell = "" if value is None else str(value).strip()
    return [cell] if cell in snapshot else re.findall(r"[^\s,;|\[\]\"']+", cell)
