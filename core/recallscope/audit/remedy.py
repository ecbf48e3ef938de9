"""The smallest change of settings that brings a memory into the prompt, checked by replay.

A change's size is the number of doublings or halvings in it, a switch counts as one, and each
further setting adds one.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from math import ceil, inf, log2
from typing import Any

from recallscope.audit.chances import percent
from recallscope.audit.rank import MOST_N, chance_in, rank_of
from recallscope.audit.replayer import Outcome, Replayer
from recallscope.errors import InputError
from recallscope.recall.draw import mentions_follow
from recallscope.records.memory import Item, Pair
from recallscope.records.messages import Prompt
from recallscope.settings import Settings
from recallscope.settings.strategies import scorer_of

Changes = dict[str, Any]
IsCut = Callable[[Prompt], bool]  # whether the budget kept what is wanted out of a prompt
_RELIABLE = 0.5  # a change that works only by the luck of one seed is no remedy
_FACTORS = (1.5, 1 / 1.5, 2, 0.5, 4, 0)
# Recall rests on these, so to switch one off for one memory would cost many others.
_NEVER_OFF = ({"meaning_weight": 0}, {"keyword_weight": 0})
_MOST_REPLAYS = 12  # each builds a prompt; they are tried in order of size
_MOST_LENIENCY = 6  # more would let nearly anything in
_MOST_ADVISED_N = 8  # or twice the present one; more would fill every prompt for one memory
_LARGE_SHARE = 0.6
_QUERY_WEIGHTS = {
    "expansion": ("expansion_weight",),
    "last_pair": ("new_topic_weight", "last_pair_weight"),
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Remedy:
    """Changes under which the same seed recalls the memory, and its `chance` with any seed."""

    changes: dict[str, Any]
    was: dict[str, Any]
    chance: float
    displaces: tuple[str, ...]  # ids of memories that are then no longer recalled

    @property
    def sentence(self) -> str:
        """The remedy, in words."""
        return (
            f"Change {describe_changes(self.changes, self.was)}: a replay then brings it in, "
            f"and its chance with any seed is {percent(self.chance)}."
        )


def describe_changes(changes: Mapping[str, Any], was: Mapping[str, Any]) -> str:
    """Such as `n from 4 to 6 and route from summaries to pairs`."""
    each = [f"{k} from {shown(was[k])} to {shown(v)}" for k, v in changes.items()]
    return " and ".join(filter(None, [", ".join(each[:-1]), *each[-1:]]))


def shown(value: object) -> str:
    """A setting's value, short."""
    if isinstance(value, bool):
        return "on" if value else "off"
    return f"{value:g}" if isinstance(value, float) else f"{value!s:.40}"


def find_remedy(replayer: Replayer, outcome: Outcome, item: Item, is_cut: IsCut) -> Remedy | None:
    """Try changes in order of size. None if none of them works."""
    base = replayer.runnable(outcome)
    if is_cut(outcome.prompt):
        whole = [{"packer": "whole"} | room for room in [{}, *_larger_budgets(base, outcome)]]
        return _try(replayer, outcome, [*_larger_budgets(base, outcome), *whole], item, is_cut)
    best, least, replays = None, inf, 0
    for scoring in sorted(_scorings(replayer, base), key=lambda changes: _size(base, changes)):
        if _size(base, scoring) >= least:
            break
        scoring = scoring | _past_the_judge(replayer, base.changed(**scoring), item)
        draws = [{**scoring, **draw} for draw in _draws(replayer, outcome, scoring, item)]
        for changes in sorted(draws, key=lambda changes: _size(base, changes)):
            if _size(base, changes) >= least:
                break
            replays += 1
            if replays > (_MOST_REPLAYS if best else 2 * _MOST_REPLAYS):
                break
            # A larger N may draw the memory only for the budget to cut it.
            roomier = (
                [changes | room for room in _larger_budgets(base, outcome)] if not scoring else []
            )
            remedy = _try(replayer, outcome, [changes, *roomier], item, is_cut)
            if remedy and remedy.chance >= _RELIABLE and _size(base, remedy.changes) < least:
                best, least = remedy, _size(base, remedy.changes)
    return best


def _past_the_judge(replayer: Replayer, settings: Settings, item: Item) -> Changes:
    """What gets a memory past the judge: nothing, a slightly lower bar, or no bar."""
    judged, row = replayer.judged(settings), replayer.snapshot.pairs.row(item.id)
    rating = None if row is None else judged.ratings.get(row)
    if judged.bar is None or (rating and rating.ground) or item.id == judged.summary:
        return {}
    lacking = ceil(judged.bar - rating.relevance + 0.01) if rating else inf
    lower = {"leniency": settings.leniency + lacking}
    is_enough = lacking <= _MOST_LENIENCY and _is_a_change(settings, lower)
    return lower if is_enough else {"skip_unneeded": False}


def weights_in_use(settings: Settings) -> list[str]:
    """The settings that weigh a part of the score under `settings`."""
    return scorer_of(settings).weights()


def scaled(settings: Settings, name: str, factors: Sequence[float]) -> list[Changes]:
    """A weight times each factor, within its range; for a weight of 0, its default."""
    start = getattr(settings, name)
    digits = 2 if isinstance(start, float) else None
    multiples = [round(start * factor, digits) for factor in factors]
    values = multiples if start else [getattr(Settings(), name)]
    return [{name: value} for value in values if _is_a_change(settings, {name: value})]


def _try(
    replayer: Replayer, outcome: Outcome, attempts: Sequence[Changes], item: Item, is_cut: IsCut
) -> Remedy | None:
    """Replay with each of `attempts` until the budget no longer cuts the memory."""
    base = replayer.runnable(outcome)
    for changes in attempts:
        tried = base.differences(base.changed(**changes))
        after = replayer.run(base.changed(**tried), outcome.search.seed)
        if is_cut(after.prompt):
            continue
        sent = (*after.prompt.sent, *after.prompt.history)
        if item.id not in sent or not tried:
            return None
        return Remedy(
            changes=tried,
            was={name: getattr(base, name) for name in tried},
            chance=1.0 if item.id in after.prompt.history else chance_in(replayer, after, item),
            displaces=tuple(one for one in outcome.prompt.sent if one not in sent),
        )
    return None


def _scorings(replayer: Replayer, base: Settings) -> list[Changes]:
    """No change at all, and those that move scores or the route, one setting at a time."""
    switches: list[Changes] = [
        {"scorer": "hybrid"},
        {"skip_duplicates": False},
        {"norms": "exchange"},
    ]
    if base.route != "pairs":
        switches += [{"route_width": base.route_width + 1}, {"route": "pairs"}]
    kinds = dict.fromkeys(query.kind for query in replayer.queries)
    names = weights_in_use(base) + [name for kind in kinds for name in _QUERY_WEIGHTS.get(kind, ())]
    weights = [step for name in names for step in scaled(base, name, _FACTORS)]
    weights = [step for step in weights if step not in _NEVER_OFF]
    return [{}, *(step for step in switches if _is_a_change(base, step)), *weights]


def _draws(replayer: Replayer, outcome: Outcome, scoring: Changes, item: Item) -> list[Changes]:
    """Values of N, temperature and budget that could reach the memory at the rank it then has."""
    base = replayer.runnable(outcome)
    if not isinstance(item, Pair):
        return [{}]
    rank = rank_of(replayer, base.changed(**scoring), item)
    if rank is None or rank > MOST_N:
        return []
    most = min(max(2 * base.n, _MOST_ADVISED_N), MOST_N)
    sizes = {base.n, *(n for n in range(rank - 1, rank + 3) if base.n < n <= most)}
    if rank <= base.n < most:
        sizes.add(base.n + 1)
    temperatures = {base.temperature, float(f"{base.temperature / 2:.2g}"), 0.0}
    in_brief: list[Changes] = []
    if base.n < rank and mentions_follow(base.changed(**scoring)):
        # A prompt that had no budget is no guide to how far one reaches.
        reach = len(outcome.prompt.sent) if outcome.prompt.spending else MOST_N
        factors = [factor for factor in (1, 1.5, 2) if rank <= reach * factor + 1][:2]
        in_brief = [{"recall_tokens": round(base.recall_tokens * factor)} for factor in factors]
        if outcome.prompt.history and base.recall_share < _LARGE_SHARE:  # it may take the room
            in_brief += [step | {"recall_share": _LARGE_SHARE} for step in in_brief]
    return [step for step in in_brief if scoring or _is_a_change(base, step)] + [
        {"n": n, "temperature": temperature}
        for n in sorted(sizes)
        for temperature in sorted(temperatures)
        if n >= rank - 1
    ]


def _larger_budgets(base: Settings, outcome: Outcome) -> list[Changes]:
    steps: list[Changes] = [
        {"context_tokens": round(base.context_tokens * factor / 128) * 128}
        for factor in (1.25, 1.5, 2, 4, 8, 16)
    ]
    if outcome.prompt.spending:
        for tokens in (base.recall_tokens * factor for factor in (2, 4, 8)):
            both = {"recall_tokens": tokens, "context_tokens": base.context_tokens + 2 * tokens}
            steps += [{"recall_tokens": tokens}, both]
    steps += [{"reply_tokens": base.reply_tokens // 2}]
    steps += [{"recall_share": share} for share in (0.5, 0.75) if share > base.recall_share]
    valid = [step for step in steps if _is_a_change(base, step)]
    return sorted(valid, key=lambda step: _size(base, step))


def _is_a_change(base: Settings, changes: Changes) -> bool:
    with suppress(InputError):  # past the end of its range
        return base.changed(**changes) != base
    return False


def _size(base: Settings, changes: Changes) -> float:
    sizes = [_step(getattr(base, name), value) for name, value in changes.items()]
    sizes = [size for size in sizes if size]
    return sum(sizes) + max(len(sizes) - 1, 0)


def _step(old: Any, new: Any) -> float:
    if old == new:
        return 0.0
    if isinstance(old, str | bool):
        return 1.0
    return abs(log2(new / old)) if old and new else 1.5
