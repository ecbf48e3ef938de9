"""The real cross-encoder, with its scores kept on disk so that a second run need not wait."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from hashlib import sha256
from pathlib import Path
from unittest.mock import patch

from recallscope import Settings
from recallscope.models.reranker import shared_reranker


@contextmanager
def kept_logits(folder: Path) -> Iterator[None]:
    """Meanwhile, the default reranker scores each question and passage once."""
    reranker = shared_reranker(Settings().reranker)
    relevance = type(reranker).relevance
    kept = sqlite3.connect(folder / "logits.db", timeout=60, isolation_level=None)
    kept.execute("PRAGMA synchronous = OFF")
    kept.execute("CREATE TABLE IF NOT EXISTS logits (key TEXT PRIMARY KEY, logit REAL)")

    def once(question: str, passage: str) -> float:
        key = sha256(repr((reranker.name, question, passage)).encode()).hexdigest()
        found = kept.execute("SELECT logit FROM logits WHERE key = ?", (key,)).fetchone()
        if found is None:
            found = (relevance(reranker, question, passage),)
            kept.execute("INSERT OR REPLACE INTO logits VALUES (?, ?)", (key, *found))
        return found[0]

    with closing(kept), patch.object(reranker, "relevance", once):
        yield
