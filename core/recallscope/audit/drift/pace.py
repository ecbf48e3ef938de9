"""Progress through an experiment's requests, with the time that is left."""

import time
from collections.abc import Callable

from recallscope.curation.repair import polled
from recallscope.records.progress import OnProgress, Progress


class Pace:
    """Counts steps of about equal length."""

    def __init__(self, stage: str, total: int, progress: OnProgress) -> None:
        self._stage, self._total, self._progress = stage, total, progress
        self._done = 0
        self._started = time.monotonic()

    def step(self, stage: str = "") -> Callable[[], bool]:
        """Report that a step begins. The result lets the progress callback stop its request."""
        spent, done = time.monotonic() - self._started, self._done
        left = spent / done * (self._total - done) if done else None
        step = Progress(stage or self._stage, done, self._total, left)
        self._done += 1
        self._progress(step)
        return polled(self._progress, step)
