"""What the proxy adds to the time of the first word: python -m benchmarks.proxy

The model server answers at once. The same questions go straight to it, through `memory.prepare`
and `memory.record`, and through the proxy, in turns.
"""

import argparse
import tempfile
import time
from pathlib import Path
from statistics import median

import httpx

from benchmarks.stores import build, exchanges
from recallscope import Memory
from tests.support.model_server import running_model_server
from tests.support.proxy import assistant, running_proxy, user


def first_word(client: httpx.Client, url: str, messages: list[dict[str, str]]) -> float:
    start = time.perf_counter()
    with client.stream("POST", f"{url}/api/chat", json={"messages": messages}) as response:
        lines = response.raise_for_status().iter_lines()
        next(lines)
        seconds = time.perf_counter() - start
        list(lines)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=1000)
    parser.add_argument("--turns", type=int, default=30)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, running_model_server() as server:
        store = build(Path(folder) / "store", options.pairs, turns=0)
        with (
            Memory.open(store, ollama=server.url, background=False) as memory,
            running_proxy(memory) as proxy,
        ):
            history, rows = [], []
            asked = [said for said, _ in exchanges(2 * options.turns, seed=7)]
            for own, sent in zip(asked[::2], asked[1::2], strict=True):
                start = time.perf_counter()
                draft = memory.prepare(own, conversation="own")
                before = time.perf_counter() - start
                memory.record(draft, "Noted.")
                whole = time.perf_counter() - start
                history.append(user(sent))
                through = first_word(proxy.http, proxy.url, history)
                rows.append((through - first_word(proxy.http, server.url, history), before, whole))
                history.append(assistant("Noted."))
    added, before, whole = (1000 * median(column) for column in zip(*rows, strict=True))
    print(f"The proxy adds {added:.0f} ms to the first word.")
    print(f"That is {added / whole:.2f} times a turn's memory work ({whole:.0f} ms),")
    print(f"and {added / before:.2f} times the part of it before the reply ({before:.0f} ms).")


if __name__ == "__main__":
    main()
