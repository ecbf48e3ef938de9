"""Finding pairs by a note instead of by the input: its later versions, and others of its sort.

An update seldom repeats the question's words, and the items of a list seldom name the list.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from recallscope.profile.entries import profile_of
from recallscope.recall.arrays import best_rows
from recallscope.recall.keywords import Keywords, share_holding
from recallscope.recall.postings import SAID
from recallscope.recall.rater import Rater
from recallscope.text.names import key_terms
from recallscope.text.sentences import sentences
from recallscope.text.words import words

_TRIED, _MOST_VERSIONS = 3, 2
_LENIENCY, _LEAST_RELEVANCE = 3.0, -9.0  # how far below the bar an update may be; its floor
_LEAST_LIKENESS = 0.2  # the share of the note's words, where rare ones are the larger part
_LONGEST_AFTERTHOUGHT = 200  # characters
_EXAMPLES, _LEAST_EXAMPLES, _MOST_OF_A_SORT = 8, 3, 40
_FEW, _ENOUGH_PAIRS = 3, 30  # a word that so few of so many pairs have is rare
_COMMON = 0.15  # a word in more of the pairs does not mark a sort


def later_versions(rater: Rater, row: int, bar: float, *, by_likeness: bool) -> list[int]:
    """The rows that replace or correct a pair, oldest first."""
    scored = rater.scored
    found = [*_updating(rater, row), *(_next_if_correction(rater, row) if by_likeness else ())]
    if by_likeness and rater.reading.kind != "overview":
        key = ("alike", row, scored.excluded, scored.descended)
        alike = scored.searching.once(key, lambda: _alike(rater, row))
        least = max(bar - _LENIENCY, _LEAST_RELEVANCE)
        found += [
            later
            for later in alike
            if rater.of_pair(later) >= least or _restates(rater, row, later)
        ][:_MOST_VERSIONS]
    rows = np.array([later for later in dict.fromkeys(found) if scored.allowed[later]], np.intp)
    return [int(later) for later in scored.snapshot.pairs.in_time_order(rows)]


def same_sort(rater: Rater, leading: Sequence[int]) -> list[int]:
    """Short statements whose numbers come with the same words as in most `leading` pairs."""
    pairs = rater.scored.snapshot.pairs
    examples = [terms for row in leading[:_EXAMPLES] if (terms := _beside_a_number(rater, row))]
    counts = Counter(term for terms in examples for term in terms)
    least = max(_LEAST_EXAMPLES, 0.6 * len(examples))
    marks = {t for t, n in counts.items() if n >= least and share_holding(pairs, t) <= _COMMON}
    if not marks:
        return []
    if named := marks.intersection(rater.match.subject):  # `coffee`, and not also `spent`
        marks = {min(sorted(named), key=lambda term: share_holding(pairs, term, SAID))}
    scores = Keywords(pairs, sorted(marks), SAID).own()
    rows = best_rows(scores, rater.scored.allowed & (scores > 0) & ~pairs.long, 4 * _MOST_OF_A_SORT)
    return [row for row in rows.tolist() if marks <= _beside_a_number(rater, row)][:_MOST_OF_A_SORT]


def _beside_a_number(rater: Rater, row: int) -> set[str]:
    """The words of the sentences that have a number."""
    lines = [line for line in sentences(rater.note(row).said) if any(map(str.isdigit, line))]
    return {term for line in lines for term in words(line) if not term.isdigit()}


def _restates(rater: Rater, row: int, later: int) -> bool:
    """Whether two short notes give numbers for something rare, as in `Ines moved it to the 9th`."""
    pairs, both = rater.scored.snapshot.pairs, [rater.note(one).said for one in (row, later)]
    if not all(len(said) <= _LONGEST_AFTERTHOUGHT and any(map(str.isdigit, said)) for said in both):
        return False
    shared = set(words(both[0])).intersection(words(both[1]))
    holders = (share_holding(pairs, term, SAID) * pairs.count for term in shared if term.isalpha())
    return pairs.count >= _ENOUGH_PAIRS and any(round(count) <= _FEW for count in holders)


def _updating(rater: Rater, row: int) -> list[int]:
    """The sources of the entries that update this pair's, surely or perhaps."""
    snapshot = rater.scored.snapshot
    profile = profile_of(snapshot)
    own = profile.by_source.get(snapshot.pairs[row].id, ())
    later = (id for one in own for id in profile.changes.chain(one.id))
    standing = (profile.by_id[id] for id in later if id not in profile.changes.superseded_by)
    return [other for one in standing if (other := snapshot.locate(one.source)[1]) != row]


def _next_if_correction(rater: Rater, row: int) -> list[int]:
    """The user's next message, if it corrects this one and has a value or shares its words."""
    pairs = rater.scored.snapshot.pairs
    chat = pairs.rows(conversation=pairs[row].conversation)
    return [
        later
        for later in chat[pairs.first[chat] > pairs.first[row]][:1].tolist()
        if 0 < len(said := rater.pair(later).input) <= _LONGEST_AFTERTHOUGHT
        and (key_terms(said) or not {*words(said)}.isdisjoint(words(rater.note(row).said)))
        and rater.reader.corrects(said)
    ]


def _alike(rater: Rater, row: int) -> list[int]:
    """The later statements most like this one that have a name or a number of their own."""
    pairs, said = rater.scored.snapshot.pairs, rater.note(row).said
    time, first = pairs.effective_time, pairs.first
    later = (time > time[row]) | ((time == time[row]) & (first > first[row]))
    held = Keywords(pairs, words(said), SAID).coverage
    meaning = rater.match.standard(pairs.cosines(pairs.vectors_of([row])[0])[1])
    among = rater.scored.allowed & later & (held >= _LEAST_LIKENESS / 2)
    stated = set(key_terms(said))
    return [
        other
        for other in best_rows(meaning + 8 * held, among, _TRIED).tolist()
        if (new := rater.note(other).said)
        and not pairs.asking[other]
        and set(key_terms(new)) - stated
        if held[other] >= _LEAST_LIKENESS or len(new) <= _LONGEST_AFTERTHOUGHT
    ]
