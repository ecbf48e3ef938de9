"""Finding the stretches of a prompt, a check or a summary that were taken from erased text."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from recallscope.forget.clues import Clues, clues_in, spaced
from recallscope.forget.own_words import own_words
from recallscope.text.folding import Span, squeezed
from recallscope.text.markdown import blocks, without_code
from recallscope.text.sentences import sentences
from recallscope.text.words import content_words

_GAP = re.compile(r"\[…\]|…|\n|” “")
_OPENING = (20, 60)  # a text is recognised by its first 60 letters, if it has 20


class Quotes:
    """Recognises text that comes from `erased` and is not also found in `staying`."""

    def __init__(self, erased: Iterable[str], staying: Iterable[str] = ()) -> None:
        self._erased, self._staying = list(filter(None, erased)), list(staying)

    def spans(self, text: str, *, reworded: bool = False) -> list[Span]:
        """The sentences that are copied from erased text, or contain a clue that only it has.

        With `reworded`, one ordinary word that only the erased text has is enough.
        """
        if not self._erased:
            return []
        found = []
        for start, end in _sentences(text):
            bare = squeezed(text[start:end])
            if bare not in self._staying_text and (
                bare in self._erased_text or self.reveals(text[start:end], reworded=reworded)
            ):
                found.append((start, end))
        return found

    def copied(self, text: str) -> list[Span]:
        """The sentences that are word for word in the texts that stay."""
        return [(a, b) for a, b in _sentences(text) if squeezed(text[a:b]) in self._staying_text]

    def reveals(self, text: str, *, reworded: bool = False) -> bool:
        """Whether a short text has a name, number or run of words that only erased text has."""
        return bool(clues_in(self._clues, text) or (reworded and clues_in(self._words, text)))

    def has_opening_in(self, text: str) -> bool:
        """Whether a text holds the start of an erased one."""
        bare = squeezed(text)
        return any(opening in bare for opening in self._openings)

    @cached_property
    def _openings(self) -> set[str]:
        starts = (squeezed(text[:1000])[: _OPENING[1]] for text in self._erased)
        return {start for start in starts if len(start) >= _OPENING[0]}

    @cached_property
    def _erased_text(self) -> str:
        return _quotable_forms(self._erased)

    @cached_property
    def _staying_text(self) -> str:
        return _quotable_forms(self._staying)

    @cached_property
    def _clues(self) -> set[str]:
        return self._only_erased(Clues.of(self._erased).strong)

    @cached_property
    def _words(self) -> set[str]:
        found = content_words(" ".join(self._erased))
        return self._only_erased({spaced(word).strip() for word in found if len(word.encode()) > 4})

    def _only_erased(self, clues: set[str]) -> set[str]:
        return clues - clues_in(clues, "\n".join(self._staying))


def _quotable_forms(texts: list[str]) -> str:
    """The texts in each form that an excerpt is cut from."""
    forms = [*texts, *(without_code(text) for text in texts if "```" in text)]
    forms += ["\n".join(block.line for block in blocks(text)) for text in texts if "&" in text]
    return " ".join(map(squeezed, forms))


def _sentences(text: str) -> Iterator[Span]:
    """Where the sentences are, less our own words and the marks of gaps."""
    blanked = own_words().sub(lambda match: "\n" * len(match[0]), text)
    blanked = _GAP.sub(lambda match: "\n" * len(match[0]), blanked)
    at = 0
    for sentence in sentences(blanked):
        start = blanked.index(sentence, at)
        yield start, (at := start + len(sentence))
