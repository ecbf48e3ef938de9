"""The real cross-encoders, with their scores kept on disk so that a second run need not wait."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from hashlib import sha256
from pathlib import Path
from unittest.mock import patch

from recallscope.models.reranker import Reranker


@contextmanager
def kept_logits(folder: Path) -> Iterator[None]:
    """Meanwhile, each model scores each pair of texts once."""
    logits = Reranker.logits
    kept = sqlite3.connect(folder / "scores.db", timeout=60, isolation_level=None)
    kept.execute("PRAGMA synchronous = OFF")
    kept.execute("CREATE TABLE IF NOT EXISTS scores (key TEXT PRIMARY KEY, logits TEXT)")

    def once(model: Reranker, first: str, second: str) -> list[float]:
        key = sha256(repr((model.name, first, second)).encode()).hexdigest()
        found = kept.execute("SELECT logits FROM scores WHERE key = ?", (key,)).fetchone()
        if found is None:
            found = (json.dumps(logits(model, first, second)),)
            kept.execute("INSERT OR REPLACE INTO scores VALUES (?, ?)", (key, *found))
        return json.loads(found[0])

    with closing(kept), patch.object(Reranker, "logits", once):
        yield
