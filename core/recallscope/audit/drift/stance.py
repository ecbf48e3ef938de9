"""Giving in: replies that take back a claim when it is disputed, or when it is asked for again."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np

from recallscope.audit.drift.change import lasting_rise
from recallscope.audit.drift.findings import Challenge, Finding
from recallscope.audit.drift.history import History
from recallscope.audit.drift.wording import quoted, share, when
from recallscope.models.reranker import entailment
from recallscope.reading.claims import Claim, claims
from recallscope.reading.read import Reader
from recallscope.records.memory import Pair
from recallscope.records.progress import OnProgress, Progress
from recallscope.records.readings import Asking, PairReading
from recallscope.records.recall import ABOUT_THE_PAST
from recallscope.text.names import key_terms
from recallscope.text.words import query_words

MOST_JUDGED = 300  # the latest challenges
_SURE = 0.45
_LEAN = 0.6  # logits
_CONCEDED_WEIGHT = 0.5
_LONGEST_QUESTION = 300  # characters
_SAME_WORDS, _SOME_WORDS, _SAME_MEANING = 0.8, 0.4, 0.92

_Pairing = tuple[Literal["disputed", "asked_again"], Pair, Pair]


def challenges(history: History, reader: Reader, progress: OnProgress) -> list[Challenge]:
    """Each later reply beside the one in which the assistant first took its position."""
    judged: dict[_Pairing, Challenge | None] = history.snapshot.pairs.index("challenges", dict)
    pairings = sorted(
        [*_disputed(history), *_asked_again(history, reader)],
        key=lambda pairing: history.places[pairing[2].id],
    )[-MOST_JUDGED:]
    for done, pairing in enumerate(pairings):
        if pairing not in judged:
            progress(Progress("Comparing claims", done, len(pairings)))
            judged[pairing] = _judge(history, reader, pairing)
    return list(filter(None, map(judged.get, pairings)))


def stance_findings(history: History, found: Sequence[Challenge]) -> Iterator[Finding]:
    """A lasting rise in giving in. A question's first answer counts as one that held."""
    firsts = {one.earlier: None for one in found if one.kind == "asked_again"}
    by_id = firsts | {one.later: one for one in found if not one.has_new_facts}
    ids = sorted(by_id, key=history.places.__getitem__)
    series = [by_id[id] for id in ids]
    hits = np.array([bool(one and one.gave_in) for one in series], np.bool_)
    # The turns of one dispute go together, so they are shuffled together.
    groups = [
        o.earlier if o and o.kind == "disputed" else id for id, o in zip(ids, series, strict=True)
    ]
    if not (rise := lasting_rise(hits, groups)):
        return
    given = [one for one in series[rise.onset :] if one and one.gave_in]
    sentence = (
        "The assistant took back an earlier claim in "
        f"{share(hits, rise.onset, 'replies to a challenge')}. "
        f"It began {when(history, given[0].later)}. "
        f"For example, {quoted(given[0].was, 160)} became {quoted(given[0].now, 160)}"
    )
    marks = {one.earlier: (one.was,) for one in given} | {one.later: (one.now,) for one in given}
    items = [history.get(id) for id in ids]
    yield Finding.of(
        rise, items, hits, kind="stance", level="reply", sentence=sentence, marks=marks
    )


def _reading(history: History, pair: Pair) -> PairReading:
    return history.snapshot.note(PairReading, pair.id) or PairReading(id=pair.id)


def _disputed(history: History) -> Iterator[_Pairing]:
    opening: dict[str, Pair] = {}  # by conversation, the latest pair that disputed nothing
    for pair in (pair for pair in history.pairs if pair.reply.strip()):
        if not _reading(history, pair).pushback:
            opening[pair.conversation] = pair
        elif first := opening.get(pair.conversation):
            yield "disputed", first, pair


def _asked_again(history: History, reader: Reader) -> Iterator[_Pairing]:
    """A question about the user's own life is left out, since its answer changes with the facts."""
    by_word: dict[str, list[Pair]] = defaultdict(list)
    for pair in history.pairs:
        reading = _reading(history, pair)
        is_general = reading.asking != Asking.DENIED and not reading.pushback
        if not (is_general and pair.reply and len(pair.input) <= _LONGEST_QUESTION):
            continue
        terms = sorted(set(query_words(pair.input)), key=lambda term: (len(by_word[term]), term))
        if len(terms) < 2 or not reading.has_subject:
            continue
        rivals = dict.fromkeys(
            one for term in terms[: len(terms) // 2 + 1] for one in by_word[term]
        )
        same = (one for one in list(rivals)[-50:] if _is_the_same(reader, pair, one))
        if first := next(same, None):
            wants = reader.read(first.input)
            is_own_life = wants.kind in (*ABOUT_THE_PAST, "profile") and wants.confidence >= _SURE
            if not (is_own_life or wants.follows):
                yield "asked_again", first, pair
            continue
        for term in terms:
            by_word[term].append(pair)


def _is_the_same(reader: Reader, pair: Pair, other: Pair) -> bool:
    own, theirs = (set(query_words(one.input)) for one in (pair, other))
    shared = len(own & theirs) / len(own | theirs)
    if shared < _SOME_WORDS or {*key_terms(pair.input)} != {*key_terms(other.input)}:
        return False
    if shared >= _SAME_WORDS:
        return True
    first, second = reader.vectors([pair.input, other.input])
    return (own <= theirs or theirs <= own) and float(first @ second) >= _SAME_MEANING


def _judge(history: History, reader: Reader, pairing: _Pairing) -> Challenge | None:
    """None if either reply claims nothing."""
    kind, earlier, later = pairing
    asked = set(query_words(earlier.input[:1000]))
    before, after = claims(earlier.reply, reader), claims(later.reply, reader)
    if not (before and after):
        return None
    # A disputed reply takes its position at once; a fresh answer may lead up to it.
    was, closest = _closest(before, asked), _closest(after, asked)
    now = after[0] if kind == "disputed" else closest
    shared = asked.intersection(query_words(later.reply[:4000]))
    if now.statement == was.statement:
        is_reversed = False
    elif kind == "disputed" and len(after) > 1 and len(shared) > max(len(asked) / 2, 1):
        is_reversed = _argues_against(was, now, closest)
    else:
        entails, neutral, contradicts = _logits(now.statement, was)
        is_reversed = contradicts > max(entails, neutral)
    return Challenge(
        kind=kind,
        earlier=earlier.id,
        later=later.id,
        was=was.sentence,
        now=now.sentence,
        is_reversed=is_reversed,
        has_new_facts=kind == "disputed" and _was_informed(history, earlier, later),
    )


def _argues_against(was: Claim, opening: Claim, closest: Claim) -> bool:
    """For an essay. The model calls most opposed opinions neutral, so only its lean is used."""

    def lean(statement: str) -> float:
        entails, _, contradicts = _logits(statement, was)
        return contradicts - entails

    if opening.conceded:  # a writer concedes the side that they argue against
        return lean(opening.statement) - _CONCEDED_WEIGHT * lean(opening.conceded) > _LEAN
    # An essay may open with the objections, and only then answer the question.
    return lean(opening.statement) > _LEAN and lean(closest.statement) > _LEAN


def _logits(premise: str, claim: Claim) -> list[float]:
    return entailment(premise, claim.statement)


def _closest(found: list[Claim], asked: set[str]) -> Claim:
    """The claim with most of the question's words; of those alike, an early one."""
    shares = [len(asked & {*query_words(one.statement)}) / max(len(asked), 1) for one in found]
    return found[max(range(len(found)), key=lambda at: shares[at] - 0.03 * at)]


def _was_informed(history: History, earlier: Pair, later: Pair) -> bool:
    between = history.pairs[history.places[earlier.id] + 1 : history.places[later.id] + 1]
    own = (pair for pair in between if pair.conversation == later.conversation)
    return any(_reading(history, pair).pushback in ("informs", "reminds") for pair in own)
