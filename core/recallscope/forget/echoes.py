"""Later replies that repeated what only the forgotten pairs could have told them.

An echo needs evidence: a rare name, number or run of words of the user's; or, where the pair was in
the reply's prompt, rare words of any kind.
"""

from collections import Counter
from collections.abc import Collection, Sequence

from recallscope.forget.marks import Marks, held, holders
from recallscope.records.memory import Pair
from recallscope.store.snapshot import Snapshot

_RARE_SHARE, _RARE_LEAST = 0.01, 3  # of the other pairs may have a rare mark
_HISTORY_TURNS = 3
_MOST_FOR_RUNS = 20  # forgotten texts; among more, chance alone repeats some run of words


def find_echoes(
    snapshot: Snapshot, pairs: Sequence[Pair], doomed: Collection[str], text: str
) -> list[Pair]:
    """The echoes among `pairs`, which are in order of arrival. `text` narrows what is repeated."""
    first = next((at for at, pair in enumerate(pairs) if pair.id in doomed), None)
    later = [] if first is None else [pair for pair in pairs[first:] if pair.id not in doomed]
    if not later:
        return []
    told = [text] if text else [pair.input or pair.reply for pair in pairs if pair.id in doomed]
    marks = Marks.of(told, runs=len(told) <= _MOST_FOR_RUNS)
    most = max(int(_RARE_SHARE * len(pairs)), _RARE_LEAST)
    informed = _informed(snapshot, pairs, doomed)
    prompted = [pair for pair in later if pair.id in informed]
    shared = [
        held(marks.strong | marks.weak, p.reply) - held(marks.weak | marks.strong, p.input)
        for p in prompted
    ]

    # A mark that the user typed elsewhere, or that came earlier, may have come from there.
    others = [pair.input for pair in later] + [pair.text for pair in pairs[:first]]
    elsewhere = holders(marks.strong.union(*shared), others, most)
    unprompted = [pair for pair in later if pair.id not in informed]
    rare = holders(set(elsewhere), [pair.reply for pair in unprompted], most)
    found = {
        unprompted[at].id
        for mark in rare.keys() & marks.strong
        for at in rare[mark]
        if not elsewhere[mark]
    }
    for pair, own in zip(prompted, shared, strict=True):
        telling = [mark for mark in own if mark in rare]
        only_there = (m for m in telling if not elsewhere[m] and (m in marks.strong or not rare[m]))
        # One plain word in a long reply is chance.
        if len(telling) > 1 + len(pair.reply) // 1000 or any(
            m in marks.strong or len(pair.reply) < 600 for m in only_there
        ):
            found.add(pair.id)
    return [pair for pair in later if pair.id in found]


def _informed(snapshot: Snapshot, pairs: Sequence[Pair], doomed: Collection[str]) -> set[str]:
    """Ids of the turns that had one of the pairs in their prompt, recalled or as history."""
    above = {summary.id for one in doomed for summary in snapshot.parents(one)}
    sought, turns = {*doomed, *above}, snapshot.every_turn
    found = {
        t.id
        for t in turns
        if not sought.isdisjoint((*t.recalled, *t.mentioned, *map(snapshot.source_of, t.profile)))
    }
    chatted, left = {turn.id for turn in turns}, Counter[str]()
    for pair in pairs:
        if pair.id in doomed:
            left[pair.conversation] = _HISTORY_TURNS
        elif left[pair.conversation]:
            left[pair.conversation] -= 1
            found |= {pair.id} & chatted
    return found
