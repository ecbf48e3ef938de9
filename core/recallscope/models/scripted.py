"""A model that says what it is told to, for samples and exact tests."""

import re
from collections.abc import Callable, Generator

from recallscope.models.chat import ChatRequest, Completion, raise_if_cancelled

Script = Callable[[ChatRequest], str | Completion]


class ScriptedModel:
    """Answers each request with `script(request)`, and keeps the requests."""

    name = "scripted"

    def __init__(self, script: Script) -> None:
        self.script = script
        self.requests: list[ChatRequest] = []

    def stream(self, request: ChatRequest) -> Generator[str, None, Completion]:
        self.requests.append(request)
        answer = self.script(request)
        completion = Completion(text=answer) if isinstance(answer, str) else answer
        for word in re.findall(r"\s*\S+|\s+", completion.text):
            raise_if_cancelled(request.cancelled)
            yield word
        return completion
