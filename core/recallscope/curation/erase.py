"""Erasing."""

from recallscope.store.store import Store


def erase_expired(store: Store) -> None:
    """Free the text of the pairs that fell out of the trash."""
