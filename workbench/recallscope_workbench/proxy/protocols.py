"""How each protocol writes answers, streams, model lists and errors."""

import json
import time
from datetime import UTC, datetime
from typing import Any

from recallscope.models.chat import Completion, Thought
from recallscope.models.wire import ollama_call, openai_call
from recallscope_workbench.proxy.request import ClientRequest, parse_ollama, parse_openai

Json = dict[str, Any]
# Clients compare this with Ollama's versions to learn what the server can do.
OLLAMA_VERSION = "0.24.0"
_DETAILS = {
    "parent_model": "",
    "format": "",
    "family": "",
    "families": [],
    "parameter_size": "",
    "quantization_level": "",
}
_CODES = {401: "invalid_api_key", 404: "not_found", 413: "request_too_large"}


class OpenAI:
    """One answer in OpenAI's protocol."""

    media_type = "text/event-stream"
    parse = staticmethod(parse_openai)

    def __init__(self, request: ClientRequest, id: str, model: str) -> None:
        self._head = {"id": f"chatcmpl-{id}", "created": int(time.time()), "model": model}
        self._usage = request.usage
        self._role = {"role": "assistant"}  # said once

    @staticmethod
    def error(status: int, message: str) -> Json:
        kind = "server_error" if status >= 500 else "invalid_request_error"
        return {
            "error": {"message": message, "type": kind, "param": None, "code": _CODES.get(status)}
        }

    @staticmethod
    def model(name: str) -> Json:
        return {"id": name, "object": "model", "created": 0, "owned_by": "recallscope"}

    @staticmethod
    def line(value: Json) -> str:
        return f"data: {json.dumps(value)}\n\n"

    def whole(self, done: Completion, reasoning: str) -> Json:
        message: Json = {"role": "assistant", "content": done.text}
        if reasoning:
            message["reasoning_content"] = reasoning
        if done.tool_calls:
            calls = [openai_call(call) for call in done.tool_calls]
            message |= {"content": done.text or None, "tool_calls": calls}
        choice = {"index": 0, "message": message, "finish_reason": _finish(done)}
        return {**self._head, "object": "chat.completion", "choices": [choice], **_usage(done)}

    def piece(self, text: str) -> str:
        return self._delta({"reasoning_content" if isinstance(text, Thought) else "content": text})

    def end(self, done: Completion) -> str:
        calls = [{"index": at, **openai_call(call)} for at, call in enumerate(done.tool_calls)]
        lines = [self._delta({"tool_calls": calls})] if calls else []
        lines.append(self._delta({}, _finish(done)))
        if self._usage:
            lines.append(self._chunk({"choices": [], **_usage(done)}))
        return "".join(lines) + "data: [DONE]\n\n"

    def _delta(self, delta: Json, finish: str | None = None) -> str:
        delta, self._role = {**self._role, **delta}, {}
        return self._chunk({"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]})

    def _chunk(self, fields: Json) -> str:
        return self.line({**self._head, "object": "chat.completion.chunk", **fields})


class Ollama:
    """One answer in Ollama's protocol."""

    media_type = "application/x-ndjson"
    parse = staticmethod(parse_ollama)

    def __init__(self, request: ClientRequest, id: str, model: str) -> None:
        self._model, self._start = model, time.perf_counter_ns()
        # With no messages, a client only asks for the model to be loaded.
        self._loads = not request.messages

    @staticmethod
    def error(status: int, message: str) -> Json:
        return {"error": message}

    @staticmethod
    def model(name: str) -> Json:
        return {
            "name": name,
            "model": name,
            "modified_at": _now(),
            "size": 0,
            "digest": "",
            "details": _DETAILS,
        }

    @staticmethod
    def show(context_tokens: int) -> Json:
        facts = {
            "general.architecture": "recallscope",
            "recallscope.context_length": context_tokens,
        }
        return {
            "modelfile": "",
            "parameters": f"num_ctx {context_tokens}",
            "template": "",
            "details": _DETAILS,
            "model_info": facts,
            "capabilities": ["completion", "tools"],
            "modified_at": _now(),
        }

    @staticmethod
    def line(value: Json) -> str:
        return f"{json.dumps(value)}\n"

    def whole(self, done: Completion, reasoning: str) -> Json:
        return self._part(done.text, done, reasoning) | self._ending(done)

    def piece(self, text: str) -> str:
        is_thought = isinstance(text, Thought)
        return self.line(self._part("", thought=text) if is_thought else self._part(text))

    def end(self, done: Completion) -> str:
        calls = self.line(self._part("", done)) if done.tool_calls else ""
        return calls + self.line(self._part("") | self._ending(done))

    def _part(self, text: str, calling: Completion | None = None, thought: str = "") -> Json:
        message: Json = {"role": "assistant", "content": text}
        if thought:
            message["thinking"] = thought
        if calling and calling.tool_calls:
            message["tool_calls"] = [
                ollama_call(call, at) for at, call in enumerate(calling.tool_calls)
            ]
        return {"model": self._model, "created_at": _now(), "message": message, "done": False}

    def _ending(self, done: Completion) -> Json:
        return {
            "done": True,
            "done_reason": "load" if self._loads else done.finish,
            "total_duration": time.perf_counter_ns() - self._start,
            "prompt_eval_count": done.prompt_tokens or 0,
            "eval_count": done.reply_tokens or 0,
        }


Protocol = type[OpenAI] | type[Ollama]


def protocol_of(path: str) -> Protocol:
    """The protocol that a path belongs to. It may start with a token."""
    return OpenAI if "v1" in path.split("/") else Ollama


def anthropic_error(status: int, message: str) -> Json:
    """The Messages API is not served, but its clients can only show an error in this shape."""
    kinds = {401: "authentication_error", 403: "permission_error", 404: "not_found_error"}
    return {"type": "error", "error": {"type": kinds.get(status, "api_error"), "message": message}}


def _finish(done: Completion) -> str:
    return "tool_calls" if done.tool_calls else done.finish


def _usage(done: Completion) -> Json:
    read, written = done.prompt_tokens or 0, done.reply_tokens or 0
    counts = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
    return {"usage": counts}


def _now() -> str:
    return datetime.now(UTC).isoformat().replace("+00:00", "Z")
