"""Who may use the proxy, and how much they may send."""

from dataclasses import dataclass
from hmac import compare_digest
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.exceptions import HTTPException
from starlette.requests import Request

from recallscope.errors import InputError

MAX_BODY_BYTES = 8 * 2**20


@dataclass(frozen=True)
class Guard:
    """For a proxy that listens on `host`."""

    host: str = "127.0.0.1"
    token: str | None = None

    def __post_init__(self) -> None:
        if not (self.token or is_loopback(self.host)):
            raise InputError(
                f"Listening on {self.host} would show your memories to the network; "
                "set RECALLSCOPE_TOKEN to a long secret first."
            )

    def check(self, request: Request) -> None:
        """Refuse a web page's request, one through a rebound name, and one without the token."""
        headers = request.headers
        if is_loopback(self.host) and not is_loopback(_hostname(f"//{headers.get('host', '')}")):
            raise HTTPException(403, "The Host header names another machine.")
        if "origin" in headers and not is_loopback(_hostname(headers["origin"])):
            raise HTTPException(403, "Requests from web pages of other sites are refused.")
        scheme, _, given = headers.get("authorization", "").partition(" ")
        if self.token and not (
            scheme.lower() == "bearer"
            and compare_digest(given.strip().encode("latin-1"), self.token.encode())
        ):
            message = "The token is missing or wrong; give RECALLSCOPE_TOKEN as the API key."
            raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})


async def read_body(request: Request) -> bytes:
    """The body, unless it is too large."""
    too_large = HTTPException(413, f"The request is larger than {MAX_BODY_BYTES // 2**20} MB.")
    if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise too_large
    return bytes(body)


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
