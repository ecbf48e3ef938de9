"""What Recallscope is compared with on BEAM. All rank whole pairs, with the same embedder."""

from collections.abc import Sequence

import numpy as np

from benchmarks import mem0_peer
from benchmarks.beam_data import Chat
from benchmarks.bm25 import Bm25
from recallscope.models.embedder import Embedder

SIZE = 2500  # characters
_START = 500
_MEM0_DEPTH = 60
Pairs = Sequence[dict[str, str]]


def rankings(chat: Chat, embedder: Embedder, mem0: str | None) -> dict[str, list[list[int]]]:
    """By method, the places of the pairs for each question, best first."""
    texts = [f"{pair['input']}\n{pair['reply']}" for pair in chat.pairs]
    asked = [question.text for question in chat.questions]
    chunks, queries, index = embedder.passages(texts), embedder.queries(asked), Bm25(texts)
    cosines = np.array([(rows @ queries.T).max(axis=0) for rows in chunks]).T
    found = {
        "Cosine": np.argsort(-cosines, axis=1).tolist(),
        "BM25": [index.ranking(text) for text in asked],
    }
    if mem0:  # it keeps one vector for a text, of as much as the embedder reads at once
        first = np.array([rows[0] for rows in chunks])
        found["mem0"] = mem0_peer.search(mem0, texts, first, asked, queries, k=_MEM0_DEPTH).found
    return found


def packed(ranked: Pairs) -> str:
    """The start of each input, up to the size."""
    return "\n".join(pair["input"][:_START] for pair in ranked)[:SIZE]
