"""How long a chat turn waits for its first word while a background summary is being written.

Needs a real Ollama, which it starts; see docs/benchmarks.md.
"""

import tempfile
import time
from statistics import median

from benchmarks.stores import exchanges
from recallscope import Memory
from tests.support.ollama import running_ollama
from tests.support.stores import add_pairs

ROUNDS = 3


def first_word(memory: Memory, text: str) -> float:
    start = time.perf_counter()
    stream = memory.stream(text, conversation=text, n=1, expansion_weight=0, reply_tokens=4)
    next(iter(stream))
    waited = time.perf_counter() - start
    list(stream)
    return waited


def main() -> None:
    idle, busy, whole = [], [], []
    with running_ollama() as server:
        for number in range(ROUNDS):
            with tempfile.TemporaryDirectory() as folder:
                options = {"model": server.model, "ollama": server.url}
                with Memory.open(folder, background=False, **options) as memory:
                    first_word(memory, "Hello.")
                    add_pairs(memory, exchanges(10, seed=number))
                    idle.append(first_word(memory, "What did I plant?"))
                with Memory.open(folder, **options) as memory:
                    time.sleep(0.5 + number)  # the summary's request is under way
                    busy.append(first_word(memory, "What did I cook?"))
                    memory.configure(summary_attempts=1)
                with Memory.open(folder, background=False, **options) as memory:
                    add_pairs(memory, exchanges(10, seed=number + ROUNDS), conversation="other")
                    due, start = memory.pending().summaries, time.perf_counter()
                    memory.summarise(retry=True)
                    whole.append((time.perf_counter() - start) / due)
    wait = median(busy) - median(idle)
    print(f"First word: {median(idle):.1f} s when idle, {median(busy):.1f} s during a summary.")
    print(
        f"A whole summary: {median(whole):.1f} s. The wait is {wait / median(whole):.2f} of that."
    )


if __name__ == "__main__":
    main()
