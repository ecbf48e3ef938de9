"""A way of sounding, defined by example."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True, kw_only=True)
class Trait:
    """A trait of tone. A sentence shows it if it is like the `examples`."""

    id: str
    name: str
    examples: tuple[str, ...]
