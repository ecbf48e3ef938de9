"""An embedding model that Ollama serves."""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from recallscope.errors import EmbedderError, ModelError
from recallscope.text.tokens import token_spans

OLLAMA = "ollama:"  # starts the name of such an embedder
_SECONDS = 300
_BATCH = 32
_LONGEST_WINDOW = 400  # tokens; one vector stands poorly for more
# Ollama's models do not declare the prefixes that they were trained with.
_PREFIXES = {
    "nomic-embed": ("search_query: ", "search_document: "),
    "embeddinggemma": ("task: search result | query: ", "title: none | text: "),
    "qwen3-embedding": (
        "Instruct: Given a question, retrieve passages that answer the question\nQuery:",
        "",
    ),
    "e5": ("query: ", "passage: "),
}


class OllamaEncoder:
    """`name` is such as `ollama:nomic-embed-text`. Its vectors come normalised."""

    runtime = "ollama"

    def __init__(self, name: str, address: str | None) -> None:
        from recallscope.models.ollama import OllamaModel, ollama_endpoint

        self._model = OllamaModel(ollama_endpoint(address), name.removeprefix(OLLAMA), _SECONDS)
        known = (both for part, both in _PREFIXES.items() if re.search(rf"\b{part}\b", name))
        self.query_prefix, self.passage_prefix = next(known, ("", ""))
        self.dimension = int(self.encode(["a"]).shape[1])
        self.window = _LONGEST_WINDOW
        with suppress(ModelError):  # not every server that speaks this protocol tells
            self.window = min(self._model.context_length(loaded=True) or self.window, self.window)

    def token_spans(self, text: str) -> list[tuple[int, int]]:
        return token_spans(text)  # Ollama does not show its own

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        batches = (texts[at : at + _BATCH] for at in range(0, len(texts), _BATCH))
        try:
            rows = [
                row for batch in batches for row in self._model.embed([t or " " for t in batch])
            ]
        except ModelError as error:
            raise EmbedderError(str(error)) from error
        if len(rows) != len(texts) or not len(rows[0]):
            raise EmbedderError(f"{self._model.name} gave no vectors; is it an embedding model?")
        return np.array(rows, np.float32)
