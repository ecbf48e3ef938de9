"""Who may reach the workbench and the proxy: one check of Host, Origin, account and token."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from hmac import compare_digest
from ipaddress import ip_address
from secrets import token_hex
from urllib.parse import urlsplit

from starlette.requests import HTTPConnection

from recallscope.errors import InputError
from recallscope_workbench.peer import is_own_socket

# Origins that no web site can have. `null` is not one, since any site's sandboxed frame sends it.
_APP_SCHEMES = ("app", "file", "tauri", "vscode-webview", "vscode-file")
_RELAYED = ("forwarded", "x-forwarded-for", "x-real-ip")


def new_token() -> str:
    """A secret that needs no escaping in an address."""
    return token_hex(24)


@dataclass(frozen=True)
class Guard:
    """For a server that listens on `host`.

    Everyone needs the `token` that the user set. Without one, the user's own processes are let
    in, and all others need the `generated` token.
    """

    host: str = "127.0.0.1"
    token: str | None = field(default=None, repr=False)
    generated: str = field(default_factory=new_token, repr=False)

    def __post_init__(self) -> None:
        if not (self.token or is_loopback(self.host)):
            raise InputError(
                f"Listening on {self.host} would show your memories to the network; "
                "set RECALLSCOPE_TOKEN to a long secret first."
            )

    def refusal(self, headers: Mapping[str, str], *, local_pages: bool = False) -> str:
        """Why a request is refused, whatever token it has; empty if it is not.

        With `local_pages`, an app or a page of another program on this machine may call.
        """
        host, origin = headers.get("host", ""), headers.get("origin")
        is_own = origin is None or origin.partition("://")[2] == host
        if not (is_own or (local_pages and is_local_origin(origin or ""))):
            return "Requests from web pages of other sites are refused."
        # Without a token, DNS rebinding would let any site in.
        if not (self.token or is_loopback(_hostname(f"//{host}"))):
            return "The Host header names another machine."
        return ""

    @property
    def secret(self) -> str:
        """The token that lets anyone in."""
        return self.token or self.generated

    def admits(self, offered: bytes) -> bool:
        """Whether `offered` is the token."""
        return compare_digest(offered, self.secret.encode(errors="replace"))

    def is_owner(self, connection: HTTPConnection) -> bool:
        """Whether the connection needs no token, since a process of this account made it."""
        # A relay speaks for someone else, and uvicorn takes the client's address from its header.
        if self.token or any(name in connection.headers for name in _RELAYED):
            return False
        return is_own_socket(connection.scope.get("client"), connection.scope.get("server"))


def is_local_origin(origin: str) -> bool:
    """Whether a request comes from a desktop app, an editor or a page that this machine serves."""
    scheme, is_url, _ = origin.partition("://")
    return bool(is_url) and (scheme in _APP_SCHEMES or is_loopback(_hostname(origin)))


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
