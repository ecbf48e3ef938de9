"""Who may reach the workbench and the proxy: one check of Host, Origin and token."""

from collections.abc import Mapping
from dataclasses import dataclass
from hmac import compare_digest
from ipaddress import ip_address
from urllib.parse import urlsplit

from recallscope.errors import InputError


@dataclass(frozen=True)
class Guard:
    """For a server that listens on `host`."""

    host: str = "127.0.0.1"
    token: str | None = None

    def __post_init__(self) -> None:
        if not (self.token or is_loopback(self.host)):
            raise InputError(
                f"Listening on {self.host} would show your memories to the network; "
                "set RECALLSCOPE_TOKEN to a long secret first."
            )

    def refusal(self, headers: Mapping[str, str], *, local_pages: bool = False) -> str:
        """Why a request is refused, whatever token it has; empty if it is not.

        With `local_pages`, a page that another program on this machine serves may call.
        """
        host, origin = headers.get("host", ""), headers.get("origin")
        is_own = origin is None or origin.partition("://")[2] == host
        if not (is_own or (local_pages and is_loopback(_hostname(origin or "")))):
            return "Requests from web pages of other sites are refused."
        # Without a token, a name that was rebound to this machine would let any site in.
        if not (self.token or is_loopback(_hostname(f"//{host}"))):
            return "The Host header names another machine."
        return ""

    def admits(self, offered: bytes) -> bool:
        """Whether `offered` is the token, or none is needed."""
        return not self.token or compare_digest(offered, self.token.encode(errors="replace"))


def is_loopback(host: str) -> bool:
    """Whether a name or an address can only mean this machine."""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _hostname(url: str) -> str:
    try:
        return "" if "@" in url else urlsplit(url).hostname or ""
    except ValueError:
        return ""
