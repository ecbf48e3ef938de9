"""Later replies that repeated something which only the given pairs could have told them."""

import re
from collections.abc import Sequence

from recallscope.records.memory import Pair
from recallscope.text.folding import fold_spacing
from recallscope.text.names import key_terms

_TOKEN = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+(?:-\w+)*")
_RUN = 6  # words in a row
_SHORTEST_TERM = 3

Mark = str | tuple[str, ...]


def marks_of(texts: Sequence[str]) -> set[Mark]:
    """The names and numbers in the texts, and every run of six words."""
    terms = {
        fold_spacing(term)
        for text in texts
        for term in key_terms(text)
        if len(term) >= _SHORTEST_TERM
    }
    marks: set[Mark] = {*terms}
    for text in texts:
        marks.update(mark for mark in _tokens(text) if isinstance(mark, tuple))
    return marks


def shared(marks: set[Mark], text: str) -> set[Mark]:
    """Those of the marks that `text` has."""
    return marks.intersection(_tokens(text))


def find_echoes(marks: set[Mark], earlier: Sequence[Pair], later: Sequence[Pair]) -> list[Pair]:
    """The later pairs whose reply has a mark that no earlier pair and no later input has."""
    own = set(marks)
    for text in [*(pair.text for pair in earlier), *(pair.input for pair in later)]:
        if not own:
            return []
        own -= shared(own, text)
    return [pair for pair in later if shared(own, pair.reply)]


def _tokens(text: str) -> list[Mark]:
    words = _TOKEN.findall(fold_spacing(text))
    return [*words, *zip(*(words[start:] for start in range(_RUN)), strict=False)]
