"""The real embedder, with its vectors kept on disk so that a second run need not wait."""

import sqlite3
from collections.abc import Callable, Sequence
from hashlib import sha256
from pathlib import Path

import numpy as np

from recallscope.models.embedder import DEFAULT_EMBEDDER, SentenceEmbedder, Vectors


class KeptVectors(SentenceEmbedder):
    """Embeds each text once, however many runs and settings ask for it."""

    def __init__(self, folder: Path, name: str = DEFAULT_EMBEDDER) -> None:
        super().__init__(name)
        folder.mkdir(parents=True, exist_ok=True)
        self._kept = sqlite3.connect(
            folder / "vectors.db", timeout=60, isolation_level=None, check_same_thread=False
        )
        self._kept.execute("PRAGMA synchronous = OFF")
        self._kept.execute("CREATE TABLE IF NOT EXISTS vectors (key TEXT PRIMARY KEY, rows BLOB)")

    def queries(self, texts: Sequence[str]) -> Vectors:
        embed = super().queries
        rows = [self._once("query", text, embed) for text in texts]
        return np.array(rows, np.float32).reshape(len(texts), self.dimension)

    def passages(self, texts: Sequence[str]) -> list[Vectors]:
        embed = super().passages
        return [self._once("passage", text, embed) for text in texts]

    def _once(self, use: str, text: str, embed: Callable) -> Vectors:
        key = sha256(f"{self.name}\n{use}\n{text}".encode()).hexdigest()
        found = self._kept.execute("SELECT rows FROM vectors WHERE key = ?", (key,)).fetchone()
        if found is None:
            found = (embed([text])[0].tobytes(),)
            self._kept.execute("INSERT OR REPLACE INTO vectors VALUES (?, ?)", (key, *found))
        return np.frombuffer(found[0], np.float32).reshape(-1, self.dimension)
