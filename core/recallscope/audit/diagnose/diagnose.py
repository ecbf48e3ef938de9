"""The whole diagnosis: each recent turn, then the store."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import get_args

from recallscope.audit.diagnose.denials import denial, denies
from recallscope.audit.diagnose.problems import Diagnosis, Problem, ProblemKind, Sighting, Vitals
from recallscope.audit.diagnose.reactions import reaction
from recallscope.audit.diagnose.stale import stale
from recallscope.audit.diagnose.store_wide import store_problems
from recallscope.audit.diagnose.waste import waste
from recallscope.errors import InputError
from recallscope.reading.read import reader_of
from recallscope.records.progress import OnProgress, Progress
from recallscope.records.trace import Trace
from recallscope.runtime import Runtime
from recallscope.store.snapshot import Snapshot
from recallscope.text.secrets import mask_secrets

_ORDER = get_args(ProblemKind)
_MOST_REMEDIES = 10  # each takes several replays
_AHEAD = 6  # turns


def diagnose(runtime: Runtime, most: int, progress: OnProgress) -> Diagnosis:
    """Examine the latest `most` turns. No chat model is called and nothing is written."""
    if most < 1:
        raise InputError(f"turns must be 1 or more, not {most}.")
    snapshot = runtime.store.snapshot()
    return snapshot.cached(
        ("diagnosis", most), lambda: _diagnose(runtime, snapshot, most, progress)
    )


def _diagnose(runtime: Runtime, snapshot: Snapshot, most: int, progress: OnProgress) -> Diagnosis:
    numbers = {turn.id: at for at, turn in enumerate(snapshot.turns, 1)}
    kept = runtime.store.traces(ids := list(numbers)[-most:])
    traces = [kept[id] for id in ids if id in kept]
    problems = _by_cause(_sightings(runtime, traces, progress))
    problems += store_problems(snapshot, runtime.embedder, progress)
    # A remedy that is in force already is none.
    problems = [
        replace(
            one, changes=snapshot.settings.differences(snapshot.settings.changed(**one.changes))
        )
        for one in problems
    ]
    mask = partial(mask_secrets, known=snapshot.passwords)
    problems = [
        replace(one, sentence=mask(one.sentence), doubt=mask(one.doubt)) for one in problems
    ]
    problems.sort(key=lambda one: (bool(one.doubt), _ORDER.index(one.kind), -len(one.turns)))
    unread = (
        f"Of {len(numbers):,} turns, the latest {len(traces):,} that have a trace were examined."
    )
    return Diagnosis(
        sentence=_sentence(problems, len(traces)),
        problems=tuple(problems),
        turns=tuple(_vitals(trace, numbers[trace.id]) for trace in traces),
        notes=(unread,) * (len(traces) < len(numbers)),
    )


def _sightings(
    runtime: Runtime, traces: Sequence[Trace], progress: OnProgress
) -> Iterator[Sighting]:
    """At most one for each turn, the latest first: a denial explains the correction after it."""
    denied, reader = 0, reader_of(runtime.store.snapshot(), runtime.embedder)
    for at, trace in reversed(list(enumerate(traces))):
        progress(Progress("Examining turns", len(traces) - 1 - at, len(traces)))
        if denies(reader, trace):
            found = denial(runtime, trace, with_remedy=denied < _MOST_REMEDIES)
            denied += bool(found and found.problem.kind == "missed")
        else:
            found = stale(runtime.store.snapshot(trace.search.position), trace)
        reacted = reaction(reader, trace, traces[at + 1 : at + _AHEAD]) if trace.reply else None
        if found and reacted:  # the user did not take the denial for right
            found = replace(found, problem=replace(found.problem, doubt=""))
        if found := found or reacted or waste(runtime, trace):
            yield found


def _by_cause(sightings: Iterator[Sighting]) -> list[Problem]:
    groups: dict[object, list[Problem]] = {}
    for one in sightings:
        groups.setdefault((one.problem.kind, bool(one.problem.doubt), one.cause), []).append(
            one.problem
        )
    problems = []
    for latest, *others in groups.values():
        more = f" The same happened in {len(others):,} more turn{'s' * (len(others) > 1)}."
        turns = tuple(one.turn for one in (*others[::-1], latest) if one.turn)
        problems.append(
            replace(latest, sentence=latest.sentence + more * bool(others), turns=turns)
        )
    return problems


def _vitals(trace: Trace, number: int) -> Vitals:
    return Vitals(
        turn=trace.id,
        number=number,
        time=trace.time,
        best_score=max((one.score for one in trace.search.candidates), default=None),
        tokens=trace.prompt.tokens,
        first_word=trace.first_word,
    )


def _sentence(problems: Sequence[Problem], turns: int) -> str:
    examined = f"{turns:,} turn{'s' * (turns != 1)}"
    if not problems:
        where = f"{examined}, or in the store" if turns else "the store. It has no chat turn yet"
        return f"No problem was found in {where}."
    sure = [one for one in problems if not one.doubt]
    harmed = len({id for problem in sure for id in problem.turns})
    count = f"{len(sure):,} problem{'s' * (len(sure) != 1)}"
    told = (
        f"{count}, in {harmed:,} of {examined}." if harmed else f"{count}, with the store itself."
    )
    if not (doubtful := len(problems) - len(sure)):
        return told
    told = told if sure else f"No clear problem was found in {examined}."
    return f"{told} {doubtful:,} denial{'s' * (doubtful > 1)} may or may not have been right."
