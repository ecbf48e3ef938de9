"""Every run of tokens that recurs in a series of texts, as arrays."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np

from recallscope.audit.drift.change import Floats, Hits, Ints
from recallscope.text.phrases import BREAK, END, START, Tokens, tokenise, weight

_START, _BREAK, _END = range(3)
_LONGEST = 7  # tokens; a longer phrase is found by its parts and then grown
_GROW_SHARE = 0.8
_GROWN = 60
_LONG_TOKENS = 120
_ELSEWHERE = 1.2


@dataclass(frozen=True)
class Grams:
    """Gram `gram[i]` stands in text `text[i]` without echoing its context. Sorted by both."""

    gram: Ints
    text: Ints
    start: Ints  # for each gram, one place where it stands in the corpus
    length: Ints
    uses: Ints  # for each gram, how often it stands in the texts
    said: Ints  # for each gram, how many contexts hold it


class Corpus:
    """Texts, then the context of each, as one array of token numbers."""

    def __init__(self, texts: Sequence[str], contexts: Sequence[Sequence[str]]) -> None:
        numbers: dict[str, int] = defaultdict(count(3).__next__)
        numbers.update({START: _START, BREAK: _BREAK, END: _END})
        parts = [[numbers[token] for token in tokenise(text)] for text in texts]
        parts += [[numbers[t] for text in group for t in tokenise(text)] for group in contexts]
        lengths = [len(part) for part in parts]
        self._numbers = dict(numbers)
        self.size = len(texts)
        self.lengths: Ints = np.array(lengths[: self.size])
        # Long texts hold most common words by chance, so they get stricter rules.
        self.is_long = bool(self.size and self.lengths.mean() > _LONG_TOKENS)
        self.vocabulary = list(numbers)
        self.tokens: Ints = np.array([token for part in parts for token in part], np.int64)
        self.owner: Ints = np.repeat(np.arange(len(parts)), lengths)
        self.weights = np.array([weight(token) for token in self.vocabulary])
        self._has_digit = np.array([any(map(str.isdigit, token)) for token in self.vocabulary])
        self._own = self.tokens[: int(self.lengths.sum())]

    def grams(self, *, least: int, lookback: int) -> Grams:
        """The longest forms of the runs that `least` texts hold.

        A use is an echo if the text's context, or one of the `lookback` before it, has the run.
        """
        found: list[tuple[Ints, ...]] = []
        total = 0
        for length, places, ids, keep in self._runs(least):
            cells = np.unique((ids * 2 * self.size + self.owner[places])[keep[ids]])
            gram, owner = np.divmod(cells, 2 * self.size)
            own = owner < self.size
            echoes = np.concatenate([cells[~own] - self.size + b for b in range(lookback + 1)])
            fresh = own & ~np.isin(cells, echoes)
            start = np.zeros(len(keep), np.int64)
            start[ids] = places
            said = np.bincount(gram[~own], minlength=len(keep))
            renumbered = np.cumsum(keep) - 1 + total
            lengths = np.full(int(keep.sum()), length)
            uses = np.bincount(ids[self.owner[places] < self.size], minlength=len(keep))
            columns = (start[keep], lengths, uses[keep], said[keep])
            found.append((renumbered[gram[fresh]], owner[fresh], *columns))
            total += len(lengths)
        return Grams(*(np.concatenate(column) for column in zip(*found, strict=True)))

    def places(self, start: int, length: int, since: int) -> Ints:
        """Where the run at `start` stands in the texts from number `since` on."""
        places = np.flatnonzero(self._own[: len(self._own) - length + 1] == self.tokens[start])
        for offset in range(1, length):
            places = places[self.tokens[places + offset] == self.tokens[start + offset]]
        return places[self.owner[places] >= since]

    def holding(self, tokens: Tokens) -> Hits:
        """Which texts hold a run of the corpus's tokens."""
        first, *rest = (self._numbers[token] for token in tokens)
        places = np.flatnonzero(self._own[: len(self._own) - len(rest)] == first)
        for offset, number in enumerate(rest, 1):
            places = places[self.tokens[places + offset] == number]
        return np.bincount(self.owner[places], minlength=self.size) > 0

    def grow(self, places: Ints, length: int) -> tuple[Ints, int]:
        """Widen a run for as long as nearly all its uses go on alike."""
        for step in (-1, 1):
            while length < _GROWN:
                edge = places if step < 0 else places + length - 1
                if self.tokens[edge[0]] in (_START, _END):
                    break
                beside = self.tokens[edge + step]
                agree = beside == np.bincount(beside).argmax()
                if agree.mean() < _GROW_SHARE or self._has_digit[beside[agree][0]]:
                    break
                places, length = places[agree] + min(step, 0), length + 1
        return places, length

    def spell(self, start: int, length: int) -> Tokens:
        """The tokens of a run."""
        return tuple(self.vocabulary[token] for token in self.tokens[start : start + length])

    def classes(self, grams: Grams) -> tuple[Ints, Ints]:
        """Each gram's shape (0 to 3: how far it is set off) and its size (1 to 3 words)."""
        first, last = self.tokens[grams.start], self.tokens[grams.start + grams.length - 1]
        set_off = (first <= _END) & (last <= _END)
        at_edge = (first == _START) | (last == _END)
        size = np.ceil(self._words(grams.start, grams.length)).clip(1, 3).astype(np.int64)
        return set_off * 2 + at_edge, size

    def are_idioms(self, grams: Grams) -> Hits:
        """Whether each gram has several words, one of which hardly stands anywhere else."""
        counts = np.bincount(self._own, minlength=len(self.vocabulary))
        offsets = np.minimum(np.arange(_LONGEST), grams.length[:, None] - 1)
        rarest = counts[self.tokens[grams.start[:, None] + offsets]].min(axis=1)
        is_long = self._words(grams.start, grams.length) > 1
        return np.asarray(is_long & (rarest <= _ELSEWHERE * grams.uses))

    def _words(self, start: Ints, length: Ints | int) -> Floats:
        running = np.concatenate([[0.0], np.cumsum(self.weights[self.tokens])])
        words: Floats = running[start + length] - running[start]
        return words

    def _runs(self, least: int) -> list[tuple[int, Ints, Ints, Hits]]:
        """By length: the places of frequent runs, their numbers, and which numbers to keep."""
        places, keys = np.arange(len(self.tokens)), self.tokens
        runs: list[tuple[int, Ints, Ints, Hits]] = []
        shorter = shorter_counts = np.zeros(0, np.int64)
        for length in range(1, _LONGEST + 1):
            distinct, ids = np.unique(keys, return_inverse=True)
            own = self.owner[places] < self.size
            cells = np.unique(ids[own] * self.size + self.owner[places[own]])
            counts = np.bincount(cells // self.size, minlength=len(distinct))
            if length == 1:  # numbers are content, and never a habit
                counts[self._has_digit[distinct]] = 0
            frequent = counts[ids] >= least
            places, ids = places[frequent], ids[frequent]
            keep = counts >= least
            keep[ids[self._words(places, length) == 0]] = False
            if runs:  # drop a shorter run that only ever occurs inside this one
                for part in (shorter[places], shorter[places + 1]):
                    runs[-1][3][part[shorter_counts[part] == counts[ids]]] = False
            runs.append((length, places, ids, keep))
            shorter, shorter_counts = np.full(len(self.tokens), -1), counts
            shorter[places] = ids
            goes_on = self.tokens[places + length - 1] != _END
            goes_on[goes_on] = shorter[places[goes_on] + 1] >= 0
            places = places[goes_on]
            keys = ids[goes_on] * len(self.vocabulary) + self.tokens[places + length]
        return runs
