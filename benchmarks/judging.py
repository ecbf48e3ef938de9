"""The judge's time beside embedding the same notes: python -m benchmarks.judging BEAM"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

from sentence_transformers import SentenceTransformer

from benchmarks.beam_data import load
from recallscope import Settings
from recallscope.models.embedder import DEFAULT_EMBEDDER
from recallscope.models.reranker import shared_reranker

_CANDIDATES, _NOTE_CHARACTERS, _QUESTIONS = 20, 400, 5


def cpu_seconds(work: Callable[[str, list[str]], object], question: str, notes: list[str]) -> float:
    start = time.process_time()
    work(question, notes)
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("beam", type=Path, help="a folder of BEAM chats")
    chat = load(parser.parse_args().beam)[-1]
    reranker, embedder = shared_reranker(Settings().reranker), SentenceTransformer(DEFAULT_EMBEDDER)
    ways = (
        lambda question, notes: [reranker.relevance(question, note) for note in notes],
        lambda question, notes: embedder.encode(notes),
    )
    rounds = []
    for at, question in enumerate(chat.questions[: _QUESTIONS + 1]):
        notes = [pair["input"][:_NOTE_CHARACTERS] for pair in chat.pairs[at * _CANDIDATES :]]
        rounds.append([cpu_seconds(way, question.text, notes[:_CANDIDATES]) for way in ways])
    judging, embedding = map(sum, zip(*rounds[1:], strict=True))  # the first loads the models
    print(f"Judging / embedding with sentence-transformers: {judging / embedding:.2f}")


if __name__ == "__main__":
    main()
