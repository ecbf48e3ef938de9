"""The whole diagnosis: the latest turns, the latest imported pairs, and then the store."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import get_args

from recallscope.audit.diagnose.denials import denial
from recallscope.audit.diagnose.examined import (
    Examined,
    imported_rows,
    latest_imports,
    latest_turns,
)
from recallscope.audit.diagnose.problems import (
    Diagnosis,
    Problem,
    ProblemKind,
    Sighting,
    TriedInput,
    Vitals,
)
from recallscope.audit.diagnose.reactions import reaction
from recallscope.audit.diagnose.stale import stale
from recallscope.audit.diagnose.store_wide import store_problems
from recallscope.audit.diagnose.waste import waste
from recallscope.errors import EmbedderError, InputError
from recallscope.records.progress import OnProgress, Progress
from recallscope.records.trace import Trace
from recallscope.runtime import Runtime
from recallscope.store.snapshot import Snapshot
from recallscope.text.plural import counted
from recallscope.text.secrets import mask_secrets

_ORDER = get_args(ProblemKind)
_MOST_REMEDIES = 10  # each takes several replays
_TRIED_INPUTS = 12


def diagnose(runtime: Runtime, most: int, progress: OnProgress) -> Diagnosis:
    """Examine the latest `most` turns and imported pairs. Nothing is written."""
    if most < 1:
        raise InputError(f"turns must be 1 or more, not {most}.")
    today = runtime.store.snapshot()
    return today.cached(("diagnosis", most), lambda: _diagnose(runtime, today, most, progress))


def _diagnose(runtime: Runtime, today: Snapshot, most: int, progress: OnProgress) -> Diagnosis:
    turns, imports = latest_turns(runtime, today, most), latest_imports(runtime, today, most)
    numbers = {turn.id: at for at, turn in enumerate(today.turns, 1)}
    notes = []
    if len(turns) < len(numbers):
        notes.append(
            f"Of {len(numbers):,} turns, the latest {len(turns):,} with a trace were read."
        )
    if (imported := len(imported_rows(today))) > most:
        notes.append(f"The store has {imported:,} imported pairs, and the latest were read.")
    problems = _by_cause(_sightings([*imports, *turns], notes, progress))
    problems += store_problems(today, runtime.embedder, progress)
    problems = [_as_shown(today, one) for one in problems]
    problems.sort(key=lambda one: (bool(one.doubt), _ORDER.index(one.kind), -len(one.turns)))
    if tried := tuple(_tried(imports, progress)):
        sending = sum(bool(one.sent) for one in tried)
        notes.append(
            f"Recall was run for {counted(len(tried), 'imported input')}, each on memory as it "
            f"stood then, and would have sent memories for {sending:,}."
        )
    return Diagnosis(
        sentence=_sentence(problems, len(turns), len(imports)),
        problems=tuple(problems),
        turns=tuple(_vitals(one.trace, numbers[one.pair.id]) for one in turns if one.trace),
        imports=len(imports),
        tried=tried,
        notes=tuple(dict.fromkeys(notes)),
    )


def _sightings(
    exchanges: Sequence[Examined], notes: list[str], progress: OnProgress
) -> Iterator[Sighting]:
    """At most one for each exchange, the latest first. A denial explains a correction after it."""
    missed = 0
    for done, one in enumerate(reversed(exchanges)):
        progress(Progress("Reading the exchanges", done, len(exchanges)))
        try:
            if one.asks_memory and one.reader.denies(one.pair.reply):
                found = denial(one, with_remedy=missed < _MOST_REMEDIES)
            else:
                found = stale(one)
            found = found or reaction(one) or waste(one)
        except EmbedderError as error:
            notes.append(f"Some exchanges could not be judged. {error}")
            continue
        if found:
            missed += found.problem.kind == "missed"
            yield found


def _by_cause(sightings: Iterator[Sighting]) -> list[Problem]:
    groups: dict[object, list[Problem]] = {}
    for one in sightings:
        key = (one.problem.kind, one.problem.doubt, one.problem.turn is None, one.cause)
        groups.setdefault(key, []).append(one.problem)
    problems = []
    for latest, *others in groups.values():
        sentence = latest.sentence
        if others:
            sentence += f" The same happened {counted(len(others), 'more time')}."
        turns = tuple(one.turn for one in (*others[::-1], latest) if one.turn)
        problems.append(replace(latest, sentence=sentence, turns=turns))
    return problems


def _as_shown(today: Snapshot, problem: Problem) -> Problem:
    """With its secrets masked, and without a change of settings that is in force already."""
    mask, settings = partial(mask_secrets, known=today.passwords), today.settings
    changes = settings.differences(settings.changed(**problem.changes))
    return replace(problem, sentence=mask(problem.sentence), changes=changes)


def _tried(imports: Sequence[Examined], progress: OnProgress) -> Iterator[TriedInput]:
    """Recall for a sample of the inputs: questions to memory first, and then an even spread."""
    chosen = [one for one in imports if one.asks_memory][-_TRIED_INPUTS // 2 :]
    ids = {one.pair.id for one in chosen}
    others = [one for one in imports[1:] if one.reading.has_subject and one.pair.id not in ids]
    wanted = _TRIED_INPUTS - len(chosen)
    ids |= {one.pair.id for one in others[:: -max(len(others) // wanted, 1)][:wanted]}
    for done, one in enumerate(one for one in imports if one.pair.id in ids):
        progress(Progress("Running recall on imported inputs", done, len(ids)))
        prompt = one.would_send.prompt
        yield TriedInput(pair=one.pair.id, sent=prompt.sent, entries=len(prompt.profile))


def _vitals(trace: Trace, number: int) -> Vitals:
    return Vitals(
        turn=trace.id,
        number=number,
        time=trace.time,
        best_score=max((one.score for one in trace.search.candidates), default=None),
        tokens=trace.prompt.tokens,
        first_word=trace.first_word,
    )


def _sentence(problems: Sequence[Problem], turns: int, imports: int) -> str:
    sizes = {"turn": turns, "imported exchange": imports}
    examined = ", ".join(counted(size, noun) for noun, size in sizes.items() if size)
    found = f"Found {counted(len(problems), 'problem') if problems else 'no problem'}"
    if not examined:
        return f"{found} in the store. It has no exchange to examine yet."
    return f"{found} in {examined} and the store."
