"""The guard in front of the workbench: signing in, and what its pages may reach."""

import hmac
from hashlib import sha256
from urllib.parse import urlencode

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from recallscope_workbench.guard import Guard

_HEADERS = {
    # If stored text were ever rendered as HTML, the browser still could not contact other sites.
    "Content-Security-Policy": (
        "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; "
        "form-action 'self'; base-uri 'self'; frame-ancestors 'self'"
    ),
    "Referrer-Policy": "same-origin",
    "X-DNS-Prefetch-Control": "off",
}
_SIGN_IN = """<!doctype html><meta name="color-scheme" content="light dark">
<title>Recallscope</title><form style="font: 1rem sans-serif; margin: 20vh auto; width: 22rem">
<p>This workbench needs its token. Open the address that it printed when it started, or enter the
value of RECALLSCOPE_TOKEN if you set that.</p>
<input name="token" type="password" aria-label="Token" autofocus> <button>Open</button></form>"""


class SignIn:
    """Serves the owner's own processes, and browsers that have given the token."""

    def __init__(self, app: ASGIApp, guard: Guard, port: int) -> None:
        self._app, self._guard = app, guard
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
        if refusal := self._guard.refusal(request.headers):
            return PlainTextResponse(refusal, 403)
        offered = request.query_params.get("token")
        if offered is not None and self._guard.admits(offered.encode(errors="replace")):
            return self._sign_in(request)
        cookie = request.cookies.get(self._cookie, "")
        is_signed_in = hmac.compare_digest(cookie.encode(), self._cookie_value.encode())
        if is_signed_in or self._guard.is_owner(request):
            return None
        return HTMLResponse(_SIGN_IN, 401)

    @property
    def _cookie_value(self) -> str:
        """What the cookie holds in place of the token."""
        return sha256(self._guard.secret.encode(errors="backslashreplace")).hexdigest()

    def _sign_in(self, request: HTTPConnection) -> Response:
        rest = urlencode([item for item in request.query_params.items() if item[0] != "token"])
        path = "/" + request.scope["path"].lstrip("/\\")
        response = RedirectResponse(f"{path}?{rest}" if rest else path, 303)
        response.set_cookie(self._cookie, self._cookie_value, httponly=True, samesite="lax")
        return response
