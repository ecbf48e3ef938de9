"""Text to vectors, with any sentence-transformers model or one of Ollama's."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Protocol
from urllib.parse import parse_qsl, urlencode

import numpy as np
from numpy.typing import NDArray

from recallscope.errors import EmbedderError, InputError
from recallscope.models.encoders import Encoder, load_encoder
from recallscope.models.ollama_encoder import OLLAMA, OllamaEncoder
from recallscope.records.vectors import unit_length
from recallscope.text.clean import clean_text

DEFAULT_EMBEDDER = "ibm-granite/granite-embedding-107m-multilingual"
ENGLISH_EMBEDDER = "intfloat/e5-small-v2"  # of the stores that formats 1 and 2 made by default
Vectors = NDArray[np.float32]
_OVERLAP_TOKENS = 48  # so that a sentence on the edge of a chunk is whole in the next


class Embedder(Protocol):
    """Vectors are of unit length and finite; a failure is an `EmbedderError`."""

    @property
    def name(self) -> str:
        """The identity that a store records."""

    @property
    def dimension(self) -> int:
        """The length of a vector."""

    def queries(self, texts: Sequence[str]) -> Vectors:
        """One row for each text; a long one is the mean of its first and last chunk."""

    def passages(self, texts: Sequence[str]) -> list[Vectors]:
        """For each text, one row for each of its chunks."""

    def norms(self, texts: Sequence[str]) -> Vectors:
        """The length of each text's vector before normalisation."""


class SentenceEmbedder:
    """Loads on first use, so that opening a store to look at it stays quick."""

    def __init__(self, name: str = DEFAULT_EMBEDDER, ollama: str | None = None) -> None:
        self.name, self._ollama = embedder_identity(name), ollama
        self._lock = Lock()
        self._encoder: Encoder | None = None

    @property
    def encoder(self) -> Encoder:
        with self._lock:
            if self._encoder is None:
                model, prefixes = split_prefixes(self.name)
                is_served = model.startswith(OLLAMA)
                encoder = OllamaEncoder(model, self._ollama) if is_served else load_encoder(model)
                if prefixes:
                    encoder.query_prefix, encoder.passage_prefix = prefixes
                self._encoder = encoder
            return self._encoder

    @property
    def dimension(self) -> int:
        return 384 if self.name in (DEFAULT_EMBEDDER, ENGLISH_EMBEDDER) else self.encoder.dimension

    def queries(self, texts: Sequence[str]) -> Vectors:
        chunks = [self._chunks(text) for text in texts]
        ends = [[parts[0], parts[-1]] if len(parts) > 1 else parts for parts in chunks]
        means = [
            unit_length(rows).mean(axis=0) for rows in self._encode(ends, self.encoder.query_prefix)
        ]
        return unit_length(np.array(means, np.float32).reshape(len(texts), self.dimension))

    def passages(self, texts: Sequence[str]) -> list[Vectors]:
        chunks = [self._chunks(text) for text in texts]
        return [unit_length(rows) for rows in self._encode(chunks, self.encoder.passage_prefix)]

    def norms(self, texts: Sequence[str]) -> Vectors:
        starts = [self._chunks(text)[:1] for text in texts]
        vectors = self._encode(starts, self.encoder.passage_prefix)
        return np.array([np.linalg.norm(rows[0]) for rows in vectors], np.float32)

    def _chunks(self, text: str) -> list[str]:
        text = clean_text(text)
        room = self.encoder.window - 16  # for the prefix, special tokens and words cut in two
        if len(text.encode()) <= room:
            return [text]
        spans = self.encoder.token_spans(text)
        if len(spans) <= room:
            return [text]
        step = room - min(_OVERLAP_TOKENS, room // 4)
        starts = range(0, len(spans) - room + step, step)
        return [text[spans[at][0] : spans[min(at + room, len(spans)) - 1][1]] for at in starts]

    def _encode(self, groups: Sequence[Sequence[str]], prefix: str) -> list[Vectors]:
        texts = [prefix + chunk for group in groups for chunk in group]
        if not texts:
            return []
        encoder = self.encoder
        try:
            vectors = encoder.encode(texts)
        except Exception as error:  # runtimes raise classes of their own
            raise EmbedderError(f"The embedder {self.name} failed: {error!s:.200}.") from error
        if not np.isfinite(vectors).all():
            raise EmbedderError(f"The embedder {self.name} gave a vector that is not a number.")
        return np.split(vectors, np.cumsum([len(group) for group in groups])[:-1])


def shared_embedder(name: str, ollama: str | None = None) -> SentenceEmbedder:
    """One copy of each model for the whole process. `ollama` is the server of a model there."""
    return _shared(name, ollama if name.startswith(OLLAMA) else None)


_shared = cache(SentenceEmbedder)


def as_embedder(
    embedder: str | Embedder, prefixes: Sequence[str] | None = None, ollama: str | None = None
) -> Embedder:
    """The embedder of that name, with these prefixes for queries and passages; or the one given."""
    if prefixes is not None:
        if not isinstance(embedder, str):
            raise InputError("Prefixes go with an embedder's name; your own embedder adds its own.")
        if isinstance(prefixes, str) or [type(one) for one in prefixes] != [str, str]:
            raise InputError("Give two prefixes: one for queries, and one for passages.")
        both = urlencode({"query": prefixes[0], "passage": prefixes[1]})
        embedder = f"{split_prefixes(embedder)[0]}?{both}"
    if not isinstance(embedder, str):
        return embedder
    return shared_embedder(embedder_identity(embedder), ollama)


def embedder_identity(name: str) -> str:
    """One spelling for each model: a folder's full path, or a hub name with its publisher."""
    model = split_prefixes(name)[0]
    folder, rest = Path(model).expanduser(), name[len(model) :]
    if model.startswith(OLLAMA):
        return model.removesuffix(":latest") + rest
    if (folder / "config.json").is_file() or (folder / "modules.json").is_file():
        return str(folder.resolve()) + rest
    return name if "/" in model or "\\" in model else f"sentence-transformers/{name}"


def split_prefixes(name: str) -> tuple[str, tuple[str, str] | None]:
    """Split a name into the model and its custom prefixes, which are part of its identity."""
    model, mark, rest = name.partition("?query=")
    given = dict(parse_qsl(f"query={rest}"))
    return model, (given.get("query", ""), given.get("passage", "")) if mark else None
