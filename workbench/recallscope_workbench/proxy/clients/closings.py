"""Any client may add a text of its own to the last input, and leave it out of the history."""

from collections import OrderedDict
from dataclasses import replace
from threading import Lock

from recallscope_workbench.proxy.clients.reading import Reading

_PARAGRAPHS = 8  # of a closing, at most
_KEPT = 4096


class Closings:
    """Learns a closing by its coming twice, whatever its words. Only hashes are kept."""

    def __init__(self) -> None:
        self._after: OrderedDict[int, int] = OrderedDict()  # what followed the start of an input
        self._lock = Lock()

    def amended(self, reading: Reading) -> Reading:
        """Without the end that the last input had too, and that the history no longer shows."""
        parts = reading.typed.rsplit("\n\n", _PARAGRAPHS)
        cuts = [("\n\n".join(parts[:at]), hash(tuple(parts[at:]))) for at in range(1, len(parts))]
        inputs = [one.content for one in reading.answered if one.role == "user"]
        with self._lock:
            closing = self._after.get(hash(inputs[-1].strip())) if inputs else None
            for start, end in cuts:
                self._after[hash(start.strip())] = end
            while len(self._after) > _KEPT:
                self._after.popitem(last=False)
        typed = next((start for start, end in cuts if end == closing), "")
        return replace(reading, typed=typed) if typed.strip() else reading
