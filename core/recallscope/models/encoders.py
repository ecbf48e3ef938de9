"""The two ways to run an embedding model: sentence-transformers, or its export to ONNX.

Importing sentence-transformers takes seconds. So the first load exports the model, checks that
ONNX Runtime gives the same vectors, and caches the export; later loads need no torch.
"""

import json
import logging
import re
import shutil
import tempfile
import warnings
from collections.abc import Iterator, Sequence
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path
from threading import Lock
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from recallscope.errors import EmbedderError
from recallscope.models.cache import model_cache

_EXPORT_VERSION = 1
_BATCH_TOKENS = 1024
_PROBES = ("query: a", "passage: Où est la clé? 蓝色钥匙 " + "The valve is brass. " * 12)
_log = logging.getLogger(__name__)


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
    if find_spec("onnxruntime") is None:  # some platforms have no build of it
        return TorchEncoder(name)
    folder = _export_folder(name)
    if folder.is_dir():
        try:
            return OnnxEncoder(folder)
        except Exception as error:  # noqa: BLE001 - a damaged export is made again
            _log.warning("The cached export of %s is unusable: %s", name, error)
            shutil.rmtree(folder, ignore_errors=True)
    encoder = TorchEncoder(name)
    try:
        _export(encoder, folder)
        return OnnxEncoder(folder)
    except Exception as error:  # noqa: BLE001 - not every architecture can be exported
        _log.warning("%s runs on torch, which starts more slowly: %.200s", name, error)
        return encoder


class TorchEncoder:
    """The model as sentence-transformers runs it."""

    runtime = "sentence-transformers"

    def __init__(self, name: str) -> None:
        self.model = _load_model(name).float()  # bfloat16 cannot be exported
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
        import onnxruntime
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
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        # Idle threads that spin would take the cores from the chat model.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(
            str(folder / "model.onnx"), options, providers=["CPUExecutionProvider"]
        )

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


def _load_model(name: str) -> Any:
    from sentence_transformers import SentenceTransformer
    from transformers.utils import logging as transformers_logging

    transformers_logging.disable_progress_bar()
    transformers_logging.set_verbosity_error()
    try:
        return SentenceTransformer(name, device="cpu", local_files_only=True)
    except Exception:  # noqa: BLE001 - not cached, whichever way that is reported
        _log.info("Downloading %s", name)
    try:
        return SentenceTransformer(name, device="cpu")
    except Exception as error:
        cause = (str(error).strip() or type(error).__name__).splitlines()[0][:160].rstrip(".")
        raise EmbedderError(
            f"The embedder {name} cannot be downloaded or loaded ({cause}); check its name and "
            "the network, or name a folder that holds it."
        ) from error


def _export_folder(name: str) -> Path:
    files = sorted(Path(name).glob("*.*")) if Path(name).is_absolute() else []
    stamps = [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files]
    digest = sha256(repr((name, stamps, _EXPORT_VERSION)).encode()).hexdigest()[:12]
    return model_cache() / f"{re.sub(r'[^A-Za-z0-9.-]+', '-', name)[-60:]}-{digest}"


def _export(encoder: TorchEncoder, folder: Path) -> None:
    import torch

    class Pooled(torch.nn.Module):  # type: ignore[misc]
        def __init__(self) -> None:
            super().__init__()
            self.model = encoder.model

        def forward(self, ids: Any, mask: Any) -> Any:
            return self.model({"input_ids": ids, "attention_mask": mask})["sentence_embedding"]

    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        draft = Path(scratch, "export")
        draft.mkdir()
        tokenizer = encoder.model.tokenizer
        example = tokenizer(["one two three", "one"], padding=True, return_tensors="pt")
        axes = {0: "texts", 1: "tokens"}
        torch.onnx.export(
            Pooled().eval(),
            (example["input_ids"], example["attention_mask"]),
            str(draft / "model.onnx"),
            input_names=["ids", "mask"],
            output_names=["vectors"],
            dynamic_axes={"ids": axes, "mask": axes, "vectors": {0: "texts"}},
            dynamo=False,
        )
        tokenizer.backend_tokenizer.save(str(draft / "tokenizer.json"))
        names = ("dimension", "window", "query_prefix", "passage_prefix")
        facts = {"padding": tokenizer.pad_token_id, **{key: getattr(encoder, key) for key in names}}
        (draft / "export.json").write_text(json.dumps(facts), encoding="utf-8")
        if not np.allclose(OnnxEncoder(draft).encode(_PROBES), encoder.encode(_PROBES), atol=1e-4):
            raise EmbedderError("its export gives other vectors")
        try:
            draft.rename(folder)
        except OSError:
            if not folder.is_dir():  # otherwise another process got there first
                raise
