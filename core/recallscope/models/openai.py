"""Models behind any OpenAI-compatible server, such as vLLM, llama.cpp or LM Studio."""

import json
import os
import re
from collections.abc import AsyncIterator, Generator, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, field
from typing import Any

import httpx

from recallscope.errors import ModelError, ModelMissingError, ModelUnavailableError
from recallscope.models.chat import ChatRequest, Completion
from recallscope.models.network import Endpoint, Silence, patience, pump
from recallscope.models.wire import openai_message, tool_call
from recallscope.records.recall import Fallback
from recallscope.text.clean import clean_text

_RENAMED = {"repeat_penalty": "repetition_penalty"}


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

    def add(self, chunk: Mapping[str, Any]) -> str:
        self.usage = chunk.get("usage") or self.usage
        choice = (chunk.get("choices") or [{}])[0]
        self.finish = choice.get("finish_reason") or self.finish
        delta = choice.get("delta") or {}
        for part in delta.get("tool_calls") or ():
            self._add_call(part)
        piece = clean_text(delta.get("content") or "")
        self.text += piece
        return piece

    def _add_call(self, part: Mapping[str, Any]) -> None:
        key = part.get("index")
        known = self.calls.get(key)
        if known and part.get("id") and known["id"] not in ("", part["id"]):
            self.calls = {(k, known["id"]) if k == key else k: v for k, v in self.calls.items()}
        call = self.calls.setdefault(key, {"id": "", "name": "", "arguments": ""})
        function = part.get("function") or {}
        call["id"] = part.get("id") or call["id"]
        call["name"] = function.get("name") or call["name"]
        arguments = function.get("arguments") or ""
        call["arguments"] += arguments if isinstance(arguments, str) else json.dumps(arguments)


@dataclass(frozen=True)
class OpenAIModel:
    """One model on such a server."""

    endpoint: Endpoint
    name: str
    silence: float  # seconds that the server may say nothing

    def stream(self, request: ChatRequest) -> Generator[str, None, Completion]:
        silence, answer = patience(request, self.silence), _Answer()
        lines = pump(
            self._lines("chat/completions", silence, self._body(request)), request.cancelled
        )
        with self.endpoint.errors(silence), closing(lines):
            quiet = Silence(silence)
            for line in lines:
                quiet.hear(None)
                name, _, data = line.partition(":")
                if name not in ("data", "error"):
                    continue
                if data.strip() == "[DONE]":
                    answer.finish = answer.finish or "stop"
                    break
                chunk = json.loads(data)
                if name == "error" or chunk.get("error"):
                    raise self.endpoint.refusal(_reason(data))
                if piece := answer.add(chunk):
                    yield piece
                delta = (chunk.get("choices") or [{}])[0].get("delta") or {}
                quiet.hear(any(value for name, value in delta.items() if name != "role"))
            if answer.finish is None:
                raise self.endpoint.broken()
            return _completion(answer, request)

    def installed(self) -> list[str]:
        """The names of all the server's models."""
        with self.endpoint.errors(self.silence):
            listing = json.loads("".join(pump(self._lines("models", self.silence), None)))
            return [str(model["id"]) for model in listing["data"] or ()]

    def missing(self) -> ModelMissingError:
        """The error for a server that lacks this model."""
        return ModelMissingError(
            f"The model server at {self.endpoint.shown} does not have the model {self.name}; "
            "choose one that it lists."
        )

    def _body(self, request: ChatRequest) -> dict[str, Any]:
        body = {
            **{_RENAMED.get(name, name): value for name, value in request.options.items()},
            "model": self.name,
            "messages": [openai_message(message) for message in request.messages],
            "max_tokens": request.reply_tokens,
            "stream": True,
            "stream_options": {"include_usage": True},
        }
        if request.tools:
            body["tools"] = list(request.tools)
        if isinstance(request.format, str):
            body["response_format"] = {"type": "json_object"}
        elif request.format:
            schema = {"name": "answer", "schema": request.format}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        return body

    async def _lines(self, path: str, silence: float, body: object = None) -> AsyncIterator[str]:
        endpoint = self.endpoint
        headers = {"Authorization": f"Bearer {endpoint.key}"} if endpoint.key else {}
        method, url = "POST" if body else "GET", f"{endpoint.address}/{path}"
        async with (
            httpx.AsyncClient(headers=headers, **endpoint.client_options(silence)) as client,
            client.stream(method, url, json=body) as response,
        ):
            if not response.is_success:
                await response.aread()
                raise self._refusal(response)
            # Not `aiter_lines`, which also splits at U+2028, and JSON may hold that unescaped.
            rest = ""
            async for text in response.aiter_text():
                *lines, rest = (rest + text).split("\n")
                for line in lines:
                    yield line
            yield rest

    def _refusal(self, response: httpx.Response) -> ModelError:
        reason = _reason(response.text) or f"HTTP {response.status_code}"
        if response.status_code in (401, 403):  # its words may quote a part of the key
            return ModelError(
                f"The model server at {self.endpoint.shown} refused the key; set OPENAI_API_KEY."
            )
        if response.status_code == 404 and "model" in reason.lower():
            return self.missing()
        return self.endpoint.refusal(reason)


def _reason(text: str) -> str:
    with suppress(ValueError, AttributeError):
        body = json.loads(text)
        error = body.get("error", body)
        return str(error if isinstance(error, str) else error.get("message", text))
    return text


def _completion(answer: _Answer, request: ChatRequest) -> Completion:
    read, written = (answer.usage.get(key) for key in ("prompt_tokens", "completion_tokens"))
    return Completion(
        text=answer.text,
        finish="length" if answer.finish == "length" else "stop",
        tool_calls=tuple(tool_call(**call) for call in answer.calls.values()),
        prompt_tokens=int(read) if read else None,
        reply_tokens=int(written) if written else None,
        fallbacks=_cut_by_server(request, int(read or 0)),
    )


def _cut_by_server(request: ChatRequest, read: int) -> tuple[Fallback, ...]:
    """This protocol cannot forbid a cut. But no tokeniser needs fewer tokens than words."""
    least = sum(len(re.findall(r"\w+", message.content)) for message in request.messages)
    if not 0 < read < least:
        return ()
    reason = (
        f"The server read only {read:,} tokens of a prompt of {least:,} words, so it cut the "
        "prompt; lower the setting context_tokens to the server's context size."
    )
    return (Fallback("prompt", reason),)
