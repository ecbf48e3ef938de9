"""What the proxy keeps in a store that it serves."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True, kw_only=True)
class ProxyState:
    """A store has at most one. It is in the log, so it follows a move, a backup and a restore."""

    id: str = "proxy"
    first_path: str  # where the store was first served; its users' stores are named after this
    owner: str | None = None  # a digest of the id whose requests use this store, once one does
