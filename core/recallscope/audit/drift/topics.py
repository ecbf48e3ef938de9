"""Telling the vocabulary of a topic from a habit, by the replies themselves.

A habit comes once in a reply, whatever the reply is about. A topic's words come again and again,
stand in headings, and bring other words along.
"""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from recallscope.audit.drift.change import Floats
from recallscope.audit.drift.confounders import Hits
from recallscope.audit.drift.grams import Corpus
from recallscope.audit.drift.vocabulary import is_address
from recallscope.text.phrases import END, START, Tokens, bare, is_formula, pattern, readable, spell
from recallscope.text.words import content_words

_REPEATED_SHARE = 0.25
_COMPANY = 2.7  # standard deviations
_DRAWS = 200
_CAPITAL = re.compile(r"[A-Z][A-Za-z]")
_USER_SAID = 3  # inputs


class Topics:
    """The sampled replies, as tokens and as they were written, with the user's words."""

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
        return self._company(tokens, hits, split) > _COMPANY / (3 if is_repeated else 1)

    @cached_property
    def _said(self) -> Counter[str]:
        return Counter(word for text in self._inputs for word in content_words(readable(text)))

    def _company(self, tokens: Tokens, hits: Hits, split: int) -> float:
        """How much more alike the later replies that hold it are than as many drawn by chance."""
        own = [self._corpus.vocabulary.index(word) for word in bare(tokens)]
        table = np.delete(self._table[split:], own, axis=1)
        table /= np.maximum(np.linalg.norm(table, axis=1, keepdims=True), 1e-9)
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
