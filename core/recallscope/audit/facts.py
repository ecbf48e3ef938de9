"""Which memories hold a fact that the user words in their own way.

Embeddings alone cannot tell "my cat is Miso" from "my cat is Felix", and words alone miss "kitten"
for "cat". So a match needs both, and a name or a number has to be there as it is.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import log
from typing import Any

import numpy as np

from recallscope.errors import InputError
from recallscope.models.embedder import Embedder
from recallscope.recall.arrays import Mask, Scores, best_rows
from recallscope.recall.closeness import closeness, unrelated_cosine
from recallscope.recall.keywords import bm25
from recallscope.recall.postings import Postings
from recallscope.records.memory import Item
from recallscope.store.level import Level
from recallscope.text.clean import clean_text
from recallscope.text.folding import fold
from recallscope.text.numbers import in_digits
from recallscope.text.sentences import QUESTION_MARKS, sentences
from recallscope.text.words import words

MAX_FACT_CHARACTERS = 2000
_HOLDS = 0.45  # the least strength, which is the mean of word overlap and closeness in meaning
CONVINCING = 0.65
_NEARLY_BEST = 0.08
_MISSING_ANSWER_PENALTY = 0.3
_SYNONYM = 0.56
_ASKED_WEIGHT = 0.5  # a word of the question says less about the answer
_SHORTLIST = 20
_CHECKED_FOR_SYNONYMS = 4
_PASSAGE_WORDS = 80
_MOST_QUOTES = 500

_UNRELATED_WORDS = ("invoice", "granite", "whistle", "referee", "yellow", "library", "quickly")
_FILLER = frozenset(words("user assistant said says told mentioned someone somebody something"))
_WORD = re.compile(r"[^\s!-&(-/:-@\[-`{-~]+")
_NAME = re.compile(r"(?<=[^\s.!?:] )\w+")


@dataclass(frozen=True, slots=True, kw_only=True)
class Match:
    """A memory beside a fact. `strength` is 1 where it has the fact's very words."""

    item: Item
    strength: float
    missing: tuple[str, ...] = ()  # words of the fact that it has no counterpart for
    only_asks: bool = False  # it has the fact's words in a question, and does not state them

    @property
    def holds(self) -> bool:
        """Whether it is close enough to count as saying the fact."""
        return self.strength >= _HOLDS


def check_fact(fact: object) -> str:
    """The fact as it is searched for, or an `InputError`."""
    if not isinstance(fact, str) or not fact.strip():
        raise InputError("Give the fact that you expected, in any words.")
    if len(fact) > MAX_FACT_CHARACTERS:
        raise InputError(f"A fact may have at most {MAX_FACT_CHARACTERS:,} characters.")
    return clean_text(fact).strip()


def holders(matches: Sequence[Match]) -> list[Match]:
    """Those of the matches, given best first, that say the fact about as well as the best."""
    holding = [match for match in matches if match.holds]
    # Someone who debugs a miss has often asked about the fact before; that is not its source.
    holding = [match for match in holding if not match.only_asks] or holding
    return [match for match in holding if match.strength >= holding[0].strength - _NEARLY_BEST]


class Fact:
    """What the user expected to be recalled for a question."""

    def __init__(self, text: str, embedder: Embedder, question: str = "") -> None:
        self.text = check_fact(text)
        self._embedder = embedder
        tokens = dict(_tokens(self.text))
        self._words = {term: tokens[term] for term in tokens if term not in _FILLER} or tokens
        self._answer = self._words.keys() - dict(_tokens(question[:MAX_FACT_CHARACTERS])).keys()
        names = [name for name in _NAME.findall(self.text) if name.istitle()]
        literal = set() if self.text.istitle() else set(words(" ".join(names)))
        literal |= {term for term, word in self._words.items() if re.search(r"\d", word)}
        self._literal = literal & self._answer

    def matches(self, level: Level[Any], among: Mask) -> list[Match]:
        """The rows that come closest, best first; only the word-for-word ones, if any is."""
        if not among.any():
            return []
        keywords = bm25(level, words(self.text))
        quotes = [
            Match(item=item, strength=1.0, only_asks=self._only_asks(item))
            for item in self._quotes(level, among, keywords)
        ]
        if not all(match.only_asks for match in quotes):
            return quotes
        quoted = {match.item.id for match in quotes}
        return quotes + [m for m in self._loose(level, among, keywords) if m.item.id not in quoted]

    def words_in(self, text: str) -> set[str]:
        """The terms of the fact that a text has."""
        return self._words.keys() & dict(_tokens(text)).keys()

    def _only_asks(self, item: Item) -> bool:
        stated = [line for line in sentences(item.text) if not line.endswith(QUESTION_MARKS)]
        said = self.words_in(item.text)
        return bool(said) and 2 * len(self.words_in(" ".join(stated))) <= len(said)

    def _loose(self, level: Level[Any], among: Mask, keywords: Scores) -> list[Match]:
        near = self._closeness(level, among)
        shortlist = {
            *best_rows(keywords, among & (keywords > 0), _SHORTLIST).tolist(),
            *best_rows(near, among & level.embedded, _SHORTLIST).tolist(),
        }
        weights = self._weights(level)
        passages = {row: _best_passage(level[row], weights) for row in shortlist}
        found = {row: weights.keys() & passage.keys() for row, passage in passages.items()}

        def judge(row: int) -> Match:
            return self._judge(level[row], found[row], weights, float(near[row]))

        judged = {row: judge(row) for row in sorted(shortlist)}
        # Finding synonyms needs the embedder, so it is done only for doubtful matches.
        doubtful = sorted(judged, key=lambda row: -near[row])[:_CHECKED_FOR_SYNONYMS]
        if holding := [row for row, one in judged.items() if one.holds and not one.only_asks]:
            best = max(holding, key=lambda row: judged[row].strength)
            doubtful = [best] if judged[best].strength < CONVINCING else []
        for row in doubtful:
            found[row] |= self._synonyms(weights.keys() - found[row], passages[row])
            judged[row] = judge(row)
        return sorted(judged.values(), key=lambda match: -match.strength)

    def _quotes(self, level: Level[Any], among: Mask, keywords: Scores) -> list[Item]:
        index, terms = Postings.of(level), set(words(self.text))
        counts = np.zeros(level.size, np.int32)
        for term in terms:
            counts[index.find(term, level.size)[0]] += 1
        rows = best_rows(keywords, among & (counts == len(terms)), _MOST_QUOTES if terms else 10**9)
        phrase = _spaced(self.text) or self.text
        whole = re.compile(rf"(?<![a-z0-9]){re.escape(phrase)}(?![a-z0-9])")
        return [item for item in level.take(rows) if whole.search(_spaced(item.text) or item.text)]

    @cached_property
    def _vector(self) -> Scores:
        vector: Scores = self._embedder.queries([self.text])[0]
        return vector

    def _closeness(self, level: Level[Any], among: Mask) -> Scores:
        zero = unrelated_cosine(self._embedder, level, self._vector)
        return closeness(np.maximum(*level.cosines(self._vector, among)), zero)

    def _weights(self, level: Level[Any]) -> dict[str, float]:
        """Rare words count most. A word that the store lacks is weighted as if it occurred once."""
        index, weights = Postings.of(level), {}
        for term in self._words:
            rows = max(len(index.find(term, level.size)[0]), 1)
            share = 1.0 if term in self._answer else _ASKED_WEIGHT
            weights[term] = share * log(1 + level.size / rows)
        return weights

    def _judge(self, item: Item, found: set[str], weights: dict[str, float], near: float) -> Match:
        shared = sum(weights[term] for term in found) / (sum(weights.values()) or 1)
        strength = min((shared + near) / 2, 0.99)
        if self._literal - found or (self._answer and not self._answer & found):
            strength -= _MISSING_ANSWER_PENALTY
        missing = tuple(dict.fromkeys(w for term, w in self._words.items() if term not in found))
        only_asks = strength >= _HOLDS and self._only_asks(item)
        return Match(item=item, strength=max(strength, 0.0), missing=missing, only_asks=only_asks)

    def _synonyms(self, lacking: set[str], passage: dict[str, str]) -> set[str]:
        """The lacking terms for which the passage has another word of the same meaning."""
        wanted = sorted(term for term in lacking - self._literal if len(term) > 2)
        spare = [word for term, word in passage.items() if term not in self._words]
        if not wanted or not spare:
            return set()
        own = self._embedder.queries([self._words[term].lower() for term in wanted])
        cosines = own @ self._embedder.queries([*_UNRELATED_WORDS, *map(str.lower, spare)]).T
        zero = np.median(cosines[:, : len(_UNRELATED_WORDS)], axis=1)
        best = cosines[:, len(_UNRELATED_WORDS) :].max(axis=1)
        close = best - zero >= _SYNONYM * (1 - zero)
        return {term for term, is_close in zip(wanted, close, strict=True) if is_close}


def _tokens(text: str) -> list[tuple[str, str]]:
    """Each search term with the word that it came from."""
    tokens = []
    for word in _WORD.findall(in_digits(text)):
        terms = words(word)
        tokens += [(term, term if len(terms) > 1 else word) for term in terms]
    return tokens


def _best_passage(item: Item, weights: dict[str, float]) -> dict[str, str]:
    """The stretch with most of the fact's words: a long text has many of them just by chance."""
    tokens = _tokens(item.text)
    starts = range(0, max(len(tokens) - _PASSAGE_WORDS // 2, 1), _PASSAGE_WORDS // 2)
    stretches = (dict(tokens[at : at + _PASSAGE_WORDS]) for at in starts)
    best = max(stretches, key=lambda stretch: sum(weights.get(term, 0) for term in stretch))
    if item.time:  # "in March 2024" is true of a pair that only says "today"
        best |= dict(_tokens(f"{item.time.day} {item.time:%B %Y}"))
    return best


def _spaced(text: str) -> str:
    return " ".join(_WORD.findall(fold(text).replace("’", "'")))
