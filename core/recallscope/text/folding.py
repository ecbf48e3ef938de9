"""One spelling for texts that people would call the same."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

import regex

Span = tuple[int, int]

# Soft hyphens, zero-width characters and marks of direction, as pasted text brings them along.
INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufeff]")
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u0652]")
_NON_ASCII = re.compile(r"[^\x00-\x7f]+")
_ASCII = bytes(range(128))
_CLUSTER = regex.compile(r"\X")
_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "’": "'"})


def fold(text: str) -> str:
    """Lower case without accents or invisible characters, so that `Café` is `cafe`."""
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", INVISIBLE.sub("", text)).casefold())
    return unicodedata.normalize("NFC", bare).translate(_LETTERS)


def fold_case(text: str) -> str:
    """Lower case with plain apostrophes, for words that are shown again as they were spelt."""
    return text.lower().replace("’", "'")


def fold_spacing(text: str) -> str:
    """`fold`, with one space between words."""
    return " ".join(fold(text).split())


def fold_runs(text: str) -> str:
    """`fold`, letter by letter, so that `unfolded` can map offsets back. Quick on ASCII text."""
    if text.isascii():
        return text.lower()
    return _NON_ASCII.sub(lambda run: _by_letter(run[0]), text).lower()


def may_hold(text: str, word: str) -> bool:
    """Whether `fold_runs(text)` has a folded word; most texts are judged without folding them."""
    data = text.encode(errors="replace")
    if not text.isascii():
        foreign = set(data.translate(None, _ASCII).decode())
        if not (word.isascii() and word.isalnum() and all(map(_is_separator, foreign))):
            return word in fold_runs(text)
    return word.encode() in data.lower()


def _is_separator(character: str) -> bool:
    folded = _fold_letter(character)
    return bool(folded) and not any(c.isascii() and c.isalnum() for c in folded)


def unfolded(text: str, spans: Sequence[Span]) -> list[Span]:
    """Where spans of `fold_runs(text)` lie in `text`."""
    if text.isascii() or not spans:
        return list(spans)
    places: list[int] = []
    done = 0
    for run in _NON_ASCII.finditer(text):
        places += range(done, run.start())
        for letter in _CLUSTER.finditer(run[0]):
            places += [run.start() + letter.start()] * len(_fold_letter(letter[0]))
        done = run.end()
    places += range(done, len(text) + 1)
    return [(places[start], max(places[end], places[end - 1] + 1)) for start, end in spans]


def _by_letter(run: str) -> str:
    return _fold_letter(run) if len(run) == 1 else "".join(map(_fold_letter, _CLUSTER.findall(run)))


_fold_letter = lru_cache(8192)(fold)


def squeezed(text: str) -> str:
    """Only the letters and digits, folded: equal for a text and any layout of it."""
    return "".join(re.findall(r"[^\W_]+", fold_runs(text)))
