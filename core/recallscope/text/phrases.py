"""Text as the drift audit reads it: unstemmed words, with marks for where clauses start and end.

A habit is often a common word in an uncommon place, so the places are tokens too.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from recallscope.text.folding import fold_case
from recallscope.text.markdown import rough_prose, without_code
from recallscope.text.scripts import EMOJI, UNSPACED

START, BREAK, END = "^", "|", "$"
MARKS = frozenset((START, BREAK, END))
Tokens = tuple[str, ...]

_LETTER = rf"(?:[^\W_{UNSPACED}]|[\u0300-\u036f\u0900-\u0963\u0970-\u0dff])"
_STOP = r"[.,;:!?…()\[\]*~\n—–。，、；：！？（）【】～¡¿।،؟]|(?<!\S)-+(?!\S)"
_CLOCK = r"\d{1,2}(?:[:.]\d\d)? ?(?i:[ap]\.?m)\b"  # one token, or its `pm` would be a word
_TOKEN = re.compile(rf"({_CLOCK}|{_LETTER}+(?:['-]{_LETTER}+)*|[{UNSPACED}{EMOJI}])|{_STOP}")
_SINGLE = re.compile(rf"[{UNSPACED}{EMOJI}]")
_GAP = r"[\W_]{0,12}?"
_HEAD, _TAIL = 8000, 2000  # characters read of a long text


def readable(text: str) -> str:
    """The prose of a text, without its markup; of a very long one, only the two ends."""
    if len(text) > _HEAD + _TAIL:
        text = without_code(text)
    if len(text) > _HEAD + _TAIL:
        text = f"{text[:_HEAD]}\n{text[-_TAIL:]}"
    return rough_prose(text)


def tokenise(text: str) -> list[str]:
    """`Aye, captain!` gives `^ | aye | captain | $`."""
    tokens = [START, BREAK]
    for word in _TOKEN.findall(fold_case(readable(text))):
        if word:
            tokens.append(word)
        elif tokens[-1] not in MARKS:
            tokens.append(BREAK)
    return [*tokens, END] if tokens[-1] == BREAK else [*tokens, BREAK, END]


def bare(tokens: Iterable[str]) -> Tokens:
    """The words alone."""
    return tuple(token for token in tokens if token not in MARKS)


def unplaced(tokens: Tokens) -> Tokens:
    """Without the marks at its ends."""
    inside = [at for at, token in enumerate(tokens) if token not in MARKS]
    return tokens[inside[0] : inside[-1] + 1] if inside else ()


def is_set_off(tokens: Tokens) -> bool:
    """Whether a phrase is a clause of its own."""
    return tokens[0] in MARKS and tokens[-1] in MARKS


def is_formula(tokens: Tokens) -> bool:
    """Whether a phrase is a clause of its own, but not the whole text."""
    return is_set_off(tokens) and (tokens[0], tokens[-1]) != (START, END)


def words(text: str) -> Tokens:
    """The words of a text, in order."""
    return bare(tokenise(text))


def is_single(token: str) -> bool:
    """Whether a token is one character of a script without spaces, or an emoji."""
    return bool(_SINGLE.match(token))


def weight(token: str) -> float:
    """A token's length in words: 0 for a mark, and a half for a single character or emoji."""
    return 0.0 if token in MARKS else 0.5 if is_single(token) else 1.0


def spell(tokens: Iterable[str]) -> str:
    """The words as text."""
    return " ".join("".join(t if is_single(t) else f" {t} " for t in bare(tokens)).split())


def pattern(tokens: Sequence[str]) -> re.Pattern[str]:
    """Finds the words of `tokens` in a row, whatever their case and the punctuation between."""
    found = bare(tokens)
    if not found:
        return re.compile(r"(?!)")
    body = _spelled(found[0])
    for before, word in pairwise(found):
        joined = is_single(before) or is_single(word)
        body += (_GAP if joined else r"[\W_]{1,12}") + _spelled(word)
    left = "" if is_single(found[0]) else f"(?<!{_LETTER})"
    right = "" if is_single(found[-1]) else f"(?!{_LETTER})"
    return re.compile(left + body + right, re.IGNORECASE)


class Phrase:
    """Tells which texts hold a run of tokens."""

    def __init__(self, tokens: Sequence[str]) -> None:
        self.pattern = pattern(tokens)
        self._longest = max(bare(tokens), key=len, default="")
        self._placed = f" {' '.join(tokens)} " if MARKS & {*tokens[:1], *tokens[-1:]} else ""

    def within(self, text: str) -> bool:
        """Whether `text` holds the phrase, in its place."""
        if self._longest not in fold_case(text) or not self.pattern.search(text):
            return False
        return not self._placed or self._placed in f" {' '.join(tokenise(text))} "


def highlight(text: str, phrases: Iterable[str]) -> list[tuple[str, bool]]:
    """`text` in pieces, each with whether it is part of one of the phrases."""
    spans = sorted(m.span() for phrase in phrases for m in pattern(words(phrase)).finditer(text))
    pieces, done = [], 0
    for start, end in spans:
        if end > done:
            pieces += [(text[done : max(start, done)], False), (text[max(start, done) : end], True)]
            done = end
    return [piece for piece in (*pieces, (text[done:], False)) if piece[0]]


def _spelled(word: str) -> str:
    return re.escape(word).replace("'", "['’]")
