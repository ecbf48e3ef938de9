"""Where recall version 1 differs from today's. The turns of a format-1 store replay by it.

It also sends whole pairs, as the classic scorer does, and never declines.
"""

from typing import Any

from recallscope.recall.arrays import Scores
from recallscope.recall.postings import Field
from recallscope.records.memory import Item
from recallscope.store.level import Level
from recallscope.text.folding import INVISIBLE
from recallscope.text.names import SAYS_WHEN, matching

PARTS = ("meaning", "keywords", "neighbours", "date", "detail", "rerank")
_NAME_OR_NUMBER = r"\b[a-z]+ \"?[A-Z][A-Za-z]|[0-9]"


def as_read(text: str) -> str:
    """An invisible character ended a word."""
    return INVISIBLE.sub(" ", text)


WHOLE = Field("format 1", lambda item: as_read(item.text))


def detail(level: Level[Any]) -> Scores:
    """Read from the whole text, markup included, and with Latin capitals only."""

    def read(items: list[Item]) -> Any:
        texts = [item.text for item in items]
        return 0.5 * matching(texts, _NAME_OR_NUMBER) + 0.5 * matching(texts, SAYS_WHEN)

    return level.column("detail of format 1", read)
