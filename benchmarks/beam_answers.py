"""Factual questions on BEAM through a real model: its answers, and the wait for the first word.

Run it on idle cores. Each question is asked of its own copy of the store.
"""

import argparse
import json
import shutil
import tempfile
import time
from pathlib import Path

from benchmarks.beam_data import Chat, Question, load
from benchmarks.kept_vectors import KeptVectors
from recallscope import Memory

_FACTUAL = ("information_extraction", "knowledge_update")
_QUESTIONS_PER_CHAT = 3
_REPLY_TOKENS = 80


def factual(chat: Chat) -> list[Question]:
    """The first few questions that ask for something the user said."""
    return [
        question
        for question in chat.questions
        if question.kind in _FACTUAL and all(side == "input" for _, side in question.evidence)
    ][-_QUESTIONS_PER_CHAT:]


def ask(memory: Memory, text: str) -> dict[str, object]:
    """One turn, as the start of a conversation."""
    start, first_word = time.perf_counter(), 0.0
    stream = memory.stream(text, conversation="asked", seed=0, reply_tokens=_REPLY_TOKENS)
    for _ in stream:
        first_word = first_word or time.perf_counter() - start
    trace = stream.turn.trace
    return {
        "question": text,
        "reply": trace.reply,
        "seconds": round(first_word, 1),
        "tokens": trace.server_tokens,
        "prompt": trace.prompt.messages[0].content,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder of BEAM chats")
    parser.add_argument("--chats", nargs="+", default=["05", "13", "15", "17"])
    parser.add_argument("--preset", default="balanced")
    parser.add_argument("--keep", type=Path, required=True, help="a folder for the vectors")
    parser.add_argument("--ollama", metavar="URL", required=True)
    parser.add_argument("--model", required=True)
    options = parser.parse_args()
    embedder = KeptVectors(options.keep)
    models = {"embedder": embedder, "ollama": options.ollama, "model": options.model}
    settings = {"preset": options.preset, "reply_temperature": 0, "timeout_seconds": 3600}
    with tempfile.TemporaryDirectory() as scratch:
        for chat in load(options.data, options.chats):
            store = chat.store(Path(scratch), embedder, **settings)
            for number, question in enumerate(factual(chat)):
                copy = shutil.copytree(store, f"{store}-{number}")
                with Memory.open(copy, clock=chat.now, background=False, **models) as memory:
                    row = ask(memory, question.text)
                sent = chat.sent(question, str(row.pop("prompt")))
                print(json.dumps({**row, "expected": question.answer, "sent": sent}), flush=True)


if __name__ == "__main__":
    main()
