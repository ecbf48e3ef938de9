"""A memory as a model may read it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from recallscope.records.memory import Item, Pair
from recallscope.text.passwords import Password, find_passwords
from recallscope.text.secrets import mask_secrets

ItemT = TypeVar("ItemT", bound=Item)


def masked(item: ItemT, *, request: str = "", known: Sequence[Password] = ()) -> ItemT:
    """The memory with its secrets masked by `mask_secrets`; the same object if it has none."""
    names = ("input", "reply") if isinstance(item, Pair) else ("text", "model_title")
    known = (*known, *find_passwords(item.text).values())  # one side may repeat the other's
    texts = {n: mask_secrets(getattr(item, n), request=request, known=known) for n in names}
    is_same = all(text == getattr(item, name) for name, text in texts.items())
    return item if is_same else replace(item, **texts)  # type: ignore[arg-type]
