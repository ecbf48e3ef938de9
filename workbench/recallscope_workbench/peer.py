"""Which account's process is at the other end of a local TCP connection. Linux only."""

import os
import socket
import sys
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address
from pathlib import Path

Address = tuple[str, int]
TABLES = (Path("/proc/net/tcp"), Path("/proc/net/tcp6"))
_READS = 3  # a table that changes while it is read can skip a row


def is_own_socket(local: Address | None, remote: Address | None) -> bool:
    """Whether a process of this account holds the socket from `local` to `remote`."""
    if sys.platform != "linux" or not (local and remote):
        return False
    for table in TABLES * _READS:
        with suppress(OSError, ValueError), table.open() as rows:
            ends = " ".join(_as_listed(end, table.name.endswith("6")) for end in (local, remote))
            for row in rows:
                # A socket that its process has closed has no inode, and shows uid 0.
                if f" {ends} " in row and (fields := row.split())[9] != "0":
                    return int(fields[7]) == os.geteuid()
    return False


def can_tell_accounts(listener: socket.socket) -> bool:
    """Whether `is_own_socket` works here, tried on a listening socket of our own."""
    nowhere = "::" if listener.family == socket.AF_INET6 else "0.0.0.0"
    return is_own_socket(listener.getsockname()[:2], (nowhere, 0))


def _as_listed(address: Address, is_ipv6: bool) -> str:
    """The tables print an address as 32-bit words in the machine's byte order."""
    host = ip_address(address[0])
    if is_ipv6 and isinstance(host, IPv4Address):
        host = IPv6Address(f"::ffff:{host}")
    words = memoryview(host.packed).cast("I")
    return "".join(f"{word:08X}" for word in words) + f":{address[1]:04X}"
