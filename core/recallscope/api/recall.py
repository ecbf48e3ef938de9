"""Recall, and the tools that explain and tune it."""

from recallscope.api.base import Base


class RecallMethods(Base):
    """Recall, and the tools that explain and tune it."""
