"""The default embedding model, converted and served by a real Ollama."""

import json
import os
import shutil
import subprocess

import pytest
from huggingface_hub import snapshot_download

from recallscope import Memory
from recallscope.api.base import runtime_of
from recallscope.models.embedder import ENGLISH_EMBEDDER, shared_embedder
from tests.support.ollama import find_ollama, ollama  # noqa: F401


def serve_e5(url, folder):
    weights = snapshot_download(ENGLISH_EMBEDDER, allow_patterns=["*.json", "model.safetensors"])
    shutil.copytree(weights, folder / "e5")
    # `ollama create` takes the pooling's config.json for the model's, so the two are joined.
    config, pooling, modules = (
        json.loads((folder / "e5" / name).read_text())
        for name in ("config.json", "1_Pooling/config.json", "modules.json")
    )
    shutil.rmtree(folder / "e5/1_Pooling")
    modules[1]["path"] = "."
    (folder / "e5/config.json").write_text(json.dumps(config | pooling))
    (folder / "e5/modules.json").write_text(json.dumps(modules))
    (folder / "Modelfile").write_text("FROM ./e5")
    command, environment = [find_ollama(), "create", "e5-small"], {**os.environ, "OLLAMA_HOST": url}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-300:]


@pytest.mark.ollama
def test_ollama_gives_the_models_own_vectors(ollama, tmp_path):  # noqa: F811
    serve_e5(ollama.url, tmp_path)
    options = {"embedder": "ollama:e5-small", "ollama": ollama.url, "background": False}
    with Memory.open(tmp_path / "store", **options) as memory:
        for fact in ("I cycle to the museum. " * 120, "My kitten is Miso.", "The code is 4172."):
            memory.add_fact(fact)
        assert memory.pending().vectors == 0
        assert memory.recall("the cat's name", temperature=0).pairs[0].input == "My kitten is Miso."
        ours, theirs = (
            embedder.queries(["Where is the cat?"])[0]
            for embedder in (shared_embedder(ENGLISH_EMBEDDER), runtime_of(memory).embedder)
        )
    assert ours @ theirs > 0.999
