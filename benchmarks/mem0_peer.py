"""mem0's search over given texts and vectors, run in an environment of its own:

    python -m venv mem0-env
    mem0-env/bin/pip install "mem0ai[nlp]==2.2.1" fastembed
    mem0-env/bin/python -m spacy download en_core_web_sm

mem0 gets our embedder's vectors, so its times leave out embedding the query. It stores the texts
as they are (`infer=False`) in its default local Qdrant, with BM25 on and telemetry off.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np


@dataclass(frozen=True)
class Answers:
    """For each query: the indexes of the texts found, best first, and the seconds it took."""

    version: str
    found: list[list[int]]
    seconds: list[float]


def search(
    python: str | Path,
    texts: Sequence[str],
    vectors: np.ndarray,
    queries: Sequence[str],
    query_vectors: np.ndarray,
    *,
    k: int = 10,
    bulk: bool = False,
) -> Answers:
    """Fill a fresh mem0 under `python`, and search it.

    `bulk` writes straight to mem0's vector store and does not lemmatise, which is much quicker
    than `add`. Use it for timing, not for judging what is found.
    """
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        job = {"texts": list(texts), "queries": list(queries), "k": k, "bulk": bulk}
        (folder / "job.json").write_text(json.dumps(job), encoding="utf-8")
        np.save(folder / "vectors.npy", np.vstack([vectors, query_vectors]))
        settings = {"MEM0_TELEMETRY": "False", "MEM0_DIR": str(folder / "home")}
        subprocess.run([str(python), "-I", __file__, name], env=os.environ | settings, check=True)
        return Answers(**json.loads((folder / "answers.json").read_text(encoding="utf-8")))


class _GivenVectors:
    def __init__(self, by_action: dict[str, dict[str, np.ndarray]]) -> None:
        self._by_action = by_action

    def embed(self, text: str, memory_action: str) -> list[float]:
        return self._by_action[memory_action][text.strip()].tolist()

    def embed_batch(self, texts: Sequence[str], memory_action: str) -> list[list[float]]:
        # Asked only for the entities in a query. Without fact extraction mem0 stores no entities,
        # so there is nothing for these vectors to match.
        any_vector = next(iter(self._by_action["search"].values()))
        return [any_vector.tolist() for _ in texts]


def _open(folder: Path, dimension: int) -> Any:
    from fastembed import SparseTextEmbedding
    from mem0 import Memory
    from spacy.lang.en.stop_words import STOP_WORDS

    never_called = {"provider": "openai", "config": {"api_key": "unused"}}
    store = {"path": str(folder / "qdrant"), "embedding_model_dims": dimension}
    memory = Memory.from_config(
        {
            "vector_store": {"provider": "qdrant", "config": store},
            "llm": never_called,
            "embedder": never_called,
            "history_db_path": str(folder / "history.db"),
        }
    )
    # This model's download is only a list of stop words, and mem0 quietly drops BM25 if it fails.
    memory.vector_store._bm25_encoder = SparseTextEmbedding(
        "Qdrant/bm25", specific_model_path=str(folder), stopwords=set(STOP_WORDS)
    )
    return memory


def _work(folder: Path) -> None:
    from importlib.metadata import version

    version("en_core_web_sm")  # fail now; mem0 would carry on without lemmas
    job = json.loads((folder / "job.json").read_text(encoding="utf-8"))
    texts, vectors = job["texts"], np.load(folder / "vectors.npy")
    memory = _open(folder, vectors.shape[1])
    memory.embedding_model = _GivenVectors(
        {
            "add": dict(zip(map(str.strip, texts), vectors[: len(texts)], strict=True)),
            "search": dict(zip(map(str.strip, job["queries"]), vectors[len(texts) :], strict=True)),
        }
    )
    if job["bulk"]:
        payloads = [
            {"data": text, "text_lemmatized": text, "user_id": "user", "index": index}
            for index, text in enumerate(texts)
        ]
        ids = [str(uuid4()) for _ in texts]
        memory.vector_store.insert(vectors[: len(texts)].tolist(), payloads, ids)
    else:
        for index, text in enumerate(texts):
            memory.add(text, user_id="user", metadata={"index": index}, infer=False)
    found, seconds = [], []
    for query in [job["queries"][0], *job["queries"]]:  # the first warms it up
        start = time.perf_counter()
        hits = memory.search(query, top_k=job["k"], filters={"user_id": "user"})["results"]
        seconds.append(time.perf_counter() - start)
        found.append([hit["metadata"]["index"] for hit in hits])
    memory.vector_store.client.close()
    answers = {"version": version("mem0ai"), "found": found[1:], "seconds": seconds[1:]}
    (folder / "answers.json").write_text(json.dumps(answers), encoding="utf-8")


if __name__ == "__main__":
    _work(Path(sys.argv[1]))
