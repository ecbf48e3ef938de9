"""Times the stages of a turn."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter


class Stopwatch:
    """`with watch("search"):` adds to `watch.seconds["search"]`."""

    def __init__(self) -> None:
        self.seconds: dict[str, float] = {}
        self.stage = ""  # the one entered last

    @contextmanager
    def __call__(self, stage: str) -> Iterator[None]:
        self.stage, start = stage, perf_counter()
        try:
            yield
        finally:
            self.seconds[stage] = round(self.seconds.get(stage, 0) + perf_counter() - start, 6)
