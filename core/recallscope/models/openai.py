"""Models behind any OpenAI-compatible server, such as vLLM, llama.cpp or LM Studio."""

import asyncio
import json
import os
import re
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Generator, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from recallscope.errors import ModelError, ModelMissingError, ModelUnavailableError
from recallscope.models.chat import ChatRequest, Completion, ModelBusyError, Thought
from recallscope.models.network import (
    REASONING_TOKENS,
    Endpoint,
    iterate_in_thread,
    retry_when_busy,
    silence_limit,
)
from recallscope.models.wire import alternating, openai_message, tool_call
from recallscope.records.recall import Fallback
from recallscope.text.clean import clean_text

if TYPE_CHECKING:
    from openai import APIStatusError, AsyncOpenAI

T = TypeVar("T")
# Servers differ in how reasoning is turned off. A field that one refuses is not sent to it again.
_NO_THINKING = {"chat_template_kwargs": {"enable_thinking": False}, "reasoning_effort": "none"}
_THINKING = {"chat_template_kwargs": {"enable_thinking": True}}
_REQUIRED_FIELDS = ("model", "messages", "stream", "tools")
_refused: dict[tuple[str, str], set[str]] = defaultdict(set)  # by address and model


def openai_endpoint(address: str | None, key: str | None) -> Endpoint:
    """The server at `address`, or at OPENAI_BASE_URL. There is no default, so none is guessed."""
    address = (address or os.environ.get("OPENAI_BASE_URL") or "").strip().rstrip("/")
    if not address:
        raise ModelUnavailableError(
            "No OpenAI-compatible server is named; give --openai URL, or set OPENAI_BASE_URL."
        )
    address = address if "://" in address else f"http://{address}"
    address = address if address.count("/") > 2 else f"{address}/v1"
    key = (key or os.environ.get("OPENAI_API_KEY") or "").strip()
    if not (key.isascii() and key.isprintable()):
        raise ModelUnavailableError("The API key holds characters that no key can have.")
    return Endpoint("The model server", address, "start it, or check its address", key or None)


@dataclass
class _Answer:
    """A streamed answer, as its chunks gather."""

    text: str = ""
    finish: str | None = None
    calls: dict[object, dict[str, str]] = field(default_factory=dict)
    usage: Mapping[str, Any] = field(default_factory=dict)
    has_thought: bool = False
    model: str = ""

    def add(self, chunk: Mapping[str, Any]) -> tuple[Thought, str]:
        self.usage = chunk.get("usage") or self.usage
        self.model = self.model or clean_text(str(chunk.get("model") or ""))[:200]
        choice = (chunk.get("choices") or [{}])[0]
        self.finish = self.finish or choice.get("finish_reason")
        delta = choice.get("delta") or {}
        thought = clean_text(delta.get("reasoning_content") or delta.get("reasoning") or "")
        self.has_thought |= bool(thought)
        for part in delta.get("tool_calls") or ():
            self._add_call(part)
        piece = clean_text(delta.get("content") or "")
        self.text += piece
        return Thought(thought), piece

    def _add_call(self, part: Mapping[str, Any]) -> None:
        key = part.get("index")
        known = self.calls.get(key)
        if known and part.get("id") and known["id"] not in ("", part["id"]):
            # Some servers give every call the same index, so move the earlier one to another key.
            self.calls = {(k, known["id"]) if k == key else k: v for k, v in self.calls.items()}
        call = self.calls.setdefault(key, {"id": "", "name": "", "arguments": ""})
        function = part.get("function") or {}
        call["id"] = part.get("id") or call["id"]
        call["name"] = function.get("name") or call["name"]
        arguments = function.get("arguments") or ""
        call["arguments"] += arguments if isinstance(arguments, str) else json.dumps(arguments)


class _RefusedFieldError(ModelError):
    """The server refused a field that the request can do without."""


@dataclass(frozen=True)
class OpenAIModel:
    """One model on such a server."""

    endpoint: Endpoint
    name: str
    silence: float  # seconds that the server may say nothing

    def stream(self, request: ChatRequest) -> Generator[str, None, Completion]:
        while True:
            with suppress(_RefusedFieldError):
                return (
                    yield from retry_when_busy(partial(self._answer, request), request.cancelled)
                )

    def installed(self) -> list[str]:
        """The names of all the server's models. llama.cpp has one, and answers to any name."""

        async def listed(client: "AsyncOpenAI") -> AsyncIterator[list[Any]]:
            yield (await client.models.list()).data or []

        with self.endpoint.errors(self.silence):
            (models,) = iterate_in_thread(self._call(listed, self.silence, {}), None)
            names = [str(model.id) for model in models]
            takes_any = len(models) == 1 and getattr(models[0], "owned_by", "") != "vllm"
        if takes_any:
            names.append(self.name)
        return list(dict.fromkeys(names))

    def missing(self) -> ModelMissingError:
        """The error for a server that lacks this model."""
        return ModelMissingError(
            f"The model server at {self.endpoint.shown} does not have the model {self.name}; "
            "choose one that it lists."
        )

    @property
    def _refused(self) -> set[str]:
        return _refused[self.endpoint.address, self.name]

    def _answer(self, request: ChatRequest) -> Generator[str, None, Completion]:
        silence, answer, body = silence_limit(request, self.silence), _Answer(), self._body(request)
        chunks = iterate_in_thread(
            self._call(partial(_chunks, body, silence), silence, body), request.cancelled
        )
        with self.endpoint.errors(silence), closing(chunks):
            for chunk in chunks:
                thought, piece = answer.add(chunk)
                if thought and request.think:
                    yield thought
                if piece:
                    yield piece
            if answer.finish is None:
                raise self.endpoint.broken()
            only_thought = answer.has_thought and answer.finish == "length" and not answer.text
            if only_thought and not request.think and "no thinking" not in self._refused:
                self._refused.add("no thinking")
                raise _RefusedFieldError("The model thought until its tokens ran out.")
            return _completion(answer, request, self.name)

    def _body(self, request: ChatRequest) -> dict[str, Any]:
        refused, options = self._refused, dict(request.options)
        options.pop("keep_alive", None)  # Ollama's own
        if "repeat_penalty" in options:  # llama.cpp's name; vLLM's is the other
            options["repetition_penalty"] = options["repeat_penalty"]
        most = request.reply_tokens
        if request.think or "no thinking" in refused:
            most += REASONING_TOKENS
        body = {
            **options,
            **(_THINKING if request.think else _NO_THINKING),
            "model": self.name,
            "messages": [openai_message(message) for message in alternating(request.messages)],
            "max_completion_tokens" if "max_tokens" in refused else "max_tokens": most,
            "stream_options": {"include_usage": True},
        }
        if request.tools:
            body["tools"] = list(request.tools)
        if isinstance(request.format, str) and "json_object" not in refused:
            body["response_format"] = {"type": "json_object"}
        elif request.format:
            schema = {"type": "object"} if isinstance(request.format, str) else request.format
            named = {"name": "answer", "schema": schema}
            body["response_format"] = {"type": "json_schema", "json_schema": named}
        return {name: value for name, value in body.items() if name not in refused}

    async def _call(
        self,
        call: Callable[["AsyncOpenAI"], AsyncIterator[T]],
        silence: float,
        body: Mapping[str, Any],
    ) -> AsyncIterator[T]:
        import httpx2
        import openai

        endpoint = self.endpoint
        options: dict[str, Any] = endpoint.client_options(silence) | {"timeout": silence}
        try:
            async with openai.AsyncOpenAI(
                base_url=endpoint.address,
                api_key=endpoint.key or "unused",
                timeout=openai.Timeout(silence, connect=min(silence, 10)),
                max_retries=0,  # it would also wait for a silent server again
                http_client=openai.DefaultAsyncHttpxClient(**options),
            ) as client:
                async for item in call(client):
                    yield item
        except httpx2.InvalidURL:
            raise endpoint.bad_address() from None
        except openai.APIStatusError as error:
            raise self._refusal(error, body) from None
        except openai.APIConnectionError as error:
            if isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout):
                raise ConnectionError from None
            if isinstance(error, openai.APITimeoutError):
                raise TimeoutError from None
            raise endpoint.broken() from None
        except openai.APIError as error:
            raise endpoint.refusal(_reason(error.body) or error.message) from None

    def _refusal(self, error: "APIStatusError", body: Mapping[str, Any]) -> ModelError:
        status = error.status_code
        reason = _reason(error.body) or f"HTTP {status}"
        if status in (401, 403):  # its words may quote a part of the key
            return ModelError(
                f"The model server at {self.endpoint.shown} refused the key; set OPENAI_API_KEY."
            )
        if status == 404 and "model" in reason.lower():
            return self.missing()
        refusal = self.endpoint.refusal(reason, status)
        if isinstance(refusal, ModelBusyError):
            with suppress(ValueError):
                refusal.seconds = float(error.response.headers.get("retry-after", ""))
        is_about_request = type(refusal) is ModelError and status in (400, 422)
        if is_about_request and (fields := _rejected_fields(str(error.body), body) - self._refused):
            self._refused.update(fields)
            return _RefusedFieldError(reason)
        return refusal


async def _chunks(
    body: Mapping[str, Any], silence: float, client: "AsyncOpenAI"
) -> AsyncIterator[Mapping[str, Any]]:
    """The answer's chunks. A stream of nothing but empty ones times out as silence does."""
    stream = await client.chat.completions.create(
        model=body["model"], messages=[], stream=True, extra_body=body
    )
    clock, done = asyncio.get_running_loop().time, _DoneWatcher(stream.response)
    async with stream, asyncio.timeout(silence) as limit:
        async for chunk in stream:
            plain: dict[str, Any] = chunk.to_dict(warnings=False)
            delta = (plain.get("choices") or [{}])[0].get("delta") or {}
            if any(v and str(v).strip() for name, v in delta.items() if name != "role"):
                limit.reschedule(clock() + silence)
            yield plain
    if done.is_seen:
        yield {"choices": [{"finish_reason": "done"}]}


class _DoneWatcher:
    """Notices `[DONE]`, which the openai package hides. Some servers send no finish reason."""

    def __init__(self, response: Any) -> None:
        self.is_seen = False
        self._read = response.aiter_bytes
        response.aiter_bytes = self._watching

    async def _watching(self) -> AsyncIterator[bytes]:
        tail = b""
        async for data in self._read():
            tail = (tail + data)[-32:]
            self.is_seen = tail.rstrip().endswith(b"[DONE]")
            yield data


def _rejected_fields(said: str, body: Mapping[str, Any]) -> set[str]:
    """The optional fields that an error names; if it names none, those about reasoning."""
    named = {
        name
        for name in body
        if name not in _REQUIRED_FIELDS and re.search(rf"\b{re.escape(name)}\b", said)
    }
    if body.get("response_format") == {"type": "json_object"} and (
        "response_format" in named or "json_object" in said
    ):
        return {"json_object"}
    return named - {"response_format", "max_completion_tokens"} or body.keys() & _NO_THINKING


def _reason(body: object) -> str:
    if isinstance(body, Mapping):
        return _reason(body.get("error") or body.get("message") or body.get("detail"))
    return str(body or "")


def _completion(answer: _Answer, request: ChatRequest, name: str) -> Completion:
    read, written = (answer.usage.get(key) for key in ("prompt_tokens", "completion_tokens"))
    return Completion(
        text=answer.text,
        finish="length" if answer.finish == "length" else "stop",
        tool_calls=tuple(tool_call(**call) for call in answer.calls.values()),
        prompt_tokens=int(read) if read else None,
        reply_tokens=int(written) if written else None,
        fallbacks=_cut_by_server(request, int(read or 0)) + _other_model(name, answer.model),
    )


def _other_model(asked: str, served: str) -> tuple[Fallback, ...]:
    """llama.cpp answers to any name. Others only add a date or a tag to the one asked for."""
    if asked.lower() in served.lower() or served.lower() in asked.lower():
        return ()
    reason = f"The server answered with {served}, and not {asked}; choose that as the model."
    return (Fallback("reply", reason),)


def _cut_by_server(request: ChatRequest, read: int) -> tuple[Fallback, ...]:
    """The protocol cannot forbid truncation, but a count of fewer tokens than words shows it."""
    least = sum(len(re.findall(r"\w+", message.content)) for message in request.messages)
    if not 0 < read < least:
        return ()
    reason = (
        f"The server read only {read:,} tokens of a prompt of {least:,} words, so it cut the "
        "prompt; lower the setting context_tokens to the server's context size."
    )
    return (Fallback("prompt", reason),)
