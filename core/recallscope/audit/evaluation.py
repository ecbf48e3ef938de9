"""Running checks under one setting or many, and choosing among the results."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache
from itertools import product
from math import log2, prod
from statistics import fmean
from typing import Any

import numpy as np

from recallscope.audit.chances import chance_of_any, mentions_of, pool_of, sent_chances, variety
from recallscope.audit.checks import Goal, goal_of
from recallscope.audit.facts import Fact
from recallscope.audit.remedy import Changes, describe_changes, scaled, shown, weights_in_use
from recallscope.audit.replayer import DRAW_SETTINGS, Outcome, Replayer, typed_replayer
from recallscope.audit.verdicts import is_cut, is_unsent
from recallscope.audit.warmth import Warmth, warmth
from recallscope.errors import InputError
from recallscope.models.embedder import Embedder
from recallscope.records.progress import OnProgress, Progress, ignore_progress
from recallscope.records.recall import Check
from recallscope.settings import Settings
from recallscope.settings.recall import RecallSettings
from recallscope.store.snapshot import Snapshot
from recallscope.text.plural import counted

Sweep = bool | Mapping[str, Sequence[Any]]
MAX_TRIALS = 500
_TEMPERATURES = (0.0, 0.1, 0.3, 0.6, 1.0)
_MORE_TEMPERATURES = (0.4, 0.5, 0.8, 2.0)  # at the current N alone
_LENIENCIES = (-2.0, 2.0, 4.0)
_SIZES = (3, 4, 5, 8)
_RESTORED = RecallSettings.model_fields.keys() - {"day_first", "expansion_prompt", "reranker"}
_FEW_CHECKS = 20
_MOST_CHECKED, _NOISE = 40, 0.005  # checks that a remedy is tried on; a negligible loss
_ENOUGH_TO_SPLIT = 9
_HOLD_OUT = 3  # every third check is held out to validate a recommendation
_VALIDATED = 3  # trials that are validated; with more, one would pass by luck
# In shares of recall: what a recommendation must gain, and what it pays for its costs.
_LEAST_GAIN = 0.02
_PER_DOUBLING_OF_TOKENS = 0.1
_FREE_TOKENS = 100  # added to both sizes, so that growth of a tiny prompt costs little
_PER_CHANGE = 0.01


@dataclass(frozen=True, slots=True, kw_only=True)
class Trial:
    """The checks under one set of `changes`. The figures are means over the checks."""

    changes: dict[str, Any]
    recall: float  # the chance that what a check expects is sent, over all seeds
    variety: float  # the share of what is sent that differs between two draws
    tokens: float  # of recalled text in the prompt
    chances: tuple[float, ...]  # of each check

    @property
    def label(self) -> str:
        """The changes, short."""
        return ", ".join(f"{k}={shown(v)}" for k, v in self.changes.items()) or "as they are"


@dataclass(frozen=True, slots=True, kw_only=True)
class Evaluation:
    """The checks under `settings`, and under each change that a sweep tried."""

    checks: tuple[Check, ...]
    problems: tuple[str, ...]  # for each check, why no setting could meet it; mostly empty
    settings: Settings
    current: Trial
    trials: tuple[Trial, ...]
    recommended: Trial | None
    warmth: tuple[Warmth, ...] = ()  # for each temperature that was tried

    @property
    def recall(self) -> float:
        """The mean chance, under `settings`, that a check's memory is recalled."""
        return self.current.recall

    @property
    def by_temperature(self) -> dict[float, Trial]:
        """The trials that change nothing but the temperature, coldest first."""
        trials = (t for t in (self.current, *self.trials) if t.changes.keys() <= {"temperature"})
        found = {t.changes.get("temperature", self.settings.temperature): t for t in trials}
        return dict(sorted(found.items()))

    @property
    def sentence(self) -> str:
        """The finding, in words."""
        count, met = len(self.checks), sum(chance >= 0.5 for chance in self.current.chances)
        return (
            f"Recall is {self.recall:.0%}: {met:,} of {counted(count, 'check')} "
            f"{'is' if met == 1 else 'are'} met more often than not."
        )

    @property
    def advice(self) -> str:
        """The recommendation, in words; empty without a sweep."""
        if not (best := self.recommended):
            tried = f"None of the {len(self.trials):,} other settings is clearly better."
            return f"{tried} Keep these." if self.trials else ""
        advice = (
            f"Change {describe_changes(best.changes, dict(self.settings))}: recall goes from "
            f"{self.recall:.0%} to {best.recall:.0%}, and recalled tokens from "
            f"{self.current.tokens:,.0f} to {best.tokens:,.0f}."
        )
        if len(self.checks) >= _ENOUGH_TO_SPLIT:
            advice += " It also gains on the third of the checks that it was not chosen on."
        if len(self.checks) < _FEW_CHECKS:
            advice += f" With fewer than {_FEW_CHECKS} checks, that may not hold for others."
        return advice


def evaluate(
    snapshot: Snapshot,
    embedder: Embedder,
    settings: Settings,
    checks: Sequence[Check],
    *,
    now: datetime,
    sweep: Sweep,
    progress: OnProgress = ignore_progress,
    so_far: Callable[[Evaluation], None] | None = None,
) -> Evaluation:
    """`sweep` is True for the usual one, or the values to try in every combination.

    `so_far` is given the result over the first checks, each time that one more has been run.
    """
    if not checks:
        raise InputError("There is no check to run; save one, or name a file of checks.")
    goals: list[Goal] = []

    def run(stage: str, plan: Sequence[Changes]) -> Iterator[list[Trial]]:
        """After each check, every trial over the checks so far."""
        variants, rows = _distinct(settings, plan), []
        changes = [settings.differences(variant) for variant in variants]
        for done, check in enumerate(checks):
            progress(Progress(stage, done, len(checks)))
            if done == len(goals):
                goals.append(goal_of(snapshot, embedder, check))
            own = (check.asked_in,) if check.asked_in in snapshot else ()
            replayer = typed_replayer(
                snapshot, embedder, settings, check.question, now=now, seed=done, unsearched=own
            )
            rows.append(_measures(replayer, check, goals[done], variants))
            if so_far or len(rows) == len(checks):
                yield list(map(_trial, changes, zip(*rows, strict=True)))

    def result(current: Trial, *trials: Trial) -> Evaluation:
        return Evaluation(
            checks=tuple(checks[: len(goals)]),
            problems=tuple(goal.problem for goal in goals),
            settings=settings,
            current=current,
            trials=trials,
            recommended=recommend(current, trials),
        )

    plan = _default_sweep(settings) if sweep is True else _grid(sweep or {})
    for trials in run("Running the checks", [{}, *plan]):
        found = result(*trials)
        if so_far:
            so_far(found)
    scorings = [one for one in found.trials if one.changes.keys().isdisjoint(("n", "temperature"))]
    if sweep is True and (leader := recommend(found.current, scorings)):
        *_, more = run("Refining the best", [{**leader.changes, **draw} for draw in _draws()])
        known = [trial.changes for trial in trials]
        found = result(*trials, *(trial for trial in more if trial.changes not in known))
    if len(found.by_temperature) < 2:
        return found
    return replace(found, warmth=warmth(snapshot, embedder, settings, found.by_temperature, now))


def harmed_checks(snapshot: Snapshot, embedder: Embedder, changes: Changes, now: datetime) -> int:
    """How many saved checks do worse under `changes`; 0 if the others gain as much."""
    if not (checks := list(snapshot.notes(Check).values())[-_MOST_CHECKED:]):
        return 0
    before, after = (
        evaluate(snapshot, embedder, settings, checks, now=now, sweep=False).current
        for settings in (snapshot.settings, snapshot.settings.changed(**changes))
    )
    if after.recall >= before.recall - _NOISE:
        return 0
    return sum(new < old for old, new in zip(before.chances, after.chances, strict=True))


def recommend(current: Trial, trials: Sequence[Trial]) -> Trial | None:
    """The trial that gains most on two thirds of the checks, if it also gains on the others."""
    every = range(len(current.chances))
    held_out = every[_HOLD_OUT - 1 :: _HOLD_OUT] if len(every) >= _ENOUGH_TO_SPLIT else every
    chosen_on = [at for at in every if at not in held_out] or every
    usual = Settings()

    def won(trial: Trial, checks: Sequence[int]) -> float:
        return fmean(trial.chances[at] - current.chances[at] for at in checks)

    def gain(trial: Trial) -> float:
        # The defaults were chosen on far more questions than these, so going back to one is free.
        novel = [name for name, new in trial.changes.items() if getattr(usual, name, None) != new]
        if not novel:
            return won(trial, chosen_on)
        doublings = max(log2((trial.tokens + _FREE_TOKENS) / (current.tokens + _FREE_TOKENS)), 0)
        cost = _PER_DOUBLING_OF_TOKENS * doublings + _PER_CHANGE * len(novel)
        return won(trial, chosen_on) - cost

    def merit(one: Trial) -> tuple[float, ...]:
        return round(gain(one), 2), -len(one.changes), -round(log2(one.tokens + 1)), one.variety

    ranked = sorted(trials, key=merit, reverse=True)
    good = (one for one in ranked[:_VALIDATED] if gain(one) >= _LEAST_GAIN)
    return next((one for one in good if won(one, held_out) >= _LEAST_GAIN), None)


def _measures(
    replayer: Replayer, check: Check, goal: Goal, variants: Sequence[Settings]
) -> list[tuple[float, float, float]]:
    """One check's recall, variety and tokens under each variant of the settings."""
    fact = Fact(check.fact, replayer.embedder, check.question) if check.fact else None
    # Temperature changes the odds, which are worked out, so one prompt serves all its values.
    drawn, temperature = cache(replayer.run), replayer.settings.temperature
    return [
        _measure(replayer, drawn(one.changed(temperature=temperature)), one, goal, fact)
        for one in variants
    ]


def _measure(
    replayer: Replayer, outcome: Outcome, settings: Settings, goal: Goal, fact: Fact | None
) -> tuple[float, float, float]:
    pool, prompt = pool_of(outcome.search, settings), outcome.prompt
    mentions = mentions_of(outcome.search, prompt)
    summaries = {outcome.search.summary, *outcome.search.overview}
    met = []
    for group in goal.groups:
        # A pair is not enough: the words that were sent of it must have the fact.
        wanted = fact if group is goal.groups[-1] else None
        sendable = {
            id for id in group if not is_cut(replayer, replayer.snapshot.get(id), wanted, prompt)
        }
        stated = any(
            entry.source in group
            and not (wanted and is_unsent(replayer, entry.source, wanted, prompt))
            for entry in prompt.profile
        )
        if stated or summaries.intersection(sendable, prompt.recalled):
            met.append(1.0)
        else:
            met.append(chance_of_any(pool, settings, sendable, mentions))
    sent, tokens = sent_chances(pool, settings, mentions), float(prompt.tokens.get("recalled", 0))
    if mentions and settings.temperature != outcome.settings.temperature:
        more = (sent - np.isin(pool.ids, prompt.sent)) @ mentions.costs
        tokens = max(tokens + float(more), 0)
    return fmean(met), variety(sent), tokens


def _trial(changes: Changes, measures: Sequence[tuple[float, float, float]]) -> Trial:
    met, varieties, tokens = zip(*measures, strict=True)
    return Trial(
        changes=changes,
        recall=fmean(met),
        variety=fmean(varieties),
        tokens=fmean(tokens),
        chances=met,
    )


def _distinct(settings: Settings, plan: Sequence[Changes]) -> list[Settings]:
    return list(dict.fromkeys(settings.changed(**changes) for changes in plan))


def _draws() -> list[Changes]:
    return _grid({"n": _SIZES, "temperature": _TEMPERATURES})


def _default_sweep(settings: Settings) -> list[Changes]:
    """The defaults; N by temperature; each route; the budget and the weights halved and doubled."""
    restored = settings.differences(settings.with_preset(Settings().preset))
    restored = {k: v for k, v in restored.items() if k in _RESTORED or k.endswith("_weight")}
    restored.pop("expansion_weight", None)  # a check asks no model
    plan = [restored, *({name: value} for name, value in restored.items()), *_draws()]
    plan += _grid({"temperature": (*_TEMPERATURES, *_MORE_TEMPERATURES)})
    plan += _grid({"route": ("pairs", "summaries", "megasummaries")})
    if settings.scorer != "hybrid":
        return [*plan, {"scorer": "hybrid", "standardise": True}]
    budgets = [*scaled(settings, "recall_tokens", (0.5, 2)), *_grid({"leniency": _LENIENCIES})]
    return [*plan, *budgets] + [
        step for name in weights_in_use(settings) for step in scaled(settings, name, (0.5, 2))
    ]


def _grid(values: Mapping[str, Sequence[Any]]) -> list[Changes]:
    for name, options in values.items():
        if isinstance(options, str) or not isinstance(options, Sequence) or not options:
            raise InputError(f"To sweep {name}, give a list of its values.")
    if (count := prod(map(len, values.values()))) > MAX_TRIALS:
        raise InputError(f"A sweep may try {MAX_TRIALS} settings, and this one has {count:,}.")
    # The draw's settings vary fastest, so that each scoring is done once.
    names = sorted(values, key=lambda name: name in DRAW_SETTINGS)
    return [dict(zip(names, one, strict=True)) for one in product(*map(values.__getitem__, names))]
