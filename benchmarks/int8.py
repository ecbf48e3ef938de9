"""The embedder with 8-bit weights beside the usual one: python -m benchmarks.int8 HISTORY.jsonl"""

import argparse
import json
import shutil
import tempfile
from pathlib import Path

import numpy as np
from onnxruntime.quantization import quantize_dynamic

from benchmarks.speed import seconds
from recallscope.models.embedder import DEFAULT_EMBEDDER
from recallscope.models.encoders import OnnxEncoder, _export_folder, load_encoder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("history", type=Path, help="a chat whose inputs are embedded")
    lines = parser.parse_args().history.read_text(encoding="utf-8").splitlines()
    texts = [f"passage: {json.loads(line)['input']}" for line in lines]
    usual = load_encoder(DEFAULT_EMBEDDER)
    with tempfile.TemporaryDirectory() as scratch:
        folder = shutil.copytree(_export_folder(DEFAULT_EMBEDDER), Path(scratch, "int8"))
        quantize_dynamic(folder / "model.onnx", folder / "model.onnx")
        small = OnnxEncoder(folder)
    one, other = (
        v / np.linalg.norm(v, axis=1, keepdims=True)
        for v in (e.encode(texts) for e in (usual, small))
    )
    slow, quick = (seconds(lambda e=encoder: e.encode(texts)) for encoder in (usual, small))
    print(f"8 bits are {slow / quick:.2f} times as fast: {quick:.1f} s against {slow:.1f} s.")
    print(f"The least cosine of a text's two vectors is {(one * other).sum(axis=1).min():.4f}.")


if __name__ == "__main__":
    main()
