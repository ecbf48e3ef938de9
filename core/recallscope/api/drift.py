"""The drift audit, the persona lab and repairs."""

from recallscope.api.base import Base


class DriftMethods(Base):
    """The drift audit, the persona lab and repairs."""
