"""The first stage of a turn: what the input wants from memory."""

from collections.abc import Sequence
from functools import lru_cache
from typing import get_args

import numpy as np

from recallscope.models.embedder import Embedder, Vectors
from recallscope.reading.classifier import classifier
from recallscope.reading.prose import clauses
from recallscope.reading.statements import read_sentences
from recallscope.records.memory import Pair
from recallscope.records.profile import EntryKind
from recallscope.records.readings import Asking, Sentence
from recallscope.records.recall import ABOUT_THE_PAST, Reading
from recallscope.store.snapshot import Snapshot
from recallscope.text.markdown import without_code
from recallscope.text.passages import ends
from recallscope.text.sentences import QUESTION_MARKS, sentences

_READ_CHARACTERS = 400
_REMEMBERED = 4096
_NEEDS_NO_MEMORY = ("small_talk", "task")
_RECALL_BIAS = 0.08  # subtracted from those two, so that a close call errs toward recalling
_BROAD = frozenset(("overview", "resume", "profile"))  # these kinds send a lot of text
_SURE, _CLEAR_LEAD = 0.42, 0.25  # so they need this score, or this lead over the other kinds
_APPLIES = 0.35  # the least score of a need or a constraint
_APPLIES_ANYWAY = 0.6  # the same, when the input seems to need no memory
_APPLIES_BY_NAME = {"plans": 0.55}  # a higher threshold, since all plans are sent together
_CORRECTS, _DENIES, _FOLLOWS, _CHAT = 0.6, 0.55, 0.5, 0.5
_OBJECTS, _OBJECTING_SENTENCES, _INTERJECTION = 0.5, 3, 16  # a score, a count, characters
_NEWS = ("fact", "plan", "passing", "detail")  # kinds of sentence
_TELLS = 0.25  # a question whose `states` reaches this may hold news
_ONLY_ASKS = 0.75  # a question about the past that scores this high holds no news
SHORT_REPLY = 600  # characters; a longer reply has something of its own to say
_LONGEST_QUESTION, _LONGEST_FOLLOW_UP, _OPENING, _LEAD_IN = 240, 160, 240, 30  # characters


class Reader:
    """Reads texts with one embedder, and remembers the results."""

    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self.read = lru_cache(_REMEMBERED)(self._read)
        self.corrects = lru_cache(_REMEMBERED)(self._corrects)
        self._found: dict[str, list[Sentence]] = {}
        self._vectors: dict[str, Vectors] = {}

    def vector(self, text: str) -> Vectors:
        """The text's vector, as a matrix with one row."""
        return self.vectors([text])

    def vectors(self, texts: Sequence[str]) -> Vectors:
        """A row for each text, embedded as a query."""
        if len(known := self._vectors) > _REMEMBERED:
            known = self._vectors = {}
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            known.update(zip(new, self._embedder.queries(new), strict=True))
        return np.array([known[text] for text in texts])

    def sentences(self, texts: Sequence[str]) -> list[list[Sentence]]:
        """For each message, what each of its sentences does."""
        if len(known := self._found) > _REMEMBERED:
            known = self._found = {}
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            known.update(zip(new, read_sentences(new, self._embedder, self.vectors), strict=True))
        return [known[text] for text in texts]

    def constraints(self, texts: Sequence[str], vectors: Vectors) -> list[frozenset[str]]:
        """For each statement, the subjects on which it limits what is right for the user."""
        scores = classifier("constraints", self._embedder).scores(texts, vectors)
        return [frozenset(_applying(one, _APPLIES)) for one in scores]

    def asking(self, pair: Pair, found: Sequence[Sentence]) -> Asking:
        """Whether an input with these sentences only asks, and what came of it."""
        rest = [one for one in found if one.kind != "chat"]
        if {one.kind for one in rest} != {"question"} or len(pair.input) > _LONGEST_QUESTION:
            return Asking.NO
        may_tell = any(one.states >= _TELLS for one in rest)
        kinds = self._scores("kinds", pair.input)
        kind = max(kinds, key=kinds.__getitem__)
        if kind in ("task", "personal") and not has_question_mark(pair.input):
            return Asking.NO  # an order may tell something, as "add milk to my list" does
        looks_up = kind in (*ABOUT_THE_PAST, "profile")
        if may_tell and not (looks_up and all(one.confidence >= _ONLY_ASKS for one in rest)):
            return Asking.DENIED if looks_up and self.denies(pair.reply) else Asking.NO
        may_deny = looks_up or len(pair.reply) <= SHORT_REPLY
        if not pair.reply or (may_deny and self.denies(pair.reply)):
            return Asking.DENIED
        return Asking.LOOK_UP if looks_up else Asking.QUESTION

    def denies(self, reply: str) -> bool:
        """Whether a reply opens by saying that the assistant does not know."""
        for sentence in sentences(reply[:_OPENING])[:2]:
            scores = self._scores("denials", sentence)
            if scores["leads_in"] < max(scores["denies"], scores["answers"]):
                return scores["denies"] >= _DENIES
        return False

    def reacts(self, text: str) -> bool:
        """Whether an input opens by taking up the last reply."""
        spans = clauses(text, (0, 2 * _LEAD_IN))
        opening = "".join(sentences(text[slice(*spans[0])])[:1]) if spans else ""
        return 0 < len(opening) < _LEAD_IN and self._scores("statements", opening)["chat"] >= _CHAT

    def pushback(self, text: str, found: Sequence[Sentence]) -> str:
        """How an input with these sentences objects to the last reply; empty if it does not."""
        lines = (text[one.start : one.end] for one in found[:_OBJECTING_SENTENCES])
        kinds = [self.label("pushback", line, least=_OBJECTS) for line in lines]
        is_interjection = bool(found) and found[0].end - found[0].start <= _INTERJECTION
        if {"disputes", "reminds"}.isdisjoint(kinds[: 2 if is_interjection else 1]):
            return ""
        if "reminds" in kinds:
            return "reminds"
        told = (one for one, kind in zip(found, kinds, strict=False) if kind != "disputes")
        is_news = "informs" in kinds or any(one.kind in _NEWS for one in told)
        return "informs" if is_news else "disputes"

    def label(self, name: str, text: str, *, least: float = 0.0) -> str:
        """The best label of the classifier `name`; empty if it scores under `least`."""
        scores = self._scores(name, text)
        best = max(scores, key=scores.__getitem__)
        return best if scores[best] >= least else ""

    def _read(self, text: str) -> Reading:
        """What kind of input this is, and which of the user's circumstances it depends on."""
        if not any(map(str.isalnum, text)) and not has_question_mark(text):
            return Reading(kind="small_talk", confidence=1.0)
        sentence_kinds = {one.kind for one in self.sentences([text])[0]}
        if "forget" in sentence_kinds:
            return Reading(kind="forget", confidence=1.0)
        text = ends(without_code(text).strip() or text, _READ_CHARACTERS)
        kinds, needs = self._scores("kinds", text), self._scores("needs", text)
        biased = kinds | {kind: kinds[kind] - _RECALL_BIAS for kind in _NEEDS_NO_MEMORY}
        kind = max(biased, key=biased.__getitem__)
        best_narrow = max(kinds.keys() - _BROAD, key=lambda kind: (kinds[kind], kind))
        if kind in _BROAD and kinds[kind] < min(_SURE, kinds[best_narrow] + _CLEAR_LEAD):
            kind = best_narrow
        asks = "question" in sentence_kinds or has_question_mark(text)
        # Otherwise the model would be told that memory has no answer, when nothing was asked of it.
        if kind in ("fact", "list", *_BROAD) and "question" not in sentence_kinds:
            if "about_wording" in sentence_kinds:
                kind = "task"
            elif not (sentence_kinds.isdisjoint(get_args(EntryKind)) or asks):
                kind = "personal"
        may_follow = kind not in _BROAD and (asks or kind != "small_talk")
        may_follow = may_follow and len(text) <= _LONGEST_FOLLOW_UP
        return Reading(
            kind=kind,
            confidence=round(min(max(kinds[kind], 0.0), 1.0), 2),
            needs=_applying(needs, _APPLIES_ANYWAY if kind in _NEEDS_NO_MEMORY else _APPLIES),
            asks=asks,
            follows=may_follow and self._scores("leaning", text)["leans"] >= _FOLLOWS,
        )

    def _corrects(self, opening: str) -> bool:
        """Whether a message that opens like this corrects the one before it."""
        return self._scores("corrections", opening)["corrects"] >= _CORRECTS

    def _scores(self, name: str, text: str) -> dict[str, float]:
        return classifier(name, self._embedder).scores([text], self.vector(text))[0]


def reader_of(snapshot: Snapshot, embedder: Embedder) -> Reader:
    """A store's reader. A forget reloads the store, which drops the reader and its cached text."""
    return snapshot.pairs.index(f"reader on {id(embedder)}", lambda: Reader(embedder))


def has_question_mark(text: str) -> bool:
    """Whether a text has an ASCII or a full-width question mark."""
    return any(mark in text for mark in QUESTION_MARKS)


def _applying(scores: dict[str, float], least: float) -> tuple[str, ...]:
    bars = {name: max(least, _APPLIES_BY_NAME.get(name, 0)) for name in scores if name != "none"}
    return tuple(name for name, bar in bars.items() if scores[name] >= bar)
