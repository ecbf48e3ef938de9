"""Times the stages of a turn."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter


class Stopwatch:
    """`with watch("search"):` adds to `watch.seconds["search"]`."""

    def __init__(self) -> None:
        self.seconds: dict[str, float] = {}
        self.stage = ""  # the one entered last
        self.first_word: float | None = None  # seconds from the start
        self._start = perf_counter()

    def mark_first_word(self) -> None:
        """Record the time to the first word. Later calls change nothing."""
        self.first_word = self.first_word or round(perf_counter() - self._start, 6)

    @contextmanager
    def __call__(self, stage: str) -> Iterator[None]:
        self.stage, start = stage, perf_counter()
        try:
            yield
        finally:
            self.seconds[stage] = round(self.seconds.get(stage, 0) + perf_counter() - start, 6)
