"""Giving each pair of a file its fingerprint, and the conversation that it has in that file."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from recallscope.formats.drafts import PairDraft, Thread
from recallscope.records.fingerprints import digest, fingerprint_of, question_of
from recallscope.records.memory import instant, new_id


def identify(drafts: Sequence[PairDraft], file_stem: str) -> Iterator[PairDraft]:
    """The drafts of one file. Its name is no part of a fingerprint, so a copy adds nothing."""
    file, threads, names = object(), dict[object, Thread](), dict[object, str]()
    numbered = zip(drafts, _history_numbers(drafts), _scoped_fingerprints(drafts), strict=True)
    for draft, number, scoped in numbered:
        pair, name = draft.pair, draft.pair.conversation
        if (key := draft.thread or (name, number)) not in threads:
            threads[key] = Thread(name, file, is_record=draft.thread is not None)
            names[key] = name or (new_id() if draft.thread else file_stem)
        if not draft.exported:
            pair = replace(pair, fingerprint=fingerprint_of(draft.without_names))
        yield replace(
            draft,
            pair=replace(pair, conversation=names[key]),
            title=draft.title or ("" if name else file_stem),
            group=threads[key],
            scoped=pair.fingerprint if draft.exported else scoped,
        )


def _history_numbers(drafts: Sequence[PairDraft]) -> list[int]:
    """For each row, which of several histories that were joined into one file it is from.

    The next one starts where the clock goes back and a conversation's name is used again.
    """
    if not all(one.pair.time and not (one.thread or one.exported) for one in drafts):
        return [0] * len(drafts)
    runs = [
        (name, [instant(one.pair.time) for one in rows if one.pair.time])
        for name, rows in groupby(drafts, key=lambda one: one.pair.conversation)
    ]
    if any(len(times) < 2 or times != sorted(times) for _, times in runs):  # rows in any order
        return [0] * len(drafts)
    numbers, seen = [0] * len(runs[0][1]) if runs else [], set[str]()
    for (before, earlier), (name, times) in pairwise(runs):
        seen.add(before)
        number = numbers[-1]
        if name in seen and times[0] < earlier[-1]:
            seen.clear()
            number += 1
        numbers += [number] * len(times)
    return numbers


def _scoped_fingerprints(drafts: Sequence[PairDraft]) -> Iterator[str]:
    """Fingerprints as formats 1 and 2 made them, the only way to match their expired pairs."""
    repeats: Counter[tuple[object, str]] = Counter()
    openings: dict[object, str] = {}
    for draft in drafts:
        scope = name = draft.pair.conversation
        if not name and draft.thread is not None:
            scope = openings.setdefault(draft.thread, fingerprint_of(draft.without_names))
        said = fingerprint_of(draft.without_names, scope)
        repeats[key := (draft.thread if name else None, said)] += 1
        yield question_of(said) + digest(said, repeats[key], length=20)
