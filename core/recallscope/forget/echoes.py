"""Later replies that repeated what only the forgotten pairs could have told them.

An echo is sure if it has a rare name, number or run of words that only those pairs had. It is
likely if it has rare words of any kind, and one of the pairs was in its prompt.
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
    snapshot: Snapshot, pairs: Sequence[Pair], erased: Collection[str], told: Sequence[str]
) -> dict[str, tuple[str, ...]]:
    """By id, the replies that repeat `told`, with the marks that are sure; a likely one has none.

    `pairs` are in order of arrival.
    """
    first = next((at for at, pair in enumerate(pairs) if pair.id in erased), None)
    later = [] if first is None else [pair for pair in pairs[first:] if pair.id not in erased]
    if not later:
        return {}
    marks = Marks.of(told, runs=len(told) <= _MOST_FOR_RUNS)
    most = max(int(_RARE_SHARE * len(pairs)), _RARE_LEAST)
    informed = _informed(snapshot, pairs, erased)
    # With the pair in its prompt, `Dr Okafor` repeats `Amara Okafor`.
    parts = {word for mark in marks.strong if mark.istitle() for word in mark.split()}
    every = marks.strong | marks.weak | parts
    shared = {p.id: held(every, p.reply) - held(every, p.input) for p in later if p.id in informed}

    # A mark that the user typed elsewhere, or that came earlier, may have come from there.
    others = [pair.input for pair in later] + [pair.text for pair in pairs[:first]]
    elsewhere = holders(marks.strong.union(*shared.values()), others, most)
    # One that many replies have, with no way to know of the pairs, is common knowledge.
    near = {pair.conversation for pair in pairs if pair.id in erased}
    strangers = [p.reply for p in later if p.id not in informed and p.conversation not in near]
    rare = holders(set(elsewhere), strangers, most)
    unique = {mark for mark in rare if not elsewhere[mark]}

    sure: dict[str, set[str]] = {i: own & unique & parts for i, own in shared.items()}
    replies = [pair.reply for pair in later]
    for mark, places in holders(unique & marks.strong, replies, len(replies)).items():
        for at in places:
            sure.setdefault(later[at].id, set()).add(mark)
    found = {}
    for pair in later:
        telling = shared.get(pair.id, set()) & rare.keys()
        # One plain word in a long reply is chance.
        is_likely = len(telling) > 1 + len(pair.reply) // 1000 or (
            len(pair.reply) < 600 and any(not rare[mark] for mark in telling & unique)
        )
        if sure.get(pair.id) or is_likely:
            found[pair.id] = tuple(sorted(sure.get(pair.id, ())))
    return found


def _informed(snapshot: Snapshot, pairs: Sequence[Pair], erased: Collection[str]) -> set[str]:
    """Ids of the turns that had one of the pairs in their prompt, recalled or as history."""
    above = {summary.id for one in erased for summary in snapshot.parents(one)}
    sought, turns = {*erased, *above}, snapshot.every_turn
    found = {
        t.id
        for t in turns
        if not sought.isdisjoint((*t.recalled, *t.mentioned, *map(snapshot.source_of, t.profile)))
    }
    chatted, left = {turn.id for turn in turns}, Counter[str]()
    for pair in pairs:
        if pair.id in erased:
            left[pair.conversation] = _HISTORY_TURNS
        elif left[pair.conversation]:
            left[pair.conversation] -= 1
            found |= {pair.id} & chatted
    return found
