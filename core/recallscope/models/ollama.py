"""Models served by Ollama."""

import json
import os
import re
from collections.abc import AsyncIterator, Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from secrets import token_hex
from typing import TYPE_CHECKING, Any, Literal

import httpx

from recallscope.errors import ModelError, ModelMissingError, ModelUnavailableError
from recallscope.models.chat import ChatRequest, Completion, ModelTimeoutError, Thought
from recallscope.models.network import (
    REASONING_TOKENS,
    Endpoint,
    SilenceTimer,
    iterate_in_thread,
    retry_when_busy,
    silence_limit,
)
from recallscope.models.read_ahead import read_ahead
from recallscope.models.wire import alternating, ollama_message, tool_call
from recallscope.records.messages import Message
from recallscope.records.progress import OnProgress, Progress
from recallscope.records.recall import Fallback
from recallscope.text.clean import clean_text

if TYPE_CHECKING:
    from ollama import AsyncClient

_ADVICE = (
    "start it with `ollama serve`, get it from https://ollama.com/download, or use the built-in "
    "model (--model builtin)"
)
_PULL_SECONDS = 600
_SHOW_SECONDS = 3
# The client has no arguments for these. With `shift`, a long reply pushes the prompt's start out.
_NO_TRUNCATION = {"truncate": False, "shift": False}
# A bare template means that the server lays the prompt out itself, and has its own switch.
_THINKING_SWITCH = re.compile(r"\.Think\b|enable_thinking|\A\s*\{\{ ?\.Prompt ?\}\}\s*\Z")
Thinking = Literal["never", "optional", "always"]
_thinking_modes: dict[tuple[str, str], Thinking] = {}
# A request that differs in one of these makes the server load the model again, or drop it sooner.
_LOAD_OPTIONS = ("num_thread", "num_gpu", "num_batch", "main_gpu", "use_mmap", "keep_alive")
_loaded_with: dict[tuple[str, str], dict[str, Any]] = {}
_seconds_per_token: dict[tuple[str, str], float] = {}


def ollama_endpoint(address: str | None) -> Endpoint:
    """The server at `address`, at OLLAMA_HOST, or on this machine."""
    address = address or os.environ.get("OLLAMA_HOST") or "http://127.0.0.1:11434"
    # OLLAMA_HOST also tells the server where to listen, and nobody can connect to "anywhere".
    address = re.sub(r"(^|//)(0\.0\.0\.0|\[::\])(?=[:/]|$)", r"\g<1>127.0.0.1", address.strip())
    return Endpoint("Ollama", address, _ADVICE, os.environ.get("OLLAMA_API_KEY"))


@dataclass(frozen=True)
class OllamaModel:
    """One model on an Ollama server."""

    endpoint: Endpoint
    name: str
    silence: float  # seconds that the server may say nothing
    keep_alive_minutes: int = 0  # 0 leaves it to the server

    @property
    def url(self) -> str:
        """The server's address in full. As in OLLAMA_HOST, the scheme and port may be left out."""
        address = self.endpoint.address.rstrip("/")
        if "://" in address:
            return address
        url = httpx.URL(f"http://{address}")
        return str(url.copy_with(port=url.port or 11434)).rstrip("/")

    @property
    def _key(self) -> tuple[str, str]:
        """For this module's tables of what has been learnt about each model."""
        return self.endpoint.address, self.name

    def stream(self, request: ChatRequest) -> Generator[str, None, Completion]:
        if request.purpose == "chat":
            _loaded_with[self._key] = {
                k: v for k, v in request.options.items() if k in _LOAD_OPTIONS
            }
        if request.purpose == "summary" and request.cancelled:
            read_ahead(request.messages, self._pace(request), partial(self._read, request))
        done = yield from retry_when_busy(partial(self._answer, request), request.cancelled)
        if (
            "</think>" in done.text
            and not request.think
            and self._thinking(request.cancelled) == "optional"
        ):
            _thinking_modes[self._key] = "always"
        if any(not url.startswith("data:") for m in request.messages for url in m.images):
            reason = "Ollama takes no image by its address, so one was left out."
            return replace(done, fallbacks=(Fallback("prompt", reason),))
        return done

    def _answer(self, request: ChatRequest) -> Generator[str, None, Completion]:
        text, calls = "", []
        silence = silence_limit(request, self.silence)
        quiet, thinks = SilenceTimer(silence), self._thinks(request)
        with closing(self._chat(request)) as parts:
            for part in parts:
                said = part.message
                if said.thinking and not (thinks or text):
                    # It reasons though it was told not to, and would use up the reply's tokens.
                    _thinking_modes[self._key] = "always"
                    parts.close()
                    return (yield from self._answer(request))
                spoken = (said.content or said.thinking or "").strip()
                with self.endpoint.errors(silence):
                    quiet.note_chunk(part.done or spoken or said.tool_calls)
                calls += [
                    tool_call(call.function.name, dict(call.function.arguments))
                    for call in part.message.tool_calls or ()
                ]
                if request.think and said.thinking:
                    yield Thought(clean_text(said.thinking))
                if piece := clean_text(part.message.content or ""):
                    text += piece
                    yield piece
                if part.done:
                    return Completion(
                        text=text,
                        finish="length" if part.done_reason == "length" else "stop",
                        tool_calls=tuple(calls),
                        prompt_tokens=part.prompt_eval_count,
                        reply_tokens=part.eval_count,
                    )
        raise self.endpoint.broken()

    def always_thinks(self) -> bool:
        """Whether the model reasons even when it is told not to."""
        return self._thinking(None) == "always"

    def installed(self) -> list[str]:
        """The names of all the server's models."""
        (listing,) = self._call(lambda client: client.list(), self.silence)
        return [model.model for model in listing.models if model.model]

    def context_length(self, *, loaded: bool = False) -> int | None:
        """The most tokens that the model was made for, or is `loaded` with, if the server tells."""
        (shown,) = self._call(lambda client: client.show(self.name), self.silence)
        if loaded and (own := re.search(r"(?m)^num_ctx\s+(\d+)", shown.parameters or "")):
            return int(own[1])
        facts = shown.modelinfo or {}
        length = facts.get(f"{facts.get('general.architecture')}.context_length")
        return length if isinstance(length, int) else None

    def embed(self, texts: Sequence[str]) -> Sequence[Sequence[float]]:
        """A vector for each text, from an embedding model."""
        (done,) = self._call(lambda client: client.embed(self.name, list(texts)), self.silence)
        vectors: Sequence[Sequence[float]] = done.embeddings
        return vectors

    def pull(self, progress: OnProgress) -> None:
        """Download the model. Progress is in bytes, summed over the layers seen so far."""
        layers: dict[str, tuple[int, int]] = {}
        stage = f"Downloading {self.name}"
        progress(Progress(stage, 0))
        parts = self._call(lambda client: client.pull(self.name, stream=True), _PULL_SECONDS)
        with closing(parts):
            for part in parts:
                if part.status == "success":
                    return
                if part.digest and part.total:
                    layers[part.digest] = (part.completed or 0, part.total)
                done, total = (sum(sizes[at] for sizes in layers.values()) for at in (0, 1))
                progress(Progress(stage, done, total or None))
        raise ModelError(f"The download of {self.name} broke off; pull it again to resume.")

    def missing(self) -> ModelMissingError:
        """The error for a server that lacks this model."""
        return ModelMissingError(
            f"Ollama at {self.endpoint.shown} does not have the model {self.name}; run "
            f"`ollama pull {self.name}`, or choose another."
        )

    def _chat(self, request: ChatRequest) -> Generator[Any, None, None]:
        options = {**self._load_options(), **request.options}
        # The client drops the ids of calls, and parts of tools' schemas.
        extra_body: dict[str, Any] = {
            **_NO_TRUNCATION,
            "messages": [ollama_message(message) for message in alternating(request.messages)],
            **({"tools": list(request.tools)} if request.tools else {}),
            **self._keep_alive(options.pop("keep_alive", None)),
            **({"format": request.format} if request.format else {}),
        }
        think = self._thinks(request)
        most = request.reply_tokens
        if think and most > 1:  # a request for one token only probes, or fills the server's cache
            most += REASONING_TOKENS
        options |= {"num_ctx": request.context_tokens, "num_predict": most}

        def chat(client: "AsyncClient") -> Any:
            return client.chat(self.name, stream=True, think=think, options=options)

        return self._call(chat, silence_limit(request, self.silence), request.cancelled, extra_body)

    def _load_options(self) -> dict[str, Any]:
        """Those of the last chat turn, so that no summary makes the server reload the model."""
        return _loaded_with.get(self._key, {})

    def _keep_alive(self, asked: object) -> dict[str, Any]:
        if asked is not None:
            return {"keep_alive": asked}
        return {"keep_alive": f"{self.keep_alive_minutes}m"} if self.keep_alive_minutes else {}

    def _thinks(self, request: ChatRequest) -> bool:
        """A model that always thinks is asked to, or its reasoning ends up in the reply."""
        thinking = self._thinking(request.cancelled)
        return thinking == "always" or (thinking == "optional" and request.think)

    def _thinking(self, cancelled: Callable[[], bool] | None) -> Thinking:
        """Whether the model thinks, by its capabilities and by any switch in its template."""
        if self._key not in _thinking_modes:
            silence = min(self.silence, _SHOW_SECONDS)
            try:
                (shown,) = self._call(lambda client: client.show(self.name), silence, cancelled)
            except (ModelTimeoutError, ModelUnavailableError, ModelMissingError):
                return "never"  # the request itself will say what is wrong
            except ModelError:  # not every server that speaks this protocol has the route
                _thinking_modes[self._key] = "never"
            else:
                has_switch = _THINKING_SWITCH.search(shown.template or "")
                thinks = "thinking" in (shown.capabilities or ())
                mode: Thinking = "optional" if has_switch else "always"
                _thinking_modes[self._key] = mode if thinks else "never"
        return _thinking_modes[self._key]

    def _read(self, request: ChatRequest, messages: Sequence[Message]) -> float:
        """Have the server read `messages`; the seconds that took."""
        parts = self._chat(replace(request, messages=messages, reply_tokens=1))
        return float(sum(part.prompt_eval_duration or 0 for part in parts)) / 1e9

    def _pace(self, request: ChatRequest) -> float:
        """The seconds that the server needs to read a token, measured once; 0 if unknown."""
        options = {**self._load_options(), "num_ctx": request.context_tokens, "num_predict": 1}
        extra_body = _NO_TRUNCATION | self._keep_alive(options.pop("keep_alive", None))

        def probe(client: "AsyncClient") -> Any:
            return client.generate(self.name, token_hex(32), raw=True, options=options)

        if self._key not in _seconds_per_token:
            try:
                (done,) = self._call(probe, self.silence, request.cancelled, extra_body)
            except ModelTimeoutError:
                raise
            except ModelError:  # the request itself will say what is wrong
                return 0
            seconds = (done.prompt_eval_duration or 0) / 1e9
            _seconds_per_token[self._key] = seconds / (done.prompt_eval_count or 1)
        return _seconds_per_token[self._key]

    def _call(
        self,
        call: Callable[["AsyncClient"], Any],
        silence: float,
        cancelled: Callable[[], bool] | None = None,
        extra_body: dict[str, Any] | None = None,
    ) -> Generator[Any, None, None]:
        """The one answer, or each part of the streamed answer, to a call of the client."""
        client = self._client(silence, extra_body)

        async def parts() -> AsyncIterator[Any]:
            async with client:
                answer = await call(client)
                if isinstance(answer, AsyncIterator):
                    async for part in answer:
                        yield part
                else:
                    yield answer

        with self.endpoint.errors(silence), self._refusals():
            yield from iterate_in_thread(parts(), cancelled, silence)

    def _client(self, silence: float, extra_body: dict[str, Any] | None) -> "AsyncClient":
        def add_extra_body(request: httpx.Request) -> httpx.Request:
            body = json.loads(request.content) | extra_body
            request.headers.pop("content-length", None)
            return httpx.Request(
                request.method,
                request.url,
                headers=request.headers,
                json=body,
                extensions=request.extensions,
            )

        options = self.endpoint.client_options(silence)
        try:
            from ollama import AsyncClient  # reads OLLAMA_HOST as it is imported

            # httpx passes each request through `auth`, and sends the one that comes back.
            return AsyncClient(
                self.endpoint.address, auth=add_extra_body if extra_body else None, **options
            )
        except (ValueError, httpx.InvalidURL):
            raise self.endpoint.bad_address() from None

    @contextmanager
    def _refusals(self) -> Iterator[None]:
        from ollama import ResponseError

        try:
            yield
        except ResponseError as error:
            if error.status_code == 404 and "model" in str(error.error):
                raise self.missing() from None
            said = error.error or f"HTTP {error.status_code}"
            raise self.endpoint.refusal(said, error.status_code) from None
