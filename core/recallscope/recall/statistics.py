"""The numbers that a search takes from the whole store, such as how many pairs hold a word.

A trace records them. Once a pair is forgotten they can no longer be worked out, and a replay reads
them from there.
"""

from collections.abc import Callable, Iterable, Mapping


class Statistics:
    """Each is worked out once, unless it is `recorded`. Their names hold no text."""

    def __init__(self, recorded: Mapping[str, tuple[float, ...]] | None = None) -> None:
        self.known = dict(recorded or {})

    def get(self, name: str, compute: Callable[[], Iterable[float]]) -> tuple[float, ...]:
        """The numbers under that name."""
        if name not in self.known:
            self.known[name] = tuple(map(float, compute()))
        return self.known[name]
