"""One writer at a time for a remote store, where file locks do not reach.

Writers append claims to a small table. LanceDB puts the appends in one order, so all who read the
table agree on the holder: a claim counts if it is the holder's own, or the holder's had run out.
"""

import time
from collections.abc import Callable
from typing import Any

import pyarrow as pa

from recallscope.errors import StoreError
from recallscope.records.memory import new_id

LEASE_SECONDS = 300
_SCHEMA = pa.schema([("writer", pa.string()), ("start", pa.float64()), ("end", pa.float64())])


class Lease:
    """The right to write, from the first commit until `release` or five idle minutes."""

    def __init__(self, database: Any, uri: str, clock: Callable[[], float] = time.time) -> None:
        self._database = database
        self._uri = uri
        self._clock = clock
        self._writer = new_id()
        self._end = 0.0

    def renew(self) -> None:
        """Hold the lease for at least half its length from now, or refuse."""
        now = self._clock()
        if self._end - now > LEASE_SECONDS / 2:
            return
        table = self._database.create_table("lease", schema=_SCHEMA, exist_ok=True)
        holder, end = _holder(table)
        if holder == self._writer or end <= now:
            table.add([{"writer": self._writer, "start": now, "end": now + LEASE_SECONDS}])
            holder, end = _holder(table)
        if holder != self._writer:
            raise StoreError(
                f"Another program is writing to {self._uri}, and a remote store takes one writer; "
                f"close that one, or wait {max(end - now, 1):.0f} seconds if it has crashed."
            )
        self._end = end
        if table.count_rows() > 20:
            table.delete(f"`end` < {now!r}")
            table.optimize()

    def release(self) -> None:
        """Let another writer in at once."""
        now = self._clock()
        if self._end > now:
            claim = {"writer": self._writer, "start": now, "end": now}
            self._database.open_table("lease").add([claim])
        self._end = 0.0


def _holder(table: Any) -> tuple[str, float]:
    holder, end = "", 0.0
    for claim in table.to_arrow().to_pylist():
        if claim["writer"] == holder or claim["start"] >= end:
            holder, end = claim["writer"], claim["end"]
    return holder, end
