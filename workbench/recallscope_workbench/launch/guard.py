"""Who may reach the workbench, and what its pages may reach."""

import hmac
from hashlib import sha256
from urllib.parse import urlencode, urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
_HEADERS = {
    # Should some text ever escape its escaping, the browser still calls nobody else.
    "Content-Security-Policy": (
        "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; "
        "form-action 'self'; base-uri 'self'; frame-ancestors 'self'"
    ),
    "Referrer-Policy": "same-origin",
    "X-DNS-Prefetch-Control": "off",
}
_SIGN_IN = """<!doctype html><meta name="color-scheme" content="light dark">
<title>Recallscope</title><form style="font: 1rem sans-serif; margin: 20vh auto; width: 22rem">
<p>This workbench needs the token that it was started with.</p>
<input name="token" type="password" aria-label="Token" autofocus> <button>Open</button></form>"""


class Guard:
    """Without a token only this machine's names are served; with one, only those who have it."""

    def __init__(self, app: ASGIApp, *, host: str, port: int, token: str | None) -> None:
        self._app = app
        self._hosts = {*LOOPBACK_NAMES, host}
        self._pass = _digest(token) if token else None
        self._cookie = f"recallscope-{port}"  # browsers share cookies between ports

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        answer: ASGIApp = self._app
        if scope["type"] != "lifespan" and (own := self._intercept(HTTPConnection(scope))):
            answer = own if scope["type"] == "http" else WebSocketClose(1008)
        await answer(scope, receive, send_with_headers)

    def _intercept(self, request: HTTPConnection) -> Response | None:
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        if origin is not None and origin.partition("://")[2] != host:
            return PlainTextResponse("Pages of other sites may not use the workbench.", 403)
        if self._pass is None:
            if _name(host) in self._hosts:
                return None
            return PlainTextResponse("The workbench answers only to this machine's names.", 403)
        if (offered := request.query_params.get("token")) is not None:
            return self._sign_in(request, _digest(offered))
        return None if self._admits(request.cookies.get(self._cookie, "")) else _ask()

    def _sign_in(self, request: HTTPConnection, offered: str) -> Response:
        if not self._admits(offered):
            return _ask()
        rest = urlencode([item for item in request.query_params.items() if item[0] != "token"])
        path = "/" + request.scope["path"].lstrip("/\\")
        response = RedirectResponse(f"{path}?{rest}" if rest else path, 303)
        response.set_cookie(self._cookie, offered, httponly=True, samesite="lax")
        return response

    def _admits(self, offered: str) -> bool:
        return hmac.compare_digest(offered.encode(), (self._pass or "").encode())


def _ask() -> Response:
    return HTMLResponse(_SIGN_IN, 401)


def _digest(token: str) -> str:
    return sha256(token.encode(errors="backslashreplace")).hexdigest()


def _name(host: str) -> str | None:
    try:
        return urlsplit(f"//{host}").hostname
    except ValueError:
        return None
