"""Running a small model on ONNX Runtime.

Importing sentence-transformers takes seconds. So a model's first load exports it, checks the
export against the original, and caches it; later loads need no torch.
"""

import logging
import re
import shutil
import tempfile
import warnings
from collections.abc import Callable, Mapping
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar

from recallscope.errors import EmbedderError
from recallscope.models.cache import model_cache

Original = TypeVar("Original")
Exported = TypeVar("Exported")
_EXPORT_VERSION = 1
_log = logging.getLogger(__name__)


def load_fastest(
    name: str,
    original: Callable[[str], Original],
    export: Callable[[Original, Path], None],
    exported: Callable[[Path], Exported],
) -> Original | Exported:
    """The model's cached export, or the original where it cannot be exported."""
    if find_spec("onnxruntime") is None:  # some platforms have no build of it
        return original(name)
    folder = _export_folder(name)
    if folder.is_dir():
        try:
            return exported(folder)
        except Exception as error:  # noqa: BLE001 - a damaged export is made again
            _log.warning("The cached export of %s is unusable: %s", name, error)
            shutil.rmtree(folder, ignore_errors=True)
    model = original(name)
    try:
        _write_atomically(folder, lambda draft: export(model, draft))
        return exported(folder)
    except Exception as error:  # noqa: BLE001 - not every architecture can be exported
        _log.warning("%s runs on torch, which starts more slowly: %.200s", name, error)
        return model


def load_pretrained(class_name: str, name: str, role: str) -> Any:
    """A model of sentence-transformers, from the cache if it is there and else from the hub."""
    import sentence_transformers
    from transformers.utils import logging as transformers_logging

    transformers_logging.disable_progress_bar()
    transformers_logging.set_verbosity_error()
    logging.getLogger("sentence_transformers").setLevel(logging.ERROR)  # it warns of 16-bit weights
    load = getattr(sentence_transformers, class_name)
    try:
        return load(name, device="cpu", local_files_only=True).float()
    except Exception:  # noqa: BLE001 - not cached, whichever way that is reported
        _log.info("Downloading %s", name)
    try:
        return load(name, device="cpu").float()  # bfloat16 cannot be exported
    except Exception as error:
        cause = (str(error).strip() or type(error).__name__).splitlines()[0][:160].rstrip(".")
        raise EmbedderError(
            f"The {role} {name} cannot be downloaded or loaded ({cause}); check its name and "
            "the network, or name a folder that holds it."
        ) from error


def write_graph(
    model: Any, forward: Callable[..., Any], inputs: Mapping[str, Any], file: Path
) -> None:
    """Export `forward(model, *inputs)` for any number of texts and tokens."""
    import torch

    class Graph(torch.nn.Module):  # type: ignore[misc]
        def __init__(self) -> None:
            super().__init__()
            self.model = model

        def forward(self, *tensors: Any) -> Any:
            return forward(self.model, *tensors)

    axes = {name: {0: "texts", 1: "tokens"} for name in inputs}
    torch.onnx.export(
        Graph().eval(),
        tuple(inputs.values()),
        str(file),
        input_names=list(inputs),
        output_names=["output"],
        dynamic_axes={**axes, "output": {0: "texts"}},
        dynamo=False,
    )


def open_session(file: Path) -> Any:
    """An inference session on the processor."""
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    # Idle threads that spin would take the cores from the chat model.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(str(file), options, providers=["CPUExecutionProvider"])


def _export_folder(name: str) -> Path:
    files = sorted(Path(name).glob("*.*")) if Path(name).is_absolute() else []
    stamps = [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files]
    digest = sha256(repr((name, stamps, _EXPORT_VERSION)).encode()).hexdigest()[:12]
    return model_cache() / f"{re.sub(r'[^A-Za-z0-9.-]+', '-', name)[-60:]}-{digest}"


def _write_atomically(folder: Path, write: Callable[[Path], None]) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        draft = Path(scratch, "export")
        draft.mkdir()
        write(draft)
        try:
            draft.rename(folder)
        except OSError:
            if not folder.is_dir():  # otherwise another process got there first
                raise
