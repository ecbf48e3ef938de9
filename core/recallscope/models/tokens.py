"""Token estimates. Ollama has no route that counts, so these err high.

Tokenisers spend a token on each digit and most symbols, and up to one on each byte of a script
they saw little of. Dividing the length by four would count those several times too low.
"""

import json
import re
from bisect import bisect_right
from collections.abc import Iterable, Mapping
from typing import Any

from recallscope.records.messages import Message

MESSAGE_OVERHEAD = 6  # a chat template's marks around each message
GAP = " […] "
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


def count_tokens(text: str) -> int:
    """An estimate that errs high."""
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
    room = tokens - count_tokens(GAP) - 2
    if room < 2:
        return clip_tokens(text, tokens)
    start = clip_tokens(text, room - room // 2)
    sizes = range(1, min(len(text) - len(start), room // 2 * _LONGEST_PIECE) + 1)
    size = bisect_right(sizes, room // 2, key=lambda size: count_tokens(text[-size:]))
    return start + GAP + text[len(text) - size :]


def message_tokens(messages: Iterable[Message]) -> int:
    """An estimate for messages as a chat template lays them out, tool calls included."""
    total = 0
    for message in messages:
        total += MESSAGE_OVERHEAD + count_tokens(message.content)
        if message.role == "tool":
            total += 2 * MESSAGE_OVERHEAD
        for call in message.tool_calls:
            total += 3 * MESSAGE_OVERHEAD + _json_tokens([call.name, call.arguments])
    return total


def tool_tokens(tools: Iterable[Mapping[str, Any]]) -> int:
    """An estimate for tool descriptions, with the words in which a template introduces them."""
    total = sum(_json_tokens(tool) for tool in tools)
    return total + 100 if total else 0


def _json_tokens(value: object) -> int:
    # Runs of JSON's own punctuation, such as `": {"`, are single tokens.
    return count_tokens(re.sub(r'[{}\[\]":, ]{2,}', ", ", json.dumps(value, ensure_ascii=False)))
