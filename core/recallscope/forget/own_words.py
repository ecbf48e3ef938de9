"""Recallscope's own words in prompts, summaries and settings. Forgetting `user` leaves them."""

import re
from functools import cache

from recallscope.context.memory_tools import NO_RESULT
from recallscope.context.pack import (
    ANSWER_FIRST,
    DOUBTFUL,
    NOTHING_FOUND,
    REPLY,
    UNANSWERED,
    USE_ALL,
    WITHHELD,
)
from recallscope.context.profile_text import HEADINGS
from recallscope.context.summariser import HEADING
from recallscope.forget.needle import MARK, Needle
from recallscope.settings import Settings
from recallscope.text.folding import Span
from recallscope.text.secrets import MASK

_TIME = r"(?:\d\d? \w+ \d+, \d\d:\d\d|date unknown)"
_FRAME = (
    rf"\[(?:Summary, )?{_TIME}(?: to {_TIME})?\]",
    r"\[(?:\d\d? \w+ \d+|undated)\]",
    r"\(That day is [\w ]+\.\)",
    r"Today is \w+, \d\d? \w+ \d+\.",
    r"\b(?:User|Assistant): ",
    r"\bId [0-9a-f]{16}\b",
)


@cache
def own_words() -> re.Pattern[str]:
    """Finds dates, speakers' labels, marks and our stock sentences."""
    usual = Settings()
    stock = [usual.persona, usual.recall_instructions, usual.summary_prompt, usual.expansion_prompt]
    stock += [ANSWER_FIRST, USE_ALL, DOUBTFUL, NOTHING_FOUND, REPLY, UNANSWERED, WITHHELD]
    stock += [HEADING, NO_RESULT, MARK, MASK, *HEADINGS]
    return re.compile("|".join([*map(re.escape, stock), *_FRAME]))


def content_spans(needle: Needle, text: str) -> list[Span]:
    """Where the needle is in a text, except inside Recallscope's own wording."""
    if not (spans := needle.spans(text)):
        return spans
    ours = [match.span() for match in own_words().finditer(text)]
    return [(a, b) for a, b in spans if not any(start <= a and b <= end for start, end in ours)]
