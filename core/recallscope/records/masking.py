"""A memory as a model may read it."""

from dataclasses import replace
from typing import TypeVar

from recallscope.records.memory import Item, Pair
from recallscope.text.secrets import mask_secrets

ItemT = TypeVar("ItemT", bound=Item)


def masked(item: ItemT) -> ItemT:
    """The memory with its keys and tokens masked; the same object if it has none."""
    names = ("input", "reply") if isinstance(item, Pair) else ("text",)
    texts = {name: mask_secrets(getattr(item, name)) for name in names}
    is_same = all(text == getattr(item, name) for name, text in texts.items())
    return item if is_same else replace(item, **texts)  # type: ignore[arg-type]
