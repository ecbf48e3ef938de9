"""Checks proposed from the user's own history, so that tuning needs no labels."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Literal

from recallscope.audit.checks import MAX_CHECKS
from recallscope.errors import InputError, ModelError
from recallscope.models.chat import ChatModel, ChatRequest, complete
from recallscope.profile.entries import profile_of
from recallscope.recall.postings import Postings
from recallscope.records.memory import Item, Pair, State, new_id
from recallscope.records.messages import Message
from recallscope.records.progress import OnProgress, Progress
from recallscope.records.readings import Asking
from recallscope.records.recall import Check
from recallscope.store.snapshot import Snapshot
from recallscope.text.markdown import rough_prose
from recallscope.text.names import key_terms
from recallscope.text.numbers import in_digits
from recallscope.text.secrets import find_secrets
from recallscope.text.sentences import sentences
from recallscope.text.words import content_words, query_words, words

_READ_PAIRS, _READ_CHARACTERS = 3000, 400
_APART = 7  # pairs; a nearer one would still be in the history
_RARE_SHARE, _RARE_LEAST = 0.03, 4
_SHARED = 3  # rare words, of which a name or a number counts twice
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
# Two inputs share these by chance, whatever they are about.
_MEASURES = frozenset(words("second minute hour day week month year time twice half"))
_SMALL_NUMBER = re.compile(r"\d{1,2}")
_INSTRUCTION = (
    "The user said the following weeks ago. Write one short question that they might ask today, "
    "in the first person, to be reminded of one fact in it. Use other words where you can, and do "
    "not give the answer. Reply with the question alone."
)


def propose_checks(
    snapshot: Snapshot, count: int, model: ChatModel | None, progress: OnProgress
) -> list[Check]:
    """Up to `count` checks, each on another pair. A `model` writes about half."""
    if not 1 <= count <= MAX_CHECKS:
        raise InputError(f"From 1 to {MAX_CHECKS:,} checks can be proposed, not {count}.")
    rows = snapshot.pairs.rows()[-_READ_PAIRS:]
    pairs, asking = snapshot.pairs.take(rows), snapshot.pairs.asking[rows].tolist()
    texts = [rough_prose(pair.input[: 4 * _READ_CHARACTERS])[:_READ_CHARACTERS] for pair in pairs]
    generator = random.Random(0)
    taken = {id for check in snapshot.notes(Check).values() for id in check.expected}

    def fresh(checks: Iterator[Check]) -> Iterator[Check]:
        for check in checks:
            if check.expected[0] not in taken and not find_secrets(check.question):
                taken.add(check.expected[0])
                yield check

    links = list(_returns(pairs, texts, asking))
    returns = fresh(iter(generator.sample(links, len(links))))
    found = list(islice(returns, count - count // 2 if model else count))
    telling = [(pair, texts[at]) for at, pair in enumerate(pairs) if _tells(texts[at], asking[at])]
    generator.shuffle(telling)
    telling.sort(key=lambda one: not key_terms(one[1]))
    wanted = count - len(found)
    unused = (one for one in telling if one[0].id not in taken and not find_secrets(one[1]))
    asked = (
        _by_model(snapshot, model, islice(unused, wanted), wanted, progress) if model else iter(())
    )
    found += islice(chain(fresh(asked), returns, fresh(_by_profile(snapshot))), wanted)
    if not found:
        raise InputError(
            "No check can be proposed yet: the history has no statement that a later message came "
            "back to. A chat model can write questions for the others."
        )
    return found


def _tells(text: str, asking: int) -> bool:
    return len(content_words(text)) >= 3 and not asking


def _subject(text: str) -> set[str]:
    """The terms that show what a text is about."""
    terms = set(query_words(in_digits(text))) - _MEASURES
    return {term for term in terms if not _SMALL_NUMBER.fullmatch(term)}


def _returns(pairs: Sequence[Pair], texts: Sequence[str], asking: Sequence[int]) -> Iterator[Check]:
    """Inputs that came back to what one earlier input had said, by the rare words they share."""
    terms = [_subject(text) for text in texts]
    holders: dict[str, list[int]] = defaultdict(list)
    for at, own in enumerate(terms):
        for term in sorted(own):
            holders[term].append(at)
    rare = max(_RARE_LEAST, _RARE_SHARE * len(pairs))
    for at, own in enumerate(terms):
        named = set(words(" ".join(key_terms(texts[at]))))
        shared: Counter[int] = Counter()
        for term in sorted(own):
            if len(holders[term]) <= rare:
                shared.update(
                    {one: 1 + (term in named) for one in holders[term] if one <= at - _APART}
                )
        for earlier, weight in shared.most_common(1):
            is_copy = len(own & terms[earlier]) > _TOO_ALIKE * len(own | terms[earlier])
            is_enough = weight >= _SHARED - (asking[at] in (Asking.LOOK_UP, Asking.DENIED))
            if is_enough and not is_copy and _tells(texts[earlier], asking[earlier]):
                lines = [
                    one for one in sentences(texts[at]) if terms[earlier].intersection(words(one))
                ]
                if any(mark in texts[at] for mark in "?？") or asking[at]:
                    yield _check(" ".join(lines), pairs[earlier], "later turn", pairs[at].id)


def _by_model(
    snapshot: Snapshot,
    model: ChatModel,
    telling: Iterator[tuple[Pair, str]],
    total: int,
    progress: OnProgress,
) -> Iterator[Check]:
    for done, (pair, text) in enumerate(telling):
        progress(Progress("Asking the model for questions", done, total))
        request = ChatRequest(
            messages=[Message("system", _INSTRUCTION), Message("user", text)],
            context_tokens=snapshot.settings.context_tokens,
            reply_tokens=60,
            purpose="expansion",
            options={"temperature": 0},
        )
        try:
            lines = sentences(complete(model, request).text)
        except ModelError:  # the other ways fill up, and each check says which made it
            return
        if question := next(
            (line for line in lines if line.rstrip('"”').endswith(("?", "？"))), ""
        ):
            yield _check(question.strip('"“”'), pair, "model")


def _by_profile(snapshot: Snapshot) -> Iterator[Check]:
    """The plain question for something that the user has one of, and then for a rare name."""
    standing = [one for one in profile_of(snapshot).standing if not (one.about or one.is_hidden)]
    for attribute, question in _QUESTIONS.items():
        giving = [one for one in standing if attribute in (one.attributes or ())]
        if len(giving) == 1 and snapshot.state(giving[0].source) == State.LIVE:
            yield _check(question, snapshot.get(giving[0].source), "profile")
    for entry in standing:
        names = (term for term in key_terms(entry.quote) if term.istitle() and term.isalpha())
        name = next((one for one in names if _is_in_one_pair(snapshot, one)), "")
        if name and entry.kind == "fact" and snapshot.state(entry.source) == State.LIVE:
            question = f"What did I tell you about {name}?"
            yield _check(question, snapshot.get(entry.source), "profile")


def _is_in_one_pair(snapshot: Snapshot, name: str) -> bool:
    pairs = snapshot.pairs
    return all(len(Postings.of(pairs).find(term, pairs.size)[0]) == 1 for term in words(name))


def _check(
    question: str, pair: Item, how: Literal["later turn", "model", "profile"], asked_in: str = ""
) -> Check:
    return Check(
        id=new_id(), question=question, expected=(pair.id,), generated=how, asked_in=asked_in
    )
