import os
import subprocess
import sys

import numpy as np
import pytest

from recallscope.models.embedder import (
    DEFAULT_EMBEDDER,
    ENGLISH_EMBEDDER,
    embedder_identity,
    shared_embedder,
)


@pytest.fixture(scope="module")
def embedder():
    return shared_embedder(DEFAULT_EMBEDDER)


@pytest.mark.parametrize(
    ("name", "prefixes"),
    [(DEFAULT_EMBEDDER, ("", "")), (ENGLISH_EMBEDDER, ("query: ", "passage: "))],
)
def test_onnx_gives_the_vectors_of_sentence_transformers(name, prefixes):
    from sentence_transformers import SentenceTransformer

    embedder = shared_embedder(name)
    texts = ["My cat is called Miso.", "蓝色钥匙", "Où est le café? " * 40, ""]
    assert embedder.encoder.runtime == "onnxruntime"
    reference = SentenceTransformer(name, device="cpu").float()
    both = (embedder.queries(texts), np.vstack(embedder.passages(texts)))
    for prefix, ours in zip(prefixes, both, strict=True):
        assert np.allclose(ours, reference.encode([prefix + text for text in texts]), atol=1e-5)


def test_the_end_of_a_long_text_is_found_by_its_own_chunk(embedder):
    filler = "The committee met again and talked at length about the budget. " * 320
    long, plain = embedder.passages([filler + "And the valve is brass.", filler])
    (query,) = embedder.queries(["What is the valve made of?"])
    assert (long @ query).argmax() == len(long) - 1
    assert (long @ query).max() > (plain @ query).max()
    assert np.allclose(np.linalg.norm(long, axis=1), 1, atol=1e-5)


def test_norms_are_taken_before_normalisation(embedder):
    assert all(abs(norm - 1) > 0.5 for norm in embedder.norms(["Hello.", "\ud800"]))


def test_a_model_has_one_identity(tmp_path, monkeypatch):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "config.json").write_text("{}")
    monkeypatch.chdir(tmp_path)
    assert embedder_identity("mine") == str((tmp_path / "mine").resolve())
    assert embedder_identity("all-MiniLM-L6-v2") == "sentence-transformers/all-MiniLM-L6-v2"


def test_once_cached_it_needs_neither_the_network_nor_torch(embedder, dead_url, tmp_path):
    embedder.queries(["warm"])
    code = (
        "import sys; from recallscope import Memory; m = Memory.open(sys.argv[1]);"
        "m.add_fact('My cat is Miso.');"
        "print(m.recall('cat').pairs[0].input, 'torch' in sys.modules)"
    )
    environment = {**os.environ, "HF_ENDPOINT": dead_url}
    output = subprocess.check_output(
        [sys.executable, "-c", code, tmp_path], env=environment, text=True
    )
    assert output == "My cat is Miso. False\n"
