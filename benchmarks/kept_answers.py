"""A real chat model whose answers are kept on disk, so that a second run need not wait."""

import json
from collections.abc import Generator
from hashlib import sha256
from pathlib import Path

from recallscope.models.chat import ChatModel, ChatRequest, Completion, complete


class KeptAnswers:
    """Asks `model` each request once."""

    def __init__(self, folder: Path, model: ChatModel) -> None:
        self._folder, self._model, self.name = folder / "answers", model, model.name
        self._folder.mkdir(parents=True, exist_ok=True)

    def stream(self, request: ChatRequest) -> Generator[str, None, Completion]:
        asked = repr((self.name, [(m.role, m.content) for m in request.messages]))
        file = self._folder / f"{sha256(asked.encode()).hexdigest()}.json"
        if not file.exists():
            done = complete(self._model, request)
            file.write_text(json.dumps({"text": done.text, "finish": done.finish}))
        kept = Completion(**json.loads(file.read_text()))
        yield kept.text
        return kept
