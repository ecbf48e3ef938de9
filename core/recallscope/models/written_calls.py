"""Tool calls that a server passed on as text, because its template or parser did not know them."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from recallscope.models.wire import tool_call
from recallscope.records.messages import ToolCall

_OPEN = "<tool_call>"
_CALL = re.compile(rf"{_OPEN}(.*?)</tool_call>", re.DOTALL)


class WrittenCalls:
    """Holds back an answer for as long as it may be nothing but calls of the offered `tools`."""

    def __init__(self, tools: Sequence[Mapping[str, Any]]) -> None:
        self._names = [tool.get("function", {}).get("name") for tool in tools]
        self._passing = not tools
        self.held = ""

    def feed(self, piece: str) -> str:
        """What can be shown, now that `piece` has come."""
        if self._passing:
            return piece
        text = self.held + piece
        self._passing = not _OPEN.startswith(text[: len(_OPEN)])
        self.held = "" if self._passing else text
        return text if self._passing else ""

    def calls(self) -> tuple[ToolCall, ...]:
        """The calls that were held back; none if there is any other text, or one is malformed."""
        if _CALL.sub("", self.held).strip():
            return ()
        try:
            written = [json.loads(one) for one in _CALL.findall(self.held)]
            calls = [tool_call(str(one["name"]), one.get("arguments")) for one in written]
        except (ValueError, TypeError, KeyError, RecursionError):
            return ()
        return tuple(calls) if all(call.name in self._names for call in calls) else ()
