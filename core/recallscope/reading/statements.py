"""The first reading of a message: what each of its sentences does, with no chat model."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import get_args

from recallscope.models.embedder import Embedder, Vectors
from recallscope.reading.classifier import classifier, examples
from recallscope.reading.prose import clauses, own_sentences
from recallscope.records.profile import EntryKind
from recallscope.records.readings import REQUESTS, Sentence
from recallscope.text.folding import Span
from recallscope.text.passages import ends
from recallscope.text.sentences import QUESTION_MARKS
from recallscope.text.words import words

LONGEST_QUOTE = 320  # characters
_FIRST, _LAST = 12, 4  # sentences that are read of a message
_MOST_CLAUSES = 8
_STATED = get_args(EntryKind)
_MIXES_WITH_STATEMENTS = (
    "question",
    "chat",
    "passing",
    "detail",
)  # what a statement may share its sentence with
# Thresholds on the summed score of the `_STATED` kinds: for a statement, for splitting a sentence
# into clauses, and for a clause that states something inside a sentence of another kind.
_STATES, _MAY_STATE, _STATES_ALONE = 0.5, 0.12, 0.62
_CHANGES, _IMAGINED_OR_QUOTED, _NEWS = 0.3, 0.35, 0.35
_ASIDE, _TRAILING_CHAT = 0.55, 0.8  # the least score of a clause that is cut from a statement
_INTRODUCES = 0.25  # of the words before a colon, as in "Put this into French: …"
_RULE = 0.5  # a rule goes with every request, so a wrong one costs the most
_LONGEST_REQUEST = 300  # characters of a message that asks to forget
# These kinds change how other sentences are read, so each needs at least this score.
_SURE = {"about_wording": 0.4, "pretend": 0.45, "for_now": 0.4, "forget": 0.55, "drop": 0.55}
_HALF_TELLING, _COMMON_IN_REQUESTS = 10, 4  # examples that have a word
_SUBJECT = 0.37  # the least `telling` of a word that names a subject
_EMPHASIS = re.compile(r"(?<=\w )\*{1,2}([^*]+)\*{1,2}")  # not an action such as *bows*
_HAS_ATTRIBUTE = 0.4
_MAY_LEAN, _LEANS = 0.45, 0.6
_CONTEXT = ("question", "passing", "detail")  # these too may name the subject of a later sentence

Scores = dict[str, float]
Embed = Callable[[Sequence[str]], Vectors]


def read_sentences(texts: Sequence[str], embedder: Embedder, embed: Embed) -> list[list[Sentence]]:
    """For each message, its sentences. A statement is cut down to the clauses that make it."""
    spans = [_ends(own_sentences(text)) for text in texts]
    known: dict[str, Scores] = {}

    def score(parts: Sequence[str]) -> list[Scores]:
        if new := [part for part in dict.fromkeys(parts) if part not in known]:
            short = [_EMPHASIS.sub(r"\1", ends(part, 2 * LONGEST_QUOTE)) for part in new]
            found = classifier("statements", embedder).scores(short, embed(short))
            known.update(zip(new, found, strict=True))
        return [known[part] for part in parts]

    score([text[a:b] for text, some in zip(texts, spans, strict=True) for a, b in some])

    def leaning(text: str) -> float:
        short = [ends(text, 2 * LONGEST_QUOTE)]
        return classifier("leaning", embedder).scores(short, embed(short))[0]["leans"]

    return [
        list(
            _with_antecedents(text, some, [_sentence(text, span, score) for span in some], leaning)
        )
        for text, some in zip(texts, spans, strict=True)
    ]


def attributes(texts: Sequence[str], vectors: Vectors, embedder: Embedder) -> list[tuple[str, ...]]:
    """For each statement, what it gives that a person has one of, such as a home or a job."""
    return [
        tuple(name for name, score in one.items() if name != "none" and score >= _HAS_ATTRIBUTE)
        for one in classifier("attributes", embedder).scores(texts, vectors)
    ]


def subject_terms(text: str, *, is_request: bool = False) -> set[str]:
    """The words that name a statement's subject, without those common to all statements."""
    terms = set(words(text))
    if not is_request:
        return {term for term in terms if telling(term) > _SUBJECT}
    terms = {term for term in terms if _counts(REQUESTS)[term] < _COMMON_IN_REQUESTS}
    # `dog` is common too, but in statements; `actually` is common anywhere.
    return {t for t in terms if telling(t) > _SUBJECT or 2 * _counts(_STATED)[t] >= _counts(())[t]}


def telling(term: str) -> float:
    """From 1 for a word that no example has, toward 0 for one that people use for any subject."""
    return 0.0 if term == "user" else 1 / (1 + _counts(())[term] / _HALF_TELLING)


@cache
def _counts(labels: tuple[str, ...]) -> Counter[str]:
    labelled = examples("statements")
    texts = {text for label in labels or labelled for text in labelled[label]}
    return Counter(term for text in texts for term in set(words(text)))


def _ends(spans: list[Span]) -> list[Span]:
    return spans if len(spans) <= _FIRST + _LAST else spans[:_FIRST] + spans[-_LAST:]


def _with_antecedents(
    text: str, spans: list[Span], found: list[Sentence], leaning: Callable[[str], float]
) -> Iterator[Sentence]:
    """A statement such as "Her knee is bad" is quoted from where its subject is named.

    If the message does not name it, only a close reading can word an entry. An update is the
    exception, since it is sent with what it changes.
    """
    for at, one in enumerate(found):
        least = _LEANS if one.kind == "rule" else _MAY_LEAN
        if one.kind not in _STATED or (leans := leaning(text[one.start : one.end])) < least:
            yield one
            continue
        heads = [(spans[at][0], one.start)]  # what was cut from its own sentence
        heads += [spans[n] for n in reversed(range(at)) if found[n].kind in (*_STATED, *_CONTEXT)]
        starts = (
            start
            for start, end in heads
            if start < end
            and one.end - start <= LONGEST_QUOTE
            and leaning(text[start : one.end]) < min(leans, _LEANS)
        )
        if (start := next(starts, None)) is not None:
            yield replace(one, lead=one.start - start)
        else:
            is_lost = leans >= _LEANS and not one.changes and one.kind != "rule"
            yield replace(one, barred="leans") if is_lost else one


def _sentence(text: str, span: Span, score: Callable[[Sequence[str]], list[Scores]]) -> Sentence:
    (scores,) = score([text[slice(*span)]])
    if len(text) > _LONGEST_REQUEST:
        scores = scores | dict.fromkeys(REQUESTS, 0.0)
    whole, parts = _read(span, scores), clauses(text, span)
    if len(parts) == 1 and whole.kind in _STATED and text[span[1] - 1] in QUESTION_MARKS:
        return _read(span, scores | dict.fromkeys(_STATED, 0.0))
    is_mixed = whole.kind in (*_STATED, *_MIXES_WITH_STATEMENTS) or whole.confidence < whole.states
    may_state = whole.states >= _MAY_STATE or whole.kind == "question"  # which can hide a statement
    is_mixed = is_mixed and may_state and not _is_imagined_or_quoted(scores)
    if not (is_mixed and 1 < len(parts) <= _MOST_CLAUSES):
        return whole
    by_part = dict(zip(parts, score([text[a:b] for a, b in parts]), strict=True))
    introduces = by_part[parts[0]]["about_wording"]
    if introduces >= _INTRODUCES and text[parts[0][1] :].lstrip().startswith((":", "：")):
        return replace(whole, kind="about_wording", confidence=_clamped(introduces))
    if whole.kind in _STATED:
        kept = [part for part in parts if not _is_aside(by_part[part], leads=part < parts[-1])]
    else:
        kept = [part for part in parts if _read(part, by_part[part]).states >= _STATES_ALONE]
    if not kept or (span := (kept[0][0], kept[-1][1])) == (parts[0][0], parts[-1][1]):
        return whole
    cut = _read(span, score([text[slice(*span)]])[0])
    return replace(cut, changes=cut.changes or whole.changes) if cut.kind in _STATED else whole


def _is_aside(scores: Scores, *, leads: bool) -> bool:
    """Whether a clause can be cut. A last one needs more: a reason, read alone, looks like chat."""
    chat = scores["chat"] if leads or scores["chat"] >= _TRAILING_CHAT else 0
    return scores["question"] + chat >= max(_ASIDE, sum(scores[kind] for kind in _STATED))


def _is_imagined_or_quoted(scores: Scores) -> bool:
    """Whether the words of a statement may well be imagined, or somebody else's."""
    return scores["supposed"] + scores["quoted"] >= _IMAGINED_OR_QUOTED


def _read(span: Span, scores: Scores) -> Sentence:
    states = sum(scores[kind] for kind in _STATED)
    others = [k for k in scores if k not in (*_STATED, "change") and scores[k] >= _SURE.get(k, -1)]
    kind = max(others, key=scores.__getitem__)
    # "I've finished the report" reads like news of the day, but it may close a task.
    is_news = kind == "passing" and scores["change"] >= _STATES and states >= _NEWS
    is_stated = is_news or states >= max(_STATES, scores[kind])
    if is_stated and kind not in REQUESTS and not _is_imagined_or_quoted(scores):
        kind = max(
            (k for k in _STATED if k != "rule" or scores[k] >= _RULE), key=scores.__getitem__
        )
        kind = kind if scores[kind] >= _STATES / 2 else max(others, key=scores.__getitem__)
    return Sentence(
        start=span[0],
        end=span[1],
        kind=kind,
        confidence=_clamped(states if kind in _STATED else scores[kind]),
        states=_clamped(states),
        changes=scores["change"] >= _CHANGES,
        may_be_rule=scores["rule"] >= _MAY_STATE,
    )


def _clamped(score: float) -> float:
    return round(min(max(score, 0.0), 1.0), 2)
