"""Any client may add a text of its own to the last input, and leave it out of the history."""

from collections import OrderedDict
from dataclasses import replace
from threading import Lock

from recallscope_workbench.proxy.clients.parsed import ParsedRequest

_PARAGRAPHS = 8  # the most that a suffix may have
_KEPT = 4096


class InputSuffixes:
    """Recognises such a suffix once it has come twice. Only hashes are kept."""

    def __init__(self) -> None:
        self._after: OrderedDict[int, int] = OrderedDict()  # from an input's start to its suffix
        self._lock = Lock()

    def amend(self, parsed: ParsedRequest) -> ParsedRequest:
        """Strip the suffix that the previous input had too, if the history no longer shows it."""
        parts = parsed.typed.rsplit("\n\n", _PARAGRAPHS)
        cuts = [("\n\n".join(parts[:at]), hash(tuple(parts[at:]))) for at in range(1, len(parts))]
        inputs = [one.content for one in parsed.answered if one.role == "user"]
        with self._lock:
            suffix = self._after.get(hash(inputs[-1].strip())) if inputs else None
            for start, end in cuts:
                self._after[hash(start.strip())] = end
            while len(self._after) > _KEPT:
                self._after.popitem(last=False)
        typed = next((start for start, end in cuts if end == suffix), "")
        return replace(parsed, typed=typed) if typed.strip() else parsed
