"""The texts by which a pair is searched.

A short pair is read as one text. In a long one the reply would drown what the user said, so the
user's words are also read apart, and only the opening of the reply is embedded.
"""

from enum import IntEnum

from recallscope.records.memory import Item, Pair
from recallscope.text.markdown import without_code

SHORT_CHARACTERS = 900
_OPENING_INPUT = 500
_SAID_ENDS = 4000  # characters at each end of an input; keywords still find the rest


class Side(IntEnum):
    """What a vector was made from."""

    WHOLE = 0
    SAID = 1  # the input, less its code
    OPENING = 2  # the start of the input, then the start of the reply


def is_long(item: object) -> bool:
    """Whether it is a pair whose two sides are read apart."""
    return isinstance(item, Pair) and len(item.input) + len(item.reply) > SHORT_CHARACTERS


def said(item: Item) -> str:
    """The user's own words in a long pair; all of anything else."""
    if not (isinstance(item, Pair) and is_long(item)):
        return item.text
    text = without_code(item.input).strip() or item.input or item.reply[:SHORT_CHARACTERS]
    return text if len(text) <= 2 * _SAID_ENDS else f"{text[:_SAID_ENDS]}\n{text[-_SAID_ENDS:]}"


def text_of(pair: Pair, side: Side) -> str:
    """What is embedded for a side."""
    if side == Side.OPENING:
        start = said(pair)[:_OPENING_INPUT] if pair.input else ""
        return f"{start}\n{without_code(pair.reply).strip()}"[:SHORT_CHARACTERS]
    return said(pair) if side == Side.SAID else pair.text


def sides_of(pair: Pair, *, whole: bool) -> tuple[Side, ...]:
    """What a new pair gets vectors for. The classic scorer asks for the `whole` text."""
    return (Side.WHOLE,) if whole or not is_long(pair) else (Side.SAID, Side.OPENING)
