"""Checks proposed from the user's own history, so that tuning needs no labels."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import chain, islice
from typing import Literal

import regex

from recallscope.audit.checks import MAX_CHECKS
from recallscope.errors import InputError, ModelError
from recallscope.models.chat import ChatModel, ChatRequest, complete
from recallscope.models.reranker import shared_reranker
from recallscope.profile.entries import profile_of
from recallscope.reading.read import has_question_mark
from recallscope.recall.postings import SAID, Postings
from recallscope.records.memory import Item, Pair, State, new_id
from recallscope.records.messages import Message
from recallscope.records.profile import Statement
from recallscope.records.progress import OnProgress, Progress
from recallscope.records.readings import PairReading
from recallscope.records.recall import Check
from recallscope.settings import Settings
from recallscope.store.snapshot import Snapshot
from recallscope.text.calendar import MONTH, WEEKDAY
from recallscope.text.markdown import rough_prose
from recallscope.text.names import key_terms
from recallscope.text.secrets import find_secrets
from recallscope.text.sentences import sentences
from recallscope.text.words import query_words, words

_READ_PAIRS, _READ_CHARACTERS = 3000, 400
_APART = 7  # pairs; a nearer one would still be in the history
_RARE_SHARE, _RARE_LEAST = 0.03, 4
_SHARED = 2  # rare words
_RELEVANT = -4.0
_LONGEST_QUESTION = 200  # characters
_NAME = regex.compile(r"(?<=[\p{Ll},] )(?!I\b)\p{Lu}\p{Ll}+(?: \p{Lu}\p{Ll}+)*(?![\w'’.-]\w)\b")
_SOON = timedelta(days=180)
_LEAST_TERMS = 3
_TOO_ALIKE = 0.7
_QUESTIONS = {
    "name": "What is my name?",
    "age": "How old am I?",
    "home": "Where do I live?",
    "job": "What do I do for a living?",
    "diet": "What diet do I follow?",
    "partner": "Who is my partner?",
    "vehicle": "What do I drive or ride?",
}
_INSTRUCTION = (
    "The user said the following weeks ago. Write one short question that they might ask today, "
    "in the first person, to be reminded of one fact in it. Use other words where you can, and do "
    "not give the answer. Reply with the question alone."
)


@dataclass(frozen=True)
class _Input:
    """A pair's input, by its first reading."""

    pair: Pair
    text: str  # its opening, as prose
    terms: frozenset[str]
    question: str  # its first one, if that is short and the input does not lean on the last reply
    tells: bool

    @classmethod
    def of(cls, snapshot: Snapshot, pair: Pair) -> "_Input":
        reading = snapshot.note(PairReading, pair.id) or PairReading(id=pair.id)
        text = rough_prose(pair.input[: 4 * _READ_CHARACTERS])[:_READ_CHARACTERS]
        asked = (pair.input[s.start : s.end] for s in reading.sentences if s.kind == "question")
        question = next(asked, "") if reading.has_subject else ""
        terms = frozenset(query_words(text))
        return cls(
            pair=pair,
            text=text,
            terms=terms,
            question=question if len(question) <= _LONGEST_QUESTION else "",
            tells=reading.has_subject and not reading.asking and len(terms) >= _LEAST_TERMS,
        )


def propose_checks(
    snapshot: Snapshot, count: int, model: ChatModel | None, progress: OnProgress
) -> list[Check]:
    """Up to `count` checks, each on another pair. A `model` writes about half."""
    if not 1 <= count <= MAX_CHECKS:
        raise InputError(f"From 1 to {MAX_CHECKS:,} checks can be proposed, not {count}.")
    pairs = snapshot.pairs.take(snapshot.pairs.rows()[-_READ_PAIRS:])
    inputs = [_Input.of(snapshot, pair) for pair in pairs]
    generator = random.Random(0)
    taken = {id for check in snapshot.notes(Check).values() for id in check.expected}

    def fresh(checks: Iterator[Check]) -> Iterator[Check]:
        for check in checks:
            if check.expected[0] not in taken and not find_secrets(check.question):
                taken.add(check.expected[0])
                yield check

    by_profile = fresh(_by_profile(snapshot))
    stated = list(islice(by_profile, count // 2))
    returns = fresh(_returns(inputs, snapshot.settings, generator))
    found = stated + list(islice(returns, (count - len(stated)) // (2 if model else 1)))
    telling = [one for one in inputs if one.tells]
    generator.shuffle(telling)
    telling.sort(key=lambda one: not key_terms(one.text))
    wanted = count - len(found)
    unused = (one for one in telling if one.pair.id not in taken and not find_secrets(one.text))
    asked = (
        _by_model(snapshot, model, islice(unused, wanted), wanted, progress) if model else iter(())
    )
    found += islice(chain(fresh(asked), returns, by_profile), wanted)
    if not found:
        raise InputError(
            "No check can be proposed yet: the history has no statement that a later message came "
            "back to. A chat model can write questions for the others."
        )
    return found


def _returns(
    inputs: Sequence[_Input], settings: Settings, generator: random.Random
) -> Iterator[Check]:
    """Questions that came back to what one earlier input had said.

    Rare words in common suggest such a link, and the relevance model must agree, so there are
    none while that is off.
    """
    if not settings.rerank:
        return
    holders: dict[str, list[int]] = defaultdict(list)
    for at, one in enumerate(inputs):
        for term in sorted(one.terms) if one.tells else ():
            holders[term].append(at)
    rare = max(_RARE_LEAST, _RARE_SHARE * len(inputs))
    rater = shared_reranker(settings.reranker)
    asking = [at for at, one in enumerate(inputs) if one.question]
    for at in generator.sample(asking, len(asking)):
        later = inputs[at]
        terms = [term for term in query_words(later.question) if len(holders[term]) <= rare]
        shared = Counter(one for term in terms for one in holders[term] if one <= at - _APART)
        for earlier in (inputs[one] for one, size in shared.most_common(1) if size >= _SHARED):
            both, either = later.terms & earlier.terms, later.terms | earlier.terms
            is_copy = len(both) > _TOO_ALIKE * len(either)
            if not is_copy and rater.relevance(later.question, earlier.text) >= _RELEVANT:
                yield _check(later.question, earlier.pair, "later turn", later.pair.id)


def _by_model(
    snapshot: Snapshot,
    model: ChatModel,
    telling: Iterator[_Input],
    total: int,
    progress: OnProgress,
) -> Iterator[Check]:
    for done, one in enumerate(telling):
        progress(Progress("Asking the model for questions", done, total))
        request = ChatRequest(
            messages=[Message("system", _INSTRUCTION), Message("user", one.text)],
            context_tokens=snapshot.settings.context_tokens,
            reply_tokens=60,
            purpose="expansion",
            options={"temperature": 0},
        )
        try:
            lines = sentences(complete(model, request).text)
        except ModelError:  # the other ways fill up, and each check says which made it
            return
        if question := next(filter(has_question_mark, lines), ""):
            yield _check(question.strip('"“”'), one.pair, "model")


def _by_profile(snapshot: Snapshot) -> Iterator[Check]:
    """Plain questions: for what the user has one of, for a day's plan and for a rare name."""
    standing = [
        one
        for one in profile_of(snapshot).standing
        if not one.about and snapshot.state(one.source) == State.LIVE
    ]
    for attribute, question in _QUESTIONS.items():
        giving = [one for one in standing if attribute in (one.attributes or ())]
        if len(giving) == 1:
            yield _check(question, snapshot.get(giving[0].source), "profile")
    days = Counter(one.until for one in standing)
    for entry in (one for one in reversed(standing) if not one.attributes):
        names = (one for one in _NAME.findall(entry.quote) if _is_a_rare_name(snapshot, one))
        if name := next(names, ""):
            question = f"What did I tell you about {name}?"
        elif entry.kind == "plan" and (day := _day_ahead(entry)) and days[day] == 1:
            question = f"What did I have planned for {day.day} {day:%B %Y}?"
        else:
            continue
        yield _check(question, snapshot.get(entry.source), "profile")


def _day_ahead(plan: Statement) -> date | None:
    is_ahead = plan.until and plan.time and timedelta() < plan.until - plan.time.date() < _SOON
    return plan.until if is_ahead else None


def _is_a_rare_name(snapshot: Snapshot, name: str) -> bool:
    """Whether the user has used all of its words in only one input."""
    if not (terms := words(name)) or regex.search(rf"(?i)\b(?:{MONTH}|{WEEKDAY})\b", name):
        return False
    index, size = Postings.of(snapshot.pairs, SAID), snapshot.pairs.size
    return len(set.intersection(*({*index.find(term, size)[0]} for term in terms))) == 1


def _check(
    question: str, pair: Item, how: Literal["later turn", "model", "profile"], asked_in: str = ""
) -> Check:
    return Check(
        id=new_id(), question=question, expected=(pair.id,), generated=how, asked_in=asked_in
    )
