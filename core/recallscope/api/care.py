"""Summarising, checking, backing up and re-embedding."""

from recallscope.api.base import Base


class CareMethods(Base):
    """Summarising, checking, backing up and re-embedding."""
