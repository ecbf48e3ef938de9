"""How concrete a pair is. Of two that match alike, the one with a name or a time says more."""

from threading import Lock
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from recallscope.recall.arrays import Scores
from recallscope.store.level import Level
from recallscope.store.shelf import Column

_BATCH_ROWS = 4096
# A capital after a lower-case word: neither the start of a sentence nor "Thanks, Ann".
_NAME_OR_NUMBER = r"\b[a-z]+ \"?[A-Z][A-Za-z]|[0-9]"
_TIME = (
    r"(?i)\b(?:yesterday|tomorrow|recently|ago"
    r"|(?:last|next) (?:night|week|weekend|month|year|[a-z]+day))\b|昨天|明天|[上下]周|去年"
)


def detail(level: Level[Any]) -> Scores:
    """For each row, a half if it holds a name or a number, and a half if it says when."""
    lock, column = level.index("detail", lambda: (Lock(), Column(np.float32)))
    with lock:
        for start in range(len(column), level.size, _BATCH_ROWS):
            items = level.take(range(start, min(start + _BATCH_ROWS, level.size)))
            texts = pa.array([item.text for item in items], pa.large_string())
            holds = [pc.match_substring_regex(texts, sign) for sign in (_NAME_OR_NUMBER, _TIME)]
            for value in np.mean([mask.to_pylist() for mask in holds], axis=0).tolist():
                column.append(value)
        return column.values[: level.size]
