"""Import and export."""

from recallscope.api.base import Base


class TransferMethods(Base):
    """Import and export."""
