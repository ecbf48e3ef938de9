"""Finds the words that distinguish some texts from the rest, to label them with."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import log
from typing import Self

from recallscope.text.words import STOP_WORDS, content_words, words

# A word names a thing where it follows an article or the like, or has a capital in mid-sentence.
_THING = re.compile(
    r"\b(?i:an?|the|my|our|your|his|her|their|of|for|about|on|with) (?=(\w+)(?: (\w+)\b[.,?!])?)"
    r"|(?<=[a-z,] )([A-Z]\w+)"
)
_NO_THING = 0.15  # the weight of a word that never does


@dataclass(frozen=True)
class WordUsage:
    """Of `size` texts, how many have each word, and how many name a thing by it."""

    size: int
    having: Counter[str]
    naming: Counter[str]

    @classmethod
    def of(cls, texts: Sequence[str]) -> Self:
        things = (" ".join(map(" ".join, _THING.findall(text))) for text in texts)
        having, naming = (Counter(w for t in some for w in terms(t)) for some in (texts, things))
        return cls(len(texts), having, naming)

    def telling(self, own: Counter[str], size: int, most: int, *, least: int = 2) -> list[str]:
        """The best of the words that at `least` so many of `size` texts have, by their counts."""

        def weight(word: str) -> float:
            having = max(self.having[word], 1)
            inside, overall = own[word] / size, having / self.size
            thing = min(_NO_THING + 3 * self.naming[word] / having, 1)
            return thing * inside * log(inside / overall) ** 2 if inside > overall else 0.0

        by_stem: dict[str, str] = {}
        for word in sorted(sorted(w for w in own if own[w] >= least), key=weight, reverse=True):
            if len(by_stem) == most or not weight(word):
                break
            by_stem.setdefault(" ".join(words(word)), word)
        return list(by_stem.values())


def terms(text: str) -> set[str]:
    """The words of a text that may be part of a label."""
    return {word for word in content_words(text) - STOP_WORDS if not word[0].isdigit()}
