"""A reply that is still being written."""

from collections.abc import Generator
from typing import Self

from recallscope.chat.stopwatch import Stopwatch
from recallscope.errors import InputError
from recallscope.models.chat import Thought
from recallscope.records.messages import ToolUse
from recallscope.records.trace import Turn


class Stream:
    """Iterate it for the reply's text; at its end the turn is stored, and `turn` holds it.

    Closing it earlier stops the model and stores nothing.
    """

    def __init__(self, events: Generator[str | ToolUse, None, object], watch: Stopwatch) -> None:
        self._watch = watch
        self._events = events
        self._turn: Turn | None = None
        self.tool_uses: list[ToolUse] = []  # so far
        self.reasoning = ""  # so far, under the setting `think`; it is not stored

    @property
    def stage(self) -> str:
        """What the turn is doing: a key of `Trace.seconds`, such as `expand` or `generate`."""
        return self._watch.stage

    @property
    def turn(self) -> Turn:
        """The stored turn. Waits for the rest of the reply."""
        for _ in self:
            pass
        if self._turn is None:
            raise InputError("The reply was stopped before its end, so no turn was stored.")
        return self._turn

    def close(self) -> None:
        """Stop the model, unless it is done."""
        self._events.close()

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> str:
        while True:
            try:
                event = next(self._events)
            except StopIteration as end:
                if isinstance(end.value, Turn):
                    self._turn = end.value
                raise
            if isinstance(event, Thought):
                self.reasoning += event
            elif isinstance(event, str):
                return event
            else:
                self.tool_uses.append(event)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
