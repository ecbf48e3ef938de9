"""Finding echoes: later replies that repeat what they could only have got from forgotten pairs.

An echo is sure if it has a rare name, number or phrase that only those pairs had. It is likely if
it shares rare words of any kind with them, and one of them was in its prompt.
"""

from collections import Counter
from collections.abc import Collection, Sequence

from recallscope.forget.clues import Clues, clues_in, find_rare_clues
from recallscope.records.memory import Pair
from recallscope.store.snapshot import Snapshot

_RARE_SHARE, _RARE_LEAST = 0.01, 3  # a clue is rare if at most so many other pairs have it
_HISTORY_TURNS = 3
_MOST_TEXTS_FOR_PHRASES = 20  # with more erased texts, some phrase recurs by chance


def find_echoes(
    snapshot: Snapshot, pairs: Sequence[Pair], erased: Collection[str], erased_texts: Sequence[str]
) -> dict[str, tuple[str, ...]]:
    """For each reply that repeats `erased_texts`, by id, its sure clues; none if only likely.

    `pairs` are in order of arrival.
    """
    first = next((at for at, pair in enumerate(pairs) if pair.id in erased), None)
    later = [] if first is None else [pair for pair in pairs[first:] if pair.id not in erased]
    if not later:
        return {}
    clues = Clues.of(erased_texts, runs=len(erased_texts) <= _MOST_TEXTS_FOR_PHRASES)
    most = max(int(_RARE_SHARE * len(pairs)), _RARE_LEAST)
    saw_pairs = _turns_that_saw(snapshot, pairs, erased)
    # With the pair in its prompt, `Dr Okafor` repeats `Amara Okafor`.
    parts = {word for clue in clues.strong if clue.istitle() for word in clue.split()}
    every = clues.strong | clues.weak | parts
    shared = {
        p.id: clues_in(every, p.reply) - clues_in(every, p.input)
        for p in later
        if p.id in saw_pairs
    }

    # A clue that the user typed elsewhere, or that appeared earlier, may have come from there.
    others = [pair.input for pair in later] + [pair.text for pair in pairs[:first]]
    elsewhere = find_rare_clues(clues.strong.union(*shared.values()), others, most)
    # A clue is common knowledge if many replies have it that could not have seen the pairs.
    near = {pair.conversation for pair in pairs if pair.id in erased}
    unrelated = [p.reply for p in later if p.id not in saw_pairs and p.conversation not in near]
    rare = find_rare_clues(set(elsewhere), unrelated, most)
    unique = {clue for clue in rare if not elsewhere[clue]}

    sure: dict[str, set[str]] = {i: own & unique & parts for i, own in shared.items()}
    replies = [pair.reply for pair in later]
    for clue, places in find_rare_clues(unique & clues.strong, replies, len(replies)).items():
        for at in places:
            sure.setdefault(later[at].id, set()).add(clue)
    found = {}
    for pair in later:
        shared_rare = shared.get(pair.id, set()) & rare.keys()
        # One plain word in a long reply is chance.
        is_likely = len(shared_rare) > 1 + len(pair.reply) // 1000 or (
            len(pair.reply) < 600 and any(not rare[clue] for clue in shared_rare & unique)
        )
        if sure.get(pair.id) or is_likely:
            found[pair.id] = tuple(sorted(sure.get(pair.id, ())))
    return found


def _turns_that_saw(snapshot: Snapshot, pairs: Sequence[Pair], erased: Collection[str]) -> set[str]:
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
            if pair.id in chatted:
                found.add(pair.id)
    return found
