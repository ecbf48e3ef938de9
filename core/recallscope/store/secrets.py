"""Where a store holds secrets. Each row is searched once."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recallscope.records.memory import Pair
from recallscope.store.level import Level
from recallscope.text import passwords, secrets
from recallscope.text.names import matching
from recallscope.text.passwords import Password, find_passwords


def typed_passwords(pairs: Level[Pair]) -> tuple[Password, ...]:
    """The passwords in any version of any input."""
    find = pairs.index("passwords in", lambda: cache(find_passwords))

    def may_hold(items: list[Pair]) -> list[bool]:
        likely = matching([pair.input for pair in items], passwords.SIGNS)
        return [bool(may and find_passwords(p.input)) for may, p in zip(likely, items, strict=True)]

    holding = pairs.take(np.flatnonzero(pairs.column("passwords", may_hold, np.bool_)))
    return tuple(dict.fromkeys(one for pair in holding for one in find(pair.input).values()))


def secret_rows(level: Level[Any], known: Sequence[Password]) -> NDArray[np.intp]:
    """The rows that hold a secret, or that may repeat one of the `known` passwords."""
    holds = level.column("secrets", lambda items: hold_secrets([i.text for i in items]), np.bool_)
    if known:
        texts = (item.text for item in level.take(range(level.size)))
        holds = holds | np.fromiter((any(p.text in text for p in known) for text in texts), bool)
    return np.flatnonzero(holds)


def hold_secrets(texts: Sequence[str]) -> list[bool]:
    """For each of many texts, whether it holds a secret."""
    likely = matching(texts, secrets.SIGNS)
    return [bool(may and secrets.find_secrets(t)) for may, t in zip(likely, texts, strict=True)]
