"""The values of `Pair.fingerprint`, by which an import recognises a pair that it has seen.

A fingerprint is a hash of one pair's own time and text. Guesses could be tested against it, so a
forget replaces it with `BY_PLACE`, and the pair is then recognised by its time and neighbours.
"""

import re
import unicodedata
from collections.abc import Iterable
from hashlib import sha256

from recallscope.records.memory import Pair, instant
from recallscope.text.folding import fold

BY_PLACE = "place"
RANDOM_ID = re.compile(r"[0-9a-f]{16}")
_QUESTION = 12
_SCOPED = re.compile(r"[0-9a-f]{32}")
_COPY_NUMBER = re.compile(r" \(\d+\)\Z")
_WORD = re.compile(r"[^\W_]+")


def digest(*parts: object, length: int = 32) -> str:
    """A stable hash. Fingerprints are stored, so neither it nor what goes into it may change."""
    return sha256("\x1f".join(map(str, parts)).encode()).hexdigest()[:length]


def fingerprint_of(pair: Pair, scope: str = "") -> str:
    """A hash of what was said and when, which no way of saving a file changes."""
    second = int(instant(pair.time)) if pair.time else ""
    asked = digest(second, _plain(scope), _plain(pair.input), length=_QUESTION)
    return asked + digest(asked, _plain(pair.reply))


def question_of(fingerprint: str) -> str:
    """The part of a fingerprint that stays when the same question gets another reply."""
    return fingerprint[:_QUESTION]


def is_scoped(fingerprint: str) -> bool:
    """Whether format 1 or 2 made it. Those also hashed the conversation's name or first pair."""
    return _SCOPED.fullmatch(fingerprint) is not None


def name_in_file(conversation: str) -> str:
    """A conversation's id without a suffix such as ` (2)`, which an import adds to repeats."""
    return _COPY_NUMBER.sub("", conversation)


def unsaid_words(name: str, pairs: Iterable[Pair]) -> str:
    """The words of a conversation's name that were not taken from its pairs, even cut short."""
    said = f" {' '.join(word for pair in pairs for word in _WORD.findall(fold(pair.text)))} "
    words = _WORD.findall(fold(name))
    return " ".join(w for w in words if (f" {w} " if len(w) < 3 else f" {w}") not in said)


def place_in(name: str) -> str:
    """`BY_PLACE` with one byte of a name, for a conversation that has no pair left to go by."""
    return f"{BY_PLACE}:{digest(name, length=2)}"


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())
