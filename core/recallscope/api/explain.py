"""Explaining and tuning recall."""

from recallscope.api.base import Base


class ExplainMethods(Base):
    """Explaining and tuning recall."""
