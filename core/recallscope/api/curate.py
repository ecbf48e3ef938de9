"""Correcting, pruning and forgetting."""

from recallscope.api.base import Base


class CurateMethods(Base):
    """Correcting, pruning and forgetting."""
