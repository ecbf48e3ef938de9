"""One spelling for texts that people would call the same."""

import re
import unicodedata

# Soft hyphens, zero-width characters and marks of direction, as pasted text brings them along.
INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufeff]")
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u0652]")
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
