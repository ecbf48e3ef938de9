"""Chat turns."""

from recallscope.api.base import Base


class ChatMethods(Base):
    """Chat turns."""
