"""Tokens that a server must read anew in each turn: python -m benchmarks.reuse BEAM

A chat's first 16 turns are played with its own replies. A server keeps the last prompt with the
reply that it wrote, and reads whatever follows the tokens that the next prompt has in common with
that. Only the public API is used, so this also runs with an earlier release on the path.
"""

import argparse
import tempfile
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path
from statistics import fmean

from tokenizers import Tokenizer

from benchmarks.beam_data import Chat, half_of, load
from benchmarks.kept_vectors import KeptVectors
from recallscope import Memory

_TURNS, _FIRST_COUNTED = 16, 8


def read_anew(chat: Chat, memory: Memory, tokenizer: Tokenizer, *, keep: bool) -> Iterator[int]:
    """With `keep`, each turn's memory stays in the history exactly as it was sent."""
    cached: list[int] = []
    as_sent: list[dict[str, str]] = []
    for pair in chat.pairs[:_TURNS]:
        history = as_sent if keep else None
        draft = memory.prepare(pair["input"], conversation="chat", history=history, seed=0)
        text = "".join(
            f"<|im_start|>{m['role']}\n{m['content']}<|im_end|>\n" for m in draft.messages
        )
        prompt = tokenizer.encode(text := f"{text}<|im_start|>assistant\n").ids
        yield len(prompt) - sum(takewhile(bool, map(int.__eq__, prompt, cached)))
        cached = tokenizer.encode(text + pair["reply"]).ids
        memory.record(draft, pair["reply"])
        as_sent += [draft.messages[-1], {"role": "assistant", "content": pair["reply"]}]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("beam", type=Path, help="a folder of BEAM chats")
    parser.add_argument("--half", choices=["tuning", "held-out", "all"], default="held-out")
    parser.add_argument("--tokenizer", default="HuggingFaceTB/SmolLM3-3B")
    parser.add_argument("--keep", type=Path, help="keep vectors here, for the next run")
    options = parser.parse_args()
    tokenizer = Tokenizer.from_pretrained(options.tokenizer)
    for keep in (False, True):
        means = []
        for chat in half_of(load(options.beam), options.half):
            with tempfile.TemporaryDirectory() as scratch:
                embedder = KeptVectors(options.keep or Path(scratch))
                with Memory.open(
                    Path(scratch, "store"), embedder=embedder, background=False
                ) as memory:
                    counts = list(read_anew(chat, memory, tokenizer, keep=keep))
            means.append(fmean(counts[_FIRST_COUNTED - 1 :]))
        label = "kept in" if keep else "dropped from"
        each = ", ".join(f"{mean:,.0f}" for mean in means)
        print(f"Memory {label} the history: {fmean(means):,.0f} tokens a turn ({each})", flush=True)


if __name__ == "__main__":
    main()
