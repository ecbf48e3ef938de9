"""The two ways to run an embedding model: sentence-transformers, or its export to ONNX."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from threading import Lock
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from recallscope.errors import EmbedderError
from recallscope.models.onnx import load_fastest, load_pretrained, open_session, write_graph

_BATCH_TOKENS = 1024
_PROBES = ("query: a", "passage: Où est la clé? 蓝色钥匙 " + "The valve is brass. " * 12)


class Encoder(Protocol):
    """Pooled vectors before normalisation."""

    runtime: str
    dimension: int
    window: int
    query_prefix: str
    passage_prefix: str

    def token_spans(self, text: str) -> list[tuple[int, int]]:
        """Where each token of `text` starts and ends."""

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """One row for each text."""


def load_encoder(name: str) -> Encoder:
    """The quickest runtime that gives the model's own vectors."""
    return load_fastest(name, TorchEncoder, _export, OnnxEncoder)


class TorchEncoder:
    """The model as sentence-transformers runs it."""

    runtime = "sentence-transformers"

    def __init__(self, name: str) -> None:
        self.model = load_pretrained("SentenceTransformer", name, "embedder")
        if type(self.model[-1]).__name__ == "Normalize":
            del self.model[-1]
        self._lock = Lock()  # the tokenizer is reconfigured by each call
        self.dimension = int(self.encode(["a"]).shape[1])
        self.window = int(min(self.model.max_seq_length or 512, 512))
        prompts = self.model.prompts
        e5 = re.search(r"(^|[/\\_-])e5([_-]|$)", name.lower()) is not None
        self.query_prefix: str = prompts.get("query") or ("query: " if e5 else "")
        self.passage_prefix: str = (
            prompts.get("document") or prompts.get("passage") or ("passage: " if e5 else "")
        )

    def token_spans(self, text: str) -> list[tuple[int, int]]:
        with self._lock:
            found = self.model.tokenizer(
                text, add_special_tokens=False, return_offsets_mapping=True, verbose=False
            )
        return list(found["offset_mapping"])

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        with self._lock:
            vectors = self.model.encode(list(texts), prompt="", show_progress_bar=False)
        return np.asarray(vectors, np.float32)


class OnnxEncoder:
    """An exported model on ONNX Runtime."""

    runtime = "onnxruntime"

    def __init__(self, folder: Path) -> None:
        from tokenizers import Tokenizer

        facts = json.loads((folder / "export.json").read_text(encoding="utf-8"))
        self.dimension: int = facts["dimension"]
        self.window: int = facts["window"]
        self.query_prefix: str = facts["query_prefix"]
        self.passage_prefix: str = facts["passage_prefix"]
        self._padding: int = facts["padding"]
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._session = open_session(folder / "model.onnx")

    def token_spans(self, text: str) -> list[tuple[int, int]]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).offsets)

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        tokens = [self._tokenizer.encode(text.strip()).ids for text in texts]
        tokens = [
            ids[: self.window - 1] + ids[-1:] if len(ids) > self.window else ids for ids in tokens
        ]
        vectors = np.empty((len(texts), self.dimension), np.float32)
        for batch in _batches([len(ids) for ids in tokens]):
            ids = np.full((len(batch), len(tokens[batch[0]])), self._padding, np.int64)
            mask = np.zeros_like(ids)
            for row, index in enumerate(batch):
                ids[row, : len(tokens[index])] = tokens[index]
                mask[row, : len(tokens[index])] = 1
            vectors[batch] = self._session.run(None, {"ids": ids, "mask": mask})[0]
        return vectors


def _batches(lengths: Sequence[int]) -> Iterator[list[int]]:
    """Indexes, longest first, grouped so that little is padding."""
    order = sorted(range(len(lengths)), key=lambda index: -lengths[index])
    at = 0
    while at < len(order):
        size = max(1, _BATCH_TOKENS // max(lengths[order[at]], 1))
        yield order[at : at + size]
        at += size


def _export(encoder: TorchEncoder, folder: Path) -> None:
    def pooled(model: Any, ids: Any, mask: Any) -> Any:
        return model({"input_ids": ids, "attention_mask": mask})["sentence_embedding"]

    tokenizer = encoder.model.tokenizer
    example = tokenizer(["one two three", "one"], padding=True, return_tensors="pt")
    inputs = {"ids": example["input_ids"], "mask": example["attention_mask"]}
    write_graph(encoder.model, pooled, inputs, folder / "model.onnx")
    tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"))
    names = ("dimension", "window", "query_prefix", "passage_prefix")
    facts = {"padding": tokenizer.pad_token_id, **{key: getattr(encoder, key) for key in names}}
    (folder / "export.json").write_text(json.dumps(facts), encoding="utf-8")
    if not np.allclose(OnnxEncoder(folder).encode(_PROBES), encoder.encode(_PROBES), atol=1e-4):
        raise EmbedderError("its export gives other vectors")
