"""How slow work reports on itself."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Progress:
    """`done` of `total` units of a `stage`; `total` is None while it is unknown."""

    stage: str
    done: int
    total: int | None = None
    seconds_left: float | None = None  # where the work can tell


# A callback may raise `CancelledError` to stop the work at a safe point.
OnProgress = Callable[[Progress], None]


def ignore_progress(progress: Progress) -> None:
    """The default callback."""
