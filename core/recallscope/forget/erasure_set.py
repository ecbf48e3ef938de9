"""Which memories a forget erases: the pairs that it names, and the summaries made from them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from recallscope.errors import InputError, NotFoundError
from recallscope.forget.echoes import find_echoes
from recallscope.forget.erase import earlier_versions, sides
from recallscope.forget.holders import Role, sources, texts
from recallscope.forget.needle import LONGEST, MARK, Needle, redact
from recallscope.forget.own_words import content_spans
from recallscope.forget.quotes import Quotes
from recallscope.records.memory import KINDS, Conversation, Pair, State, Summary
from recallscope.store.snapshot import KEPT, Snapshot
from recallscope.text.clean import clean_text
from recallscope.text.folding import fold_spacing


@dataclass(frozen=True)
class Target:
    """What to forget: all that holds `text`, the memories with `ids`, and a whole conversation."""

    text: str | None = None
    ids: tuple[str, ...] = ()
    conversation: str | None = None
    echoes: bool = False  # also erase the whole pairs whose replies repeated it
    anywhere: bool = False  # also within other words
    keep: tuple[str, ...] = ()  # ids of what is left as it is
    keep_fingerprints: bool = True  # a repeated import leaves the pairs out


@dataclass
class ErasureSet:
    """The memories that a forget changes. `Eraser` derives the changes to all other records."""

    text: str
    pairs: list[Pair]
    versions: list[Pair]
    echoes: list[Pair]
    repeated: dict[str, tuple[str, ...]]  # by an echo's id, the words to take out of its reply
    inside_words: list[Pair]
    common_words: list[Pair]
    summaries: list[Summary] = field(default_factory=list)  # the latest version of each
    # Those of them that were edited by hand and stay, each with what is left of its text.
    edited: dict[str, Summary] = field(default_factory=dict)


def find_erasure_set(snapshot: Snapshot, target: Target) -> ErasureSet:
    """Find the memories that forgetting `target` would change. Nothing is written."""
    target = replace(target, ids=tuple(map(snapshot.source_of, target.ids)))
    text = _checked_text(snapshot, target)
    needle, keep = Needle(text, anywhere=target.anywhere), set(target.keep)
    pairs = snapshot.pairs.items(*KEPT, State.REPLACED, State.EXPIRED, State.LOOKUP)
    found = {pair.id: {*map(needle.where, (pair.input, pair.reply))} for pair in pairs if needle}
    named = {p.id for p in pairs if p.id in target.ids or p.conversation == target.conversation}
    named = _with_replaced(snapshot, named - keep)
    erased_ids = (named | {i for i, places in found.items() if "whole" in places}) - keep
    erased_texts = [text] if text else []
    erased_texts += [pair.input or pair.reply for pair in pairs if pair.id in named]
    repeated = find_echoes(snapshot, pairs, erased_ids, erased_texts)
    echoes = [pair for pair in pairs if pair.id in repeated]
    if target.echoes:
        erased_ids |= _with_replaced(snapshot, {pair.id for pair in echoes} - keep) - keep
    erased = [pair for pair in pairs if pair.id in erased_ids]
    if not target.keep_fingerprints:  # of pairs that were forgotten earlier, too
        gone = snapshot.pairs.items(State.FORGOTTEN)
        erased += [pair for pair in gone if pair.id in target.ids and pair.fingerprint]
    spared = erased_ids | keep
    left = [(p, found[p.id]) for p in pairs if p.id in found and p.id not in spared]
    result = ErasureSet(
        text=text,
        pairs=erased,
        versions=earlier_versions(snapshot, needle, spared),
        echoes=[p for p in pairs if p.id in erased_ids and _only_repeats(p, needle)] + echoes,
        repeated={i: clues for i, clues in repeated.items() if clues and i not in spared},
        inside_words=[pair for pair, places in left if places - {""} == {"inside"}],
        common_words=[pair for pair, places in left if "common" in places],
    )
    _add_summaries(snapshot, target, needle, result)
    return result


def _only_repeats(pair: Pair, needle: Needle) -> bool:
    return pair.origin == "chat" and needle.is_in(pair.reply) and not needle.is_in(pair.input)


def _checked_text(snapshot: Snapshot, target: Target) -> str:
    if target.text is None and not target.ids and target.conversation is None:
        raise InputError("Name what to forget: a text, some ids or a conversation.")
    if target.text is not None and len(target.text) > LONGEST:
        raise InputError(
            f"A text to forget may have {LONGEST:,} characters; forget a longer one by its id."
        )
    if target.text is not None and not fold_spacing(target.text):
        raise InputError("The text to forget is empty.")
    for item_id in target.ids:
        snapshot.locate(item_id)
    known = target.conversation is None or (
        snapshot.note(Conversation, target.conversation)
        or len(snapshot.pairs.rows(*State, conversation=target.conversation))
    )
    if not known:
        raise NotFoundError(f"No conversation has the id {target.conversation!r}.")
    return clean_text(target.text or "")


def _with_replaced(snapshot: Snapshot, ids: set[str]) -> set[str]:
    """The ids, and those of other versions of their turns. Regenerating makes a new pair."""
    level, links = snapshot.pairs, []
    for row in level.rows(State.REPLACED).tolist() if ids else ():
        old = level[row]
        # A turn is replaced in the commit that stores the new one.
        new = level[int(np.searchsorted(level.log_position, level.moved[row])) - 1]
        others = level.items(*KEPT, State.REPLACED, conversation=old.conversation)
        links.append((new.id, old.id))
        if old.input == new.input:
            links.append((old.id, new.id))
        else:  # a client went back to an earlier reply first
            links += [(other.id, old.id) for other in others if other.input == old.input]
    ids = set(ids)
    while more := {old for new, old in links if new in ids} - ids:
        ids |= more
    return ids


def _add_summaries(snapshot: Snapshot, target: Target, needle: Needle, result: ErasureSet) -> None:
    """Those that are named, hold the text, or derive from erased text, in any version or state."""
    erased = [v for pair in result.pairs for v in snapshot.pairs.versions(pair.id)]
    erased += result.versions
    erased += [
        replace(pair, input="", reply=" ".join(result.repeated[pair.id]))
        for pair in result.echoes
        if pair.id in result.repeated
    ]
    changed, spared = {pair.id for pair in erased}, set(target.keep)
    for kind in KINDS[1:]:
        level = snapshot.level(kind)
        tainted: dict[str, None] = {}
        for summary in level.take(range(level.size)):
            is_named = summary.id in target.ids or summary.conversation == target.conversation
            is_derived = not changed.isdisjoint(sources(summary))
            if not (is_named or is_derived) and not spared.isdisjoint(sources(summary)):
                spared.add(summary.id)  # it may go on saying what a kept pair says
            elif summary.text and (
                is_named
                or is_derived
                or (summary.id not in spared and _holds(summary, needle))
                or _copies_erased_text(snapshot, summary, tainted, erased)
            ):
                tainted[summary.id] = None
        latest = [level.versions(i)[-1] for i in tainted]
        result.summaries += latest
        changed |= tainted.keys()
    for summary in result.summaries:
        if summary.id in target.ids:
            _refuse_if_extracted(snapshot, summary, changed)
        elif summary.method == "manual" and snapshot.state(summary.id) in KEPT:
            if summary.id in target.keep:
                result.edited[summary.id] = summary
            elif left := _redacted_manual_summary(snapshot, summary, needle, erased, changed):
                result.edited[summary.id] = left


def _holds(summary: Summary, needle: Needle) -> bool:
    return any(content_spans(needle, text) for text in texts(summary, Role.QUOTED))


def _copies_erased_text(
    snapshot: Snapshot, summary: Summary, tainted: Collection[str], erased: Sequence[Pair]
) -> bool:
    """A summariser that saw earlier summaries may have copied from them."""
    if not any(seen in tainted for seen in summary.saw_summaries):
        return False
    own = (snapshot.get(i).text for i in summary.sources if i in snapshot)
    return Quotes((pair.text for pair in erased), own).reveals(summary.text)


def _redacted_manual_summary(
    snapshot: Snapshot, summary: Summary, needle: Needle, erased: Sequence[Pair], changed: set[str]
) -> Summary | None:
    """A summary that the user edited, without its sentences about erased pairs; None if empty."""
    below = [snapshot.get(i) for i in summary.sources if i in snapshot]
    ids = {i for one in below for i in (one.sources if isinstance(one, Summary) else [one.id])}
    staying = [snapshot.get(i).text for i in ids - changed if i in snapshot]
    text = redact(summary.text, content_spans(needle, summary.text))
    quotes = Quotes((side for pair in erased if pair.id in ids for side in sides(pair)), staying)
    text = redact(text, quotes.spans(text, reworded=True))
    is_left = staying and any(map(str.isalnum, text.replace(MARK, "")))
    return replace(summary, text=text) if is_left else None


def _refuse_if_extracted(snapshot: Snapshot, summary: Summary, changed: set[str]) -> None:
    is_whole = all(
        i not in changed and snapshot.get(i).text for i in summary.sources if i in snapshot
    )
    if summary.method == "extractive" and is_whole:
        raise InputError(
            "That summary only copies sentences of its pairs, so it would come back the same; "
            "forget those pairs or the text, or quarantine it."
        )
