"""A cross-encoder: slower than comparing vectors, but it reads question and passage together."""

import logging
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from math import isfinite
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recallscope.errors import EmbedderError
from recallscope.models.onnx import load_fastest, load_pretrained, open_session, write_graph

ENTAILMENT_MODEL = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
Tokens = Mapping[str, NDArray[np.int64]]
_WINDOW = 512
_PROBES = (
    ("Where is the key?", "The spare key is under the mat."),
    ("Where is the key?", "The valve is brass. " * 12),
)
_QUANTISING_ERROR = 1.0  # of a logit


@dataclass(frozen=True)
class _Model:
    tokenizer: Any
    run: Callable[[Tokens], Any]
    original: Any = None

    def logits(self, question: str, passage: str) -> NDArray[np.float32]:
        """One passage at a time, so that its score depends on no other."""
        found = self.tokenizer.encode(question, passage)
        rows = {
            "input_ids": found.ids,
            "attention_mask": found.attention_mask,
            "token_type_ids": found.type_ids,
        }
        return np.ravel(self.run({k: np.array([row], np.int64) for k, row in rows.items()}))


class Reranker:
    """Loads on first use. A failed load is not tried again, so it delays one turn only.

    A model that loses too much with 8-bit weights is not `exported`, and runs on torch.
    """

    def __init__(self, name: str, *, exported: bool = True) -> None:
        self.name, self._is_exported = name, exported
        self._lock = Lock()
        self._model: _Model | EmbedderError | None = None

    def relevance(self, question: str, passage: str) -> float:
        """The model's logit: about 0 and above for an answer, and about -11 for unrelated text."""
        logit, *others = self.logits(question, passage)
        if others:
            raise EmbedderError(f"The reranker {self.name} gives several scores, and not one.")
        return logit

    def logits(self, first: str, second: str) -> list[float]:
        """One for each of the model's labels."""
        model = self._loaded()
        try:
            logits: list[float] = model.logits(first, second).tolist()
        except Exception as error:  # runtimes raise classes of their own
            raise EmbedderError(f"The reranker {self.name} failed: {error!s:.200}.") from error
        if not all(map(isfinite, logits)):
            raise EmbedderError(f"The reranker {self.name} gave a score that is not a number.")
        return logits

    def pieces(self, text: str) -> list[tuple[str, int]]:
        """Each word of a text, with the number of tokens that the model cuts it into."""
        found = self._loaded().tokenizer.encode(text, add_special_tokens=False)
        counts = Counter(found.word_ids)
        return [(text[slice(*found.word_to_chars(at))], count) for at, count in counts.items()]

    def _loaded(self) -> _Model:
        with self._lock:
            if self._model is None:
                try:
                    self._model = (
                        load_fastest(self.name, _on_torch, _export, _on_onnx)
                        if self._is_exported
                        else _on_torch(self.name)
                    )
                except EmbedderError as error:
                    self._model = error
            if isinstance(self._model, EmbedderError):
                raise EmbedderError(str(self._model))
            return self._model


@cache
def shared_reranker(name: str, *, exported: bool = True) -> Reranker:
    """One copy of each model for the whole process."""
    return Reranker(name, exported=exported)


def entailment(premise: str, claim: str) -> list[float]:
    """The logits that the premise entails the claim, is neutral to it, and contradicts it."""
    return shared_reranker(ENTAILMENT_MODEL, exported=False).logits(premise, claim)


def _on_torch(name: str) -> _Model:
    import torch

    model = load_pretrained("CrossEncoder", name, "reranker")
    tokenizer = model.tokenizer.backend_tokenizer
    tokenizer.no_padding()
    tokenizer.enable_truncation(_WINDOW)

    def run(tokens: Tokens) -> Any:
        with torch.no_grad():
            used = model.tokenizer.model_input_names
            return model.model(**{key: torch.tensor(tokens[key]) for key in used}).logits

    return _Model(tokenizer, run, model)


def _on_onnx(folder: Path) -> _Model:
    from tokenizers import Tokenizer

    session = open_session(folder / "model.onnx")
    used = [one.name for one in session.get_inputs()]
    return _Model(
        Tokenizer.from_file(str(folder / "tokenizer.json")),
        lambda tokens: session.run(None, {key: tokens[key] for key in used})[0],
    )


def _export(model: _Model, folder: Path) -> None:
    """With 8-bit weights, which nearly halve the time and hardly move a logit."""
    from onnxruntime.quantization import quantize_dynamic

    model.tokenizer.save(str(folder / "tokenizer.json"))
    example = model.original.tokenizer(
        ["a b c", "a"], ["d", "e"], padding=True, return_tensors="pt"
    )

    def logits(network: Any, *tensors: Any) -> Any:
        return network(**dict(zip(example, tensors, strict=True))).logits

    write_graph(model.original.model, logits, example, full := folder / "full.onnx")
    logging.disable(logging.WARNING)  # the quantiser gives its advice to the root logger
    try:
        # Seven bits, since eight overflow on processors without VNNI.
        quantize_dynamic(
            full, folder / "model.onnx", ["MatMul"], per_channel=True, reduce_range=True
        )
    finally:
        logging.disable(logging.NOTSET)
    full.unlink()
    exported = _on_onnx(folder)
    errors = (np.abs(exported.logits(*one) - model.logits(*one)).max() for one in _PROBES)
    if max(errors) > _QUANTISING_ERROR:
        raise EmbedderError("its export gives other scores")
