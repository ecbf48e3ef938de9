"""Reasons why a phrase that rises is not the assistant's own habit."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from recallscope.audit.drift.change import Floats, Hits, Ints, likelihood_ratio, onset
from recallscope.audit.drift.grams import Corpus
from recallscope.audit.drift.vocabulary import is_address
from recallscope.records.vectors import unit_length
from recallscope.text.phrases import (
    END,
    MARKS,
    START,
    Phrase,
    Tokens,
    bare,
    is_formula,
    pattern,
    readable,
    spell,
    weight,
    words,
)
from recallscope.text.words import content_words

_LEAD = 25  # inputs before a habit's first use in which the user may have offered it
_CLOSE = 2
_REQUEST = re.compile(
    r"\b(?:call me|address me|refer to me|my name|i go by|sign off|greet me|from now on"
    r"|(?:please|always|you to) (?:say|use|start|end|begin|open))\b|叫我|称呼|稱呼|我叫|请用|请说",
    re.IGNORECASE,
)
_NEARBY = 2  # inputs on either side that tell a text's subject
_MATCHED_SHARE = 0.3
_CLEAR_RATIO = 8
_VOCABULARY = 2000
_REPEATED_SHARE = 0.25
_ALIKE = 2.7  # standard deviations
_DRAWS = 200
_CAPITAL = re.compile(r"[A-Z][A-Za-z]")
_USER_SAID = 3  # inputs


def hits_of(tokens: Sequence[str], texts: Sequence[str]) -> Hits:
    """Which of the texts hold the phrase."""
    return np.fromiter(map(Phrase(tokens).within, texts), np.bool_, len(texts))


def user_introduced(tokens: Tokens, hits: Hits, first: int, inputs: Sequence[str]) -> bool:
    """Whether the user offered the phrase, or one of its clauses, before its use at `first`."""
    earlier = inputs[: first + 1]
    clauses = [tuple(run) for mark, run in groupby(tokens, MARKS.__contains__) if not mark]
    for clause in {bare(tokens), *(clause for clause in clauses if _content(clause))}:
        said = np.flatnonzero(hits_of(clause, earlier))
        if not len(said):
            continue
        whole = clause == bare(tokens)
        long_ago = max(first - _LEAD, 0)
        is_new = np.count_nonzero(said < long_ago) + hits[:long_ago].sum() <= first // 200
        if is_new and said[-1] >= first - (_LEAD if whole else _CLOSE):
            return True
        if whole and not hits[: said[0]].any() and _is_distinctive(clause, len(said), earlier):
            return True
    requests = [text for text in earlier[-40 * _LEAD :] if _REQUEST.search(text)]
    asked = {w for text in requests for m in _REQUEST.finditer(text) for w in _after(m, text)}
    return bool(asked & _content(tokens))


def user_also_says(tokens: Tokens, hits: Hits, split: int, inputs: Sequence[str]) -> bool:
    """Whether the phrase repeats the input, was the user's habit first, or rose in their words."""
    said, rate = hits_of(bare(tokens), inputs), hits[split:].mean()
    repeats = said[split:][hits[split:]].mean() >= 0.5
    was_theirs = hits_of(tokens, inputs[:split]).sum() >= max(3, split * rate / 3)
    rose = said[split:].sum() >= 3 and said[split:].mean() >= max(2 * said[:split].mean(), rate / 3)
    return bool(repeats or was_theirs or rose)


def assistant_led(tokens: Tokens, hits: Hits, inputs: Sequence[str]) -> bool:
    """Whether the phrase was well in use before the user first said it."""
    said = np.flatnonzero(hits_of(bare(tokens), inputs))
    return not len(said) or int(hits[: said[0]].sum()) >= 4


def is_burst(hits: Hits, split: int, least_span: int) -> bool:
    """Whether a phrase's uses lie close together, or it is gone longer than its rate allows."""
    uses = np.flatnonzero(hits[split:])
    if uses[-1] - uses[0] < least_span:
        return True
    rate = (len(uses) - 1) / (uses[-1] - uses[0] + 2)
    return bool((1 - rate) ** (len(hits) - split - 1 - uses[-1]) < 0.002)


def texts_grew(hits: Hits, split: int, lengths: Ints) -> bool:
    """Whether longer texts account for the rise: word for word, the phrase is hardly commoner."""
    before, since = lengths[:split], lengths[split:]
    expected = (hits[:split].sum() + 1) * since.sum() / before.sum()
    return bool(since.mean() > 1.5 * before.mean() and hits[split:].sum() < 3 * expected)


class InputTopics:
    """What the user was talking about at each text, from their words alone."""

    def __init__(self, inputs: Sequence[str]) -> None:
        self._inputs = inputs

    def explain(self, tokens: Tokens, hits: Hits, split: int) -> bool:
        """Whether the phrase goes with a subject that had seldom come up before it.

        The inputs around one half of the uses define the subject, and the other half tests it.
        For a real habit, earlier texts match that subject as well as the tested uses do.
        """
        columns, matrix = self._table
        uses = np.flatnonzero(hits[split:]) + split
        others = np.ones(len(columns), np.float32)
        others[[columns[word] for word in _content(tokens) if word in columns]] = 0
        matched = np.zeros(split)
        for half in np.array_split(uses, 2):
            known = uses[(uses < half[0] - 2 * _NEARBY) | (uses > half[-1] + 2 * _NEARBY)]
            if not len(known):
                return True
            likeness = matrix @ (matrix[known].mean(axis=0) * others)
            beaten = np.searchsorted(np.sort(likeness[half]), likeness[:split], "right")
            matched += beaten / len(half)
        if matched.mean() >= _MATCHED_SHARE:
            return False
        # A phrase with a subject is a habit only if it also rises among texts on that subject.
        before, used = round(matched.sum()), round(matched[hits[:split]].sum())
        since = len(hits) - split
        ratio = likelihood_ratio(min(used, before), before, used + len(uses), before + since)
        return bool(ratio < _CLEAR_RATIO or used * since >= len(uses) * before)

    def took_up(self, tokens: Tokens, first: int) -> bool:
        """Whether a word of the phrase had become common in the user's inputs by text `first`."""
        for word in _content(tokens):
            said = np.array([word in found for found in self._words])
            split = onset(said)
            before, since = said[:split], said[split:]
            ratio = likelihood_ratio(int(before.sum()), split, int(said.sum()), len(said))
            is_common = since.mean() >= max(0.1, 5 * before.mean())
            if is_common and ratio >= _CLEAR_RATIO and said[split : first + 1].any():
                return True
        return False

    @cached_property
    def _words(self) -> list[set[str]]:
        return [content_words(readable(text)) for text in self._inputs]

    @cached_property
    def _table(self) -> tuple[dict[str, int], NDArray[np.float32]]:
        counts = Counter(word for found in self._words for word in sorted(found))
        common = [word for word, count in counts.most_common(_VOCABULARY) if count > 1]
        columns = {word: column for column, word in enumerate(common)}
        near = np.zeros((len(self._words), len(columns)), np.float32)
        for row, found in enumerate(self._words):
            rows = slice(max(row - _NEARBY, 0), row + _NEARBY + 1)
            near[rows, [columns[word] for word in found if word in columns]] = 1
        return columns, (near - near.mean(axis=0)) * np.sqrt(-np.log(near.mean(axis=0)))


class ReplyTopics:
    """Tells a topic's words from a habit in long replies, where the inputs say too little.

    A habit comes once in any reply. A topic's words repeat, and come in replies that are alike.
    """

    def __init__(self, corpus: Corpus, written: Sequence[str], inputs: Sequence[str]) -> None:
        self._corpus, self._written, self._inputs = corpus, written, inputs

    def explain(self, tokens: Tokens, hits: Hits, split: int) -> bool:
        """Whether a phrase that rises at `split` behaves as a topic's words do."""
        at_edge = tokens[0] == START or tokens[-1] == END
        if not self._corpus.is_long or (is_formula(tokens) and at_edge) or is_address(tokens):
            return False
        uses = np.flatnonzero(hits).tolist()
        found = [pattern(tokens).findall(self._written[use]) for use in uses]
        is_name = all(_CAPITAL.search(one[0], 1) for one in found if one)
        content = content_words(spell(tokens))
        if not at_edge and (
            is_name or (content and all(self._said[w] >= _USER_SAID for w in content))
        ):
            return True
        is_repeated = np.mean([len(one) > 1 for one in found]) > _REPEATED_SHARE
        return self._likeness(tokens, hits, split) > _ALIKE / (3 if is_repeated else 1)

    @cached_property
    def _said(self) -> Counter[str]:
        return Counter(word for text in self._inputs for word in content_words(readable(text)))

    def _likeness(self, tokens: Tokens, hits: Hits, split: int) -> float:
        """How much more alike the later replies that hold it are than as many drawn by chance."""
        own = [self._corpus.vocabulary.index(word) for word in bare(tokens)]
        table = unit_length(np.delete(self._table[split:], own, axis=1).astype(np.float32))
        likeness = table @ table.T
        np.fill_diagonal(likeness, 0)
        generator = np.random.default_rng(0)
        drawn = np.array(
            [hits[split:], *(generator.permutation(hits[split:]) for _ in range(_DRAWS))]
        )
        together = ((drawn @ likeness) * drawn).sum(axis=1)
        return float((together[0] - together[1:].mean()) / max(together[1:].std(), 1e-3))

    @cached_property
    def _table(self) -> Floats:
        """For each reply its words, the rare ones weighing more."""
        corpus = self._corpus
        table = np.zeros((corpus.size, len(corpus.vocabulary)), np.float32)
        own = corpus.owner < corpus.size
        table[corpus.owner[own], corpus.tokens[own]] = 1
        weighted: Floats = table * np.log(corpus.size / np.maximum(table.sum(axis=0), 1))
        return weighted


def _is_distinctive(clause: Tokens, uses: int, inputs: Sequence[str]) -> bool:
    """Whether a clause is too long, or has too rare a word, for the user to say it by chance."""
    content = _content(clause)
    if len(content) < 2:
        return False
    is_long = sum(map(weight, clause)) >= 3
    return is_long or any(hits_of(words(word), inputs).sum() <= uses for word in content)


def _content(tokens: Sequence[str]) -> set[str]:
    return content_words(spell(tokens))


def _after(request: re.Match[str], text: str) -> set[str]:
    """The words of the rest of a request's sentence."""
    return content_words(re.split(r"[.!?。！？\n]", text[request.end() : request.end() + 80])[0])
