"""Estimates of a text's tokens, since Ollama has no route that counts them.

Neither can do the other's job. On Russian or Hindi the upper bound is four times a large
vocabulary's count, so notes that were sized by it would shrink to a quarter. On Korean or emoji the
likely count is a third of a small vocabulary's, so a prompt that was fitted by it would overflow.
"""

import re
from bisect import bisect_right

from recallscope.text.scripts import BY_CHARACTER

GAP = "[…]"  # marks where a text was cut
_CACHED_FROM, _CACHE_SIZE = 20_000, 256
_long_sizes: dict[tuple[int, int], int] = {}
_LONGEST_PIECE = 6
_PIECE = re.compile(
    r"""
    (?<=[0-9])[A-Za-z] | (?<=[A-Za-z])[A-Z]                  # a hash, a key or an identifier
    | (?<=[A-Za-z]{8})[a-z]{1,2}                             # the end of a long, rare word
    | [ ]?[b-df-hj-np-tv-xz]{2}(?=[b-df-hj-np-tv-xz]{2})     # letters that are no word
    | [ ]?[A-Z]?[a-z]{1,4}                                   # most of any prose
    | [ ]?[!-/:-~] | [ ]{1,4} | [\x00-\x7f]
    """,
    re.VERBOSE,
)
_PIECE_OR_CHARACTER = re.compile(_PIECE.pattern + "| .", re.VERBOSE)
_TOKEN = re.compile(
    rf"""
    [-'’(._/]?(?:[A-Z]?[a-z]{{1,12}}|[A-Z]{{1,4}})  # a word, or a part of a long one
    | \d | [{BY_CHARACTER}]
    | [^\W\d_{BY_CHARACTER}]{{1,3}}         # letters of other alphabets
    | [!-/:-@\[-`{{-~]{{1,3}}\n* | \n+ | [^\s\w]
    """,
    re.VERBOSE,
)


def likely_tokens(text: str) -> int:
    """About what a model with a large vocabulary counts. It sizes notes and summaries."""
    return len(_TOKEN.findall(text))


def count_tokens(text: str) -> int:
    """An upper bound for any model. It keeps a prompt inside the context."""
    if len(text) < _CACHED_FROM:
        return _count(text)
    # Every later turn counts a huge message several times. No text is kept, only its hash.
    if (size := _long_sizes.get(key := (len(text), hash(text)))) is None:
        if len(_long_sizes) >= _CACHE_SIZE:
            _long_sizes.clear()
        size = _long_sizes[key] = _count(text)
    return size


def _count(text: str) -> int:
    return len(_PIECE.findall(text)) + other_tokens(text)


def other_tokens(text: str) -> int:
    """The part of the estimate that is for characters outside ASCII."""
    if text.isascii():
        return 0
    other_bytes = len(text.encode("utf-8", "replace")) - len(text.encode("ascii", "ignore"))
    return (other_bytes * 5 + 5) // 6


def token_spans(text: str) -> list[tuple[int, int]]:
    """The text in pieces that are seldom longer than a token."""
    return [match.span() for match in _PIECE_OR_CHARACTER.finditer(text)]


def clip_tokens(text: str, tokens: int) -> str:
    """The longest start of `text` that fits in `tokens`."""
    text = text[: max(tokens, 0) * _LONGEST_PIECE]
    if count_tokens(text) <= tokens:
        return text
    size = bisect_right(range(1, len(text)), tokens, key=lambda end: count_tokens(text[:end]))
    return text[:size]


def clip_middle(text: str, tokens: int) -> str:
    """`text` within `tokens`, keeping its start and its end around a visible gap."""
    if len(text) <= tokens * _LONGEST_PIECE and count_tokens(text) <= tokens:
        return text
    room = tokens - count_tokens(f" {GAP} ") - 2
    if room < 2:
        return clip_tokens(text, tokens)
    start = clip_tokens(text, room - room // 2)
    sizes = range(1, min(len(text) - len(start), room // 2 * _LONGEST_PIECE) + 1)
    size = bisect_right(sizes, room // 2, key=lambda size: count_tokens(text[-size:]))
    return f"{start} {GAP} {text[len(text) - size :]}"
