"""Requests to a model server that can be dropped at any moment.

A blocking read cannot be interrupted, and a server sends nothing while it reads a long prompt. So
each request runs as an asyncio task on a thread of its own; cancelling it closes the connection.
"""

import asyncio
import re
import ssl
import time
from collections.abc import AsyncIterator, Callable, Generator, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from math import inf
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any, TypeVar

import httpx

from recallscope.errors import ModelError, ModelUnavailableError
from recallscope.models.chat import (
    ChatRequest,
    Completion,
    ImagesUnsupportedError,
    ModelBusyError,
    ModelTimeoutError,
    PromptTooLongError,
    ToolsUnsupportedError,
    raise_if_cancelled,
)
from recallscope.text.clean import clean_text

T = TypeVar("T")
POLL_SECONDS = 0.02
_GRACE_SECONDS = 1  # so that httpx's own time-out, which knows the cause, comes first
_EXPANSION_SECONDS = 120  # expansion is optional, so a turn gives up on it sooner
_TOO_LONG = re.compile(r"context (length|size|window)|too long|exceeds? .*context", re.I)
_NO_TOOLS = re.compile(r"not support tools|tool.?choice|tools param requires", re.I)
_NO_IMAGES = re.compile(r"image|vision|multi.?modal", re.I)
_BUSY = (429, 503)
_PAUSES = (0.5, 2.0, 5.0)  # seconds before each new try
_LONGEST_PAUSE = 20
REASONING_TOKENS = 2048  # added to the reply's limit when the model reasons first


@dataclass(frozen=True)
class Endpoint:
    """A server's address and key, and the errors that name it."""

    name: str
    address: str
    advice: str  # for when nothing answers
    key: str | None = field(default=None, repr=False)

    @property
    def shown(self) -> str:
        """The address without any secret in it."""
        return re.sub(r"[^/]*@|\?.*", "", self.address)

    def client_options(self, silence: float) -> dict[str, Any]:
        """Keywords for an httpx client that waits `silence` seconds for each piece."""
        return {
            "timeout": httpx.Timeout(silence, connect=min(silence, 10)),
            "verify": _certificates(),
            # An HTTP_PROXY is not meant for this machine, and must not be shown its prompts.
            "mounts": dict.fromkeys(("all://127.0.0.1", "all://localhost", "all://[::1]")),
        }

    @contextmanager
    def errors(self, silence: float) -> Iterator[None]:
        """Turn whatever the network or a wrong kind of server does into one clear sentence."""
        where = f"{self.name} at {self.shown}"
        try:
            yield
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError, ConnectionError):
            raise ModelUnavailableError(f"{where} does not answer; {self.advice}.") from None
        except (httpx.TimeoutException, TimeoutError):
            raise ModelTimeoutError(
                f"{where} timed out after {silence:g} silent seconds; try again, or raise the "
                "setting timeout_seconds."
            ) from None
        except (httpx.InvalidURL, httpx.UnsupportedProtocol, httpx.LocalProtocolError):
            raise self.bad_address() from None
        except httpx.HTTPError:
            raise self.broken() from None
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
            raise ModelError(
                f"{where} gave an answer that cannot be read; check the address."
            ) from None

    def bad_address(self) -> ModelError:
        return ModelUnavailableError(f"{self.shown!r} is not a usable address for {self.name}.")

    def broken(self) -> ModelError:
        return ModelError(f"{self.name} at {self.shown} broke off in mid-reply; try again.")

    def refusal(self, said: object, status: int = 0) -> ModelError:
        """The error for what the server `said` in place of an answer."""
        text = str(said).replace(self.key, "[key]") if self.key else str(said)
        text = clean_text(" ".join(text.split()))[:300].rstrip(".") or "it gave no reason"
        if _TOO_LONG.search(text):
            return PromptTooLongError(
                f"{self.name} found the prompt too long ({text}); lower the setting context_tokens."
            )
        message = f"{self.name} at {self.shown} reported an error: {text}."
        if status in _BUSY:
            return ModelBusyError(message)
        if _NO_TOOLS.search(text):
            return ToolsUnsupportedError(message)
        if _NO_IMAGES.search(text):
            return ImagesUnsupportedError(message)
        return ModelError(message)


class SilenceTimer:
    """Counts the seconds since a server last said anything. Empty chunks do not count."""

    def __init__(self, seconds: float) -> None:
        self._seconds, self._since = seconds, time.monotonic()

    def note_chunk(self, said: object) -> None:
        """Note a chunk, with whatever it `said`."""
        if said:
            self._since = time.monotonic()
        elif time.monotonic() - self._since > self._seconds:
            raise httpx.ReadTimeout("Only empty chunks came.")


def silence_limit(request: ChatRequest, seconds: float) -> float:
    """How long a server may stay silent on `request`."""
    return min(seconds, _EXPANSION_SECONDS) if request.purpose == "expansion" else seconds


def retry_when_busy(
    attempt: Callable[[], Generator[str, None, Completion]], cancelled: Callable[[], bool] | None
) -> Generator[str, None, Completion]:
    """A stream that is asked for again while the server says that it is busy."""
    for pause in _PAUSES:
        try:
            return (yield from attempt())
        except ModelBusyError as error:
            end = time.monotonic() + min(error.seconds or pause, _LONGEST_PAUSE)
        while time.monotonic() < end:
            raise_if_cancelled(cancelled)
            time.sleep(POLL_SECONDS)
    return (yield from attempt())


def iterate_in_thread(
    source: AsyncIterator[T], cancelled: Callable[[], bool] | None, silence: float = inf
) -> Generator[T, None, None]:
    """The items of `source`. It is stopped once `cancelled()` is true or the caller leaves.

    A server can keep a connection alive with bytes that make no item, so `silence` is counted here.
    """
    queue: SimpleQueue[tuple[T] | None] = SimpleQueue()

    async def forward() -> None:
        async for item in source:
            queue.put((item,))

    loop = asyncio.new_event_loop()
    task = loop.create_task(forward())

    def run() -> None:
        loop.run_until_complete(asyncio.wait([task]))
        if not task.cancelled():
            task.exception()  # or asyncio logs it, if the caller has left
        queue.put(None)
        loop.run_until_complete(loop.shutdown_asyncgens())
        loop.close()

    Thread(target=run, name="recallscope-request", daemon=True).start()
    try:
        while (entry := _next(queue, cancelled, silence)) is not None:
            yield entry[0]
        task.result()
    finally:
        with suppress(RuntimeError):  # the loop has closed already
            loop.call_soon_threadsafe(task.cancel)


def _next(queue: SimpleQueue[T], cancelled: Callable[[], bool] | None, silence: float) -> T:
    end = time.monotonic() + silence
    while True:
        raise_if_cancelled(cancelled)
        if time.monotonic() > end + _GRACE_SECONDS:
            raise httpx.ReadTimeout("Nothing but filler came.")
        with suppress(Empty):
            return queue.get(timeout=POLL_SECONDS)


@cache
def _certificates() -> ssl.SSLContext:
    # Loading them takes longer than a small model's answer, so it is done once.
    return httpx.create_ssl_context()
