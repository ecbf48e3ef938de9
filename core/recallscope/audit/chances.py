"""What temperature does to a draw, from a stored search alone: no model, embedder or store."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from recallscope.audit.inclusion_probability import among_first
from recallscope.recall import select
from recallscope.recall.draw import (
    is_sent_if_drawn,
    mentions_follow,
    most_associations,
    spends_share,
)
from recallscope.recall.select import Floats, Pool
from recallscope.records.messages import Prompt, Spending
from recallscope.records.recall import Candidate, Search
from recallscope.settings import Settings

DRAWS = 4000  # for a chance that is sampled
_CURVE_DRAWS = 400


@dataclass(frozen=True, slots=True, kw_only=True)
class Chances:
    """The odds of each pooled candidate, best first. Softmax's are exact; blend's are sampled."""

    ids: tuple[str, ...]
    first: tuple[float, ...]  # of being the first draw
    among: tuple[float, ...]  # of being among the N
    sent: tuple[float, ...]  # of reaching the prompt, drawn or in brief; the brief part is sampled
    entropy: float  # of the first draw, in bits
    effective: float  # how many equally likely candidates would have that entropy
    variety: float  # the share of what is sent that differs between two draws


@dataclass(frozen=True)
class Mentions:
    """What decides which draws reach the prompt: by place in the pool, and the room for all."""

    search: Search
    costs: NDArray[np.int64]
    relevant: NDArray[np.bool_]
    room: int
    room_for_drawn: int | None


def pool_of(search: Search, settings: Settings) -> Pool:
    """What a search under `settings` drew from."""
    size = max(settings.pool_size, settings.n)
    return Pool.of(search, standardise=settings.standardise, size=size)


def mentions_of(search: Search, prompt: Prompt) -> Mentions | None:
    """None where every draw reaches the prompt, since there was neither a bar nor a budget."""
    if prompt.spending is None and search.bar is None:
        return None
    spending = prompt.spending or Spending(budget=0, spent=0, room=0, costs={})
    listed = _listed(search)
    costs = np.array([spending.costs.get(one.id, 0) for one in listed], np.int64)
    relevant = np.array([one.relevant for one in listed], np.bool_) & (costs > 0)
    return Mentions(search, costs, relevant, spending.room, spending.room_for_drawn)


def chances(pool: Pool, settings: Settings, mentions: Mentions | None = None) -> Chances:
    """The odds under the method, N and temperature of `settings`."""
    first = select.first_chances(pool, settings.temperature, method=settings.selection)
    sent = sent_chances(pool, settings, mentions, DRAWS)
    possible = first[first > 0]
    entropy = abs(float(possible @ np.log2(possible)))
    return Chances(
        ids=pool.ids,
        first=tuple(first[: len(pool.ids)].tolist()),
        among=tuple(_among(pool, settings, DRAWS).tolist()),
        sent=tuple(sent.tolist()),
        entropy=entropy,
        effective=2**entropy if len(first) else 0.0,
        variety=variety(sent, settings.n if len(pool.scores) > len(pool.ids) else 0),
    )


def sent_chances(
    pool: Pool, settings: Settings, mentions: Mentions | None, times: int = _CURVE_DRAWS
) -> Floats:
    """Each pair's chance of being sent. A softmax draw is exact; budget effects are sampled."""
    if mentions is None:
        return _among(pool, settings, times)
    kept, cut, in_brief = (one.mean(axis=0) for one in _packed(pool, settings, mentions, times))
    if not _is_exact(settings):
        return np.asarray(kept + in_brief)
    drawn = _among(pool, settings, times) * sent_if_drawn(pool, settings, mentions)
    drawn *= 1 - cut / np.maximum(kept + cut, 1e-9)
    return np.asarray(drawn + (1 - drawn) * in_brief / np.maximum(1 - kept, 1e-9))


def variety(sent: Floats, least: int = 0) -> float:
    """The share of one draw's pairs that a second draw lacks. A draw sends `least` or more."""
    count = max(float(sent.sum()), least)
    return max(0.0, 1 - float(sent @ sent) / count) if count else 0.0


def curves(
    pool: Pool, settings: Settings, temperatures: Sequence[float], mentions: Mentions | None = None
) -> Floats:
    """[candidate, temperature]: the chance of being sent."""
    each = [sent_chances(pool, settings.changed(temperature=t), mentions) for t in temperatures]
    return np.array(each).reshape(len(temperatures), len(pool.ids)).T


def chance_of_any(
    pool: Pool, settings: Settings, ids: Collection[str], mentions: Mentions | None = None
) -> float:
    """The chance that at least one of these pairs is among the N, or else among the `mentions`."""
    places = [at for at, item_id in enumerate(pool.ids) if item_id in ids]
    if not places:
        return 0.0
    kept, cut, in_brief = (one[:, places] for one in _packed(pool, settings, mentions, DRAWS))
    due = sent_if_drawn(pool, settings, mentions)
    places = [place for place in places if due[place]]
    if in_brief.any() or cut.any() or not places:
        return float((kept | in_brief).any(axis=1).mean())
    if not _is_exact(settings):
        return float(np.isin(_draws(pool, settings, DRAWS), places).any(axis=1).mean())
    # The first of a group to be drawn behaves as one candidate with the odds of them all.
    logits = select.logits(pool, settings.temperature)
    merged = np.append(np.logaddexp.reduce(logits[places]), np.delete(logits, places))
    return float(among_first(merged, settings.n, len(pool.ids) - len(places) + 1)[0])


def with_listed(pool: Pool, item_id: str, score: float) -> Pool:
    """The pool, with a pair from the unlisted rest of a whole store listed under its id."""
    listed, rest = np.split(pool.scores, [len(pool.ids)])
    if item_id in pool.ids or not len(rest):
        return pool
    rest = np.delete(rest, np.abs(rest - score).argmin())
    return replace(pool, ids=(*pool.ids, item_id), scores=np.concatenate([listed, [score], rest]))


class Redrawn(NamedTuple):
    """Places in the pool, as a turn with one seed would have them."""

    drawn: list[int]  # the N, whether or not they are sent
    sent: list[int]  # the drawn ones that are, and then the brief mentions


def redraw(pool: Pool, settings: Settings, seed: int, mentions: Mentions | None = None) -> Redrawn:
    """One draw."""
    drawn = [int(place) for place in _draws(pool, settings, 1, seed)[0]]
    if mentions is None:
        return Redrawn(drawn, drawn)
    kept, _, in_brief = (one[0] for one in _packed(pool, settings, mentions, 1, seed))
    is_open = mentions.search.bar is None
    sent = [place for place in drawn if (kept[place] if place < len(kept) else is_open)]
    return Redrawn(drawn, [*sent, *np.flatnonzero(in_brief).tolist()])


def percent(chance: float) -> str:
    """A chance as a percentage that is never rounded to 0% or 100%."""
    if 0 < chance < 0.01:
        return "under 1%"
    return "over 99%" if 0.99 < chance < 1 else f"{chance:.0%}"


def _listed(search: Search) -> list[Candidate]:
    return [one for one in search.candidates if one.fate != "near_duplicate"]


def sent_if_drawn(pool: Pool, settings: Settings, mentions: Mentions | None) -> NDArray[np.bool_]:
    """Whether each pooled pair is sent when it is among the N."""
    if mentions is None:
        return np.ones(len(pool.ids), np.bool_)
    search = mentions.search
    due = [is_sent_if_drawn(one, search, settings.temperature) for one in _listed(search)]
    return np.array(due + [search.bar is None] * (len(pool.ids) - len(due)), np.bool_)


class _Packed(NamedTuple):
    """[draw, place]: what the default packer does with a pair."""

    kept: NDArray[np.bool_]  # among the N, and sent
    cut: NDArray[np.bool_]  # among the N, and too long for the room, or an association too many
    in_brief: NDArray[np.bool_]  # follows the N and still fits, or updates one that is sent


def _packed(
    pool: Pool, settings: Settings, mentions: Mentions | None, times: int, seed: int = 0
) -> _Packed:
    size = len(pool.ids)
    if mentions is None or not size:
        return _Packed(*np.zeros((3, 1, size), np.bool_))
    # One more place stands for the unlisted rest of a whole store, which is never mentioned.
    draws, listed = np.minimum(_draws(pool, settings, times, seed), size), _listed(mentions.search)
    unlisted = (0, size + 1 - len(listed))
    costs, relevant = np.pad(mentions.costs, unlisted), np.pad(mentions.relevant, unlisted)
    drawn = np.zeros((len(draws), size + 1), np.bool_)
    np.put_along_axis(drawn, draws, True, axis=1)
    following = relevant & ~drawn & mentions_follow(settings)
    drawn &= np.append(sent_if_drawn(pool, settings, mentions), False)
    kept, spent = drawn.copy(), np.zeros(len(draws), np.int64)
    if mentions.search.bar is not None:
        loose = [at for at, one in enumerate(listed) if one.association]
        kept[:, loose] &= drawn[:, loose].cumsum(axis=1) <= most_associations(settings)
    for place in np.flatnonzero(drawn.any(axis=0)).tolist():
        if mentions.room_for_drawn is not None:
            kept[:, place] &= spent + costs[place] <= mentions.room_for_drawn
        spent += costs[place] * kept[:, place]
    free = [at for at, one in enumerate(listed) if not spends_share(one, mentions.search)]
    spent -= kept[:, free] @ costs[free]
    mentioned = following & (spent[:, None] + (costs * following).cumsum(axis=1) <= mentions.room)
    sent = kept | mentioned
    for place, candidate in enumerate(listed):
        for later in map(pool.ids.index, candidate.rating.updates if candidate.rating else ()):
            mentioned[:, later] |= sent[:, place] & (costs[later] > 0)
    return _Packed(kept[:, :size], (drawn & ~kept)[:, :size], (mentioned & ~kept)[:, :size])


def _is_exact(settings: Settings) -> bool:
    return settings.selection == "softmax" and settings.temperature > 0


def _among(pool: Pool, settings: Settings, times: int) -> Floats:
    if _is_exact(settings):
        return among_first(select.logits(pool, settings.temperature), settings.n, len(pool.ids))
    draws = _draws(pool, settings, times)
    return np.bincount(draws.ravel(), minlength=len(pool.ids))[: len(pool.ids)] / len(draws)


def _draws(pool: Pool, settings: Settings, times: int, seed: int = 0) -> NDArray[np.intp]:
    return select.draw_many(
        pool,
        method=settings.selection,
        n=settings.n,
        temperature=settings.temperature,
        rng=np.random.default_rng(seed),
        times=times if settings.temperature else 1,
    )
