"""The smallest change of settings that brings a memory into the prompt, checked by replay.

A change's size is the number of doublings or halvings in it, a switch counts as one, and each
further setting adds one.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from math import inf, log2
from typing import Any

from recallscope.audit.chances import percent
from recallscope.audit.place import chance_in, rank_of
from recallscope.audit.scene import Outcome, Scene
from recallscope.errors import InputError
from recallscope.recall.score import PARTS
from recallscope.records.memory import Item, Pair
from recallscope.records.messages import Prompt
from recallscope.settings import Settings

Changes = dict[str, Any]
IsCut = Callable[[Prompt], bool]  # whether the budget kept what is wanted out of a prompt
_RELIABLE = 0.5  # a change that works only by the luck of one seed is no remedy
_FACTORS = (1.5, 1 / 1.5, 2, 0.5, 4, 0)
_MOST_N = 50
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
            f"Change {describe_changes(self.changes, self.was)}: a replay then recalls it, and its "
            f"chance with any seed is {percent(self.chance)}."
        )


def describe_changes(changes: Mapping[str, Any], was: Mapping[str, Any]) -> str:
    """Such as `n from 4 to 6 and route from summaries to pairs`."""
    return " and ".join(f"{k} from {shown(was[k])} to {shown(v)}" for k, v in changes.items())


def shown(value: object) -> str:
    """A setting's value, short."""
    return f"{value:g}" if isinstance(value, float) else f"{value!s:.40}"


def find_remedy(scene: Scene, outcome: Outcome, item: Item, is_cut: IsCut) -> Remedy | None:
    """Try changes in order of size. None if none of them works."""
    base = outcome.settings
    best, least = None, inf
    for scoring in sorted(_scorings(scene, base), key=lambda changes: _size(base, changes)):
        if _size(base, scoring) >= least:
            break
        draws = [{**scoring, **draw} for draw in _draws(scene, base, scoring, item)]
        for changes in sorted(draws, key=lambda changes: _size(base, changes)):
            if _size(base, changes) >= least:
                break
            remedy = _try(scene, outcome, changes, item, is_cut)
            if remedy and (size := _size(base, remedy.changes)) < least:
                best, least = remedy, size
    return best


def _try(
    scene: Scene, outcome: Outcome, changes: Changes, item: Item, is_cut: IsCut
) -> Remedy | None:
    """Replay with `changes`, and with more room as well if the memory is drawn but cut."""
    base = outcome.settings
    for room in ({}, *_rooms(base)):
        tried = base.differences(base.changed(**changes, **room))
        after = scene.run(base.changed(**tried), outcome.search.seed)
        if is_cut(after.prompt):
            continue
        if item.id not in after.prompt.recalled or not tried:
            return None
        chance = chance_in(scene, after, item)
        if chance < _RELIABLE and not room:
            return None
        sent = (*after.prompt.recalled, *after.prompt.history)
        return Remedy(
            changes=tried,
            was={name: getattr(base, name) for name in tried},
            chance=chance,
            displaces=tuple(one for one in outcome.prompt.recalled if one not in sent),
        )
    return None


def _scorings(scene: Scene, base: Settings) -> Iterator[Changes]:
    """Changes that move scores or the route, one setting at a time, and no change at all."""
    yield {}
    names = [part.setting for part in PARTS.values() if part.setting and base.scorer == "hybrid"]
    kinds = dict.fromkeys(query.kind for query in scene.queries)
    names += [name for kind in kinds for name in _QUERY_WEIGHTS.get(kind, ())]
    steps: list[Changes] = [{"scorer": "hybrid"}, {"norms": "exchange"}, {"skip_duplicates": False}]
    for name in names:
        start = getattr(base, name)
        values = [round(start * factor, 2) for factor in _FACTORS]
        steps += [{name: value} for value in (values if start else [getattr(Settings(), name)])]
    if base.route != "pairs":
        steps += [{"route_width": base.route_width + 1}, {"route": "pairs"}]
    yield from (step for step in steps if _is_a_change(base, step))


def _draws(scene: Scene, base: Settings, scoring: Changes, item: Item) -> list[Changes]:
    """Values of N and temperature that could reach the memory at the rank it then has."""
    if not isinstance(item, Pair):
        return [{}]
    rank = rank_of(scene, base.changed(**scoring), item)
    if rank is None or rank > _MOST_N:
        return []
    sizes = {base.n, *(n for n in range(rank - 1, rank + 3) if base.n < n <= _MOST_N)}
    if rank <= base.n < _MOST_N:
        sizes.add(base.n + 1)
    temperatures = {base.temperature, float(f"{base.temperature / 2:.2g}"), 0.0}
    return [
        {"n": n, "temperature": temperature}
        for n in sorted(sizes)
        for temperature in sorted(temperatures)
        if n >= rank - 1
    ]


def _rooms(base: Settings) -> list[Changes]:
    steps: list[Changes] = [
        {"context_tokens": round(base.context_tokens * factor / 128) * 128}
        for factor in (1.25, 1.5, 2, 4, 8, 16)
    ]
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
