"""The proxy's routes."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import closing, suppress
from threading import Event, Thread

from pydantic import BaseModel
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response, StreamingResponse
from starlette.routing import Mount, Route
from starlette.types import ASGIApp

from recallscope import errors
from recallscope.models.chat import Completion, ModelTimeoutError, PromptTooLongError, Thought
from recallscope.models.servers import is_installed
from recallscope_workbench.guard import Guard, is_local_origin
from recallscope_workbench.proxy.body import read_body
from recallscope_workbench.proxy.forward import forward
from recallscope_workbench.proxy.identity import identified
from recallscope_workbench.proxy.protocols import (
    OLLAMA_VERSION,
    Ollama,
    OpenAI,
    anthropic_error,
    protocol_of,
)
from recallscope_workbench.proxy.request import validated
from recallscope_workbench.proxy.service import Reply, Service
from recallscope_workbench.proxy.stores import Stores

Handler = Callable[[Service, Request], Awaitable[Response]]
_Event = str | Completion | Exception
_STATUSES: tuple[tuple[type[Exception], int], ...] = (
    (errors.InputError, 400),
    (PromptTooLongError, 400),
    (errors.ModelMissingError, 404),
    (errors.CancelledError, 499),
    (errors.ModelUnavailableError, 503),
    (ModelTimeoutError, 504),
    (errors.ModelError, 502),
    (errors.RecallscopeError, 500),
)
_log = logging.getLogger(__name__)


def create_app(stores: Stores, guard: Guard) -> ASGIApp:
    """An ASGI app that serves memory in both protocols."""
    service = Service(stores)

    def route(path: str, method: str, handler: Handler) -> Route:
        async def guarded(request: Request) -> Response:
            _admit(guard, request)
            return await handler(service, request)

        return Route(path, guarded, methods=[method])

    routes = [
        route("/", "GET", _home),
        route("/v1/chat/completions", "POST", _chat),
        route("/v1/completions", "POST", _generate),
        route("/v1/models", "GET", _models),
        route("/v1/models/{name:path}", "GET", _model),
        route("/api/chat", "POST", _chat),
        route("/api/generate", "POST", _generate),
        route("/api/ps", "GET", _loaded),
        route("/api/tags", "GET", _tags),
        route("/api/show", "POST", _show),
        route("/api/version", "GET", _version),
        *(
            route(path, "POST", _embed)
            for path in ("/api/embed", "/api/embeddings", "/v1/embeddings")
        ),
        *(route(path, "POST", _other_protocol) for path in ("/v1/responses", "/v1/messages")),
    ]
    handled = (HTTPException, errors.RecallscopeError, ClientDisconnect, Exception)
    app = Starlette(
        # Some clients have no field for an API key, so the token can be part of the address.
        routes=[*routes, Mount("/token/{token}", routes=routes)],
        exception_handlers=dict.fromkeys(handled, _refuse),
    )
    return _LocalCors(app, allow_methods=["GET", "POST"], allow_headers=["*"])


class _LocalCors(CORSMiddleware):
    def is_allowed_origin(self, origin: str) -> bool:
        return is_local_origin(origin)


def _admit(guard: Guard, request: Request) -> None:
    if refusal := guard.refusal(request.headers, local_pages=True):
        raise HTTPException(403, refusal)
    scheme, _, key = request.headers.get("authorization", "").partition(" ")
    offered = (
        key.strip().encode("latin-1") if scheme.lower() == "bearer" else b"",
        request.path_params.get("token", "").encode(errors="replace"),
    )
    if not (any(map(guard.admits, offered)) or guard.is_owner(request)):
        token = "RECALLSCOPE_TOKEN" if guard.token else "the one that `recallscope serve` printed"
        message = f"The token is missing or wrong; give {token} as the API key."
        raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})


async def _chat(service: Service, request: Request) -> Response:
    protocol = protocol_of(request.scope["path"])
    asked = await run_in_threadpool(protocol.parse, await read_body(request))
    asked = identified(asked, request.headers)
    remember = request.headers.get("x-recallscope-memory", "").lower() != "off"
    disconnected = Event()
    reply = await run_in_threadpool(service.reply, asked, disconnected.is_set, remember)
    writer = protocol(asked, reply.id, reply.model)
    events = _events(reply, request, disconnected)
    # Wait for the first piece before responding, so that an early failure gets an error status.
    event = await anext(events)
    reasoning = ""
    while isinstance(event, str) and not asked.stream:
        if isinstance(event, Thought):
            reasoning += event
        event = await anext(events)
    if not isinstance(event, str):
        await anext(events, None)
        if isinstance(event, Exception):
            raise event
        if not asked.stream:
            return JSONResponse(writer.whole(event, reasoning))

    async def lines(event: _Event) -> AsyncIterator[str]:
        try:
            while isinstance(event, str):
                yield writer.piece(event)
                event = await anext(events)
        finally:
            disconnected.set()
        if isinstance(event, Completion):
            yield writer.end(event)
        else:
            yield protocol.line(protocol.error(*_explain(event)))

    return StreamingResponse(lines(event), media_type=protocol.media_type)


async def _events(reply: Reply, request: Request, disconnected: Event) -> AsyncIterator[_Event]:
    """The reply's pieces, then its completion or failure. It notices if the client leaves."""
    loop = asyncio.get_running_loop()
    queue: asyncio.Queue[_Event] = asyncio.Queue()

    def put(event: _Event) -> None:
        with suppress(RuntimeError):  # the server has stopped
            loop.call_soon_threadsafe(queue.put_nowait, event)

    def work() -> None:
        try:
            with closing(reply.pieces) as pieces:
                while not disconnected.is_set():
                    put(next(pieces))
            put(errors.CancelledError("The client left."))
        except StopIteration as end:
            put(end.value)
        except Exception as error:  # noqa: BLE001 - it is reported to the client
            if not isinstance(error, errors.RecallscopeError):
                _log.exception("A turn failed")
            put(error)

    async def watch() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass
        disconnected.set()

    Thread(target=work, name="recallscope-proxy", daemon=True).start()
    watcher = asyncio.create_task(watch())
    try:
        while isinstance(event := await queue.get(), str):
            yield event
    finally:
        disconnected.set()
        watcher.cancel()
    yield event


async def _generate(service: Service, request: Request) -> Response:
    raise errors.InputError(
        "Recallscope needs a chat's messages, and this route sends raw text. In SillyTavern, "
        "choose the API Chat Completion with the source Custom (OpenAI-compatible), and give it "
        "this address with /v1 after it. Other clients should use /api/chat or "
        "/v1/chat/completions."
    )


async def _other_protocol(service: Service, request: Request) -> Response:
    raise HTTPException(
        404,
        "Recallscope does not serve this API. Set the client to OpenAI's Chat Completions, at "
        "/v1/chat/completions, or to Ollama's /api/chat.",
    )


async def _embed(service: Service, request: Request) -> Response:
    route = "/".join(request.scope["path"].split("/")[-2:])
    if not (target := await run_in_threadpool(service.server_route, route)):
        raise HTTPException(404, f"The model server behind Recallscope has no route /{route}.")
    return await forward(*target, await read_body(request))


async def _loaded(service: Service, request: Request) -> Response:
    return JSONResponse({"models": []})


async def _home(service: Service, request: Request) -> Response:
    return PlainTextResponse("Recallscope is running")


async def _models(service: Service, request: Request) -> Response:
    names = await run_in_threadpool(service.models)
    return JSONResponse({"object": "list", "data": [OpenAI.model(name) for name in names]})


async def _model(service: Service, request: Request) -> Response:
    return JSONResponse(OpenAI.model(await _offered(service, request.path_params["name"])))


async def _tags(service: Service, request: Request) -> Response:
    names = await run_in_threadpool(service.models)
    return JSONResponse({"models": [Ollama.model(name) for name in names]})


class _Show(BaseModel):
    model: str = ""
    name: str = ""  # older clients


async def _show(service: Service, request: Request) -> Response:
    body = await run_in_threadpool(validated, _Show, raw := await read_body(request))
    if not (body.model or body.name):
        raise errors.InputError("The request names no model.")
    if target := await run_in_threadpool(service.server_route, "api/show"):
        return await forward(*target, raw)
    await _offered(service, body.model or body.name)
    return JSONResponse(Ollama.show(await run_in_threadpool(lambda: service.context_tokens)))


async def _version(service: Service, request: Request) -> Response:
    return JSONResponse({"version": OLLAMA_VERSION})


async def _offered(service: Service, name: str) -> str:
    if not is_installed(name.removesuffix(":latest"), await run_in_threadpool(service.models)):
        raise errors.ModelMissingError(f"The model {name!r:.100} is not found here.")
    return name


async def _refuse(request: Request, error: Exception) -> Response:
    status, message = _explain(error)
    headers = error.headers if isinstance(error, HTTPException) else None
    path = request.scope["path"]
    shape = anthropic_error if path.endswith("/v1/messages") else protocol_of(path).error
    return JSONResponse(shape(status, message), status, headers)


def _explain(error: Exception) -> tuple[int, str]:
    if isinstance(error, HTTPException):
        return error.status_code, error.detail
    if isinstance(error, ClientDisconnect):
        return 499, "The client left."
    for kind, status in _STATUSES:
        if isinstance(error, kind):
            return status, str(error)
    return 500, f"Recallscope failed with {type(error).__name__}; its terminal has the details."
