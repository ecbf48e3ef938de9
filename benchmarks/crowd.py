"""The app in two tabs, the proxy with eight clients, and a notebook's process, all on one store.

The model server is scripted, so that the turns come as fast as memory can take them.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import openai
from playwright.sync_api import expect

from recallscope import Memory
from tests.support.browser import PATIENCE_MS, chromium, new_tab, settle, stop, visit, workbench
from tests.support.model_server import running_model_server, says
from tests.support.stores import wait_until

CLIENTS = 8
MODEL = "scripted"


def answer(body: dict) -> tuple[int, list]:
    if "messages" in body:
        return 200, says("Noted.")
    return 200, [{"models": [{"name": MODEL, "model": MODEL}], "version": "0.24.0"}]


@contextmanager
def proxy(store: Path, options: tuple[str, ...]) -> Iterator[str]:
    command = [sys.executable, "-m", "recallscope_workbench", "serve", "--port", "0", "--json"]
    with subprocess.Popen(
        [*command, "--store", store, *options], stdout=subprocess.PIPE
    ) as process:
        try:
            yield json.loads(process.stdout.readline())["openai"]
        finally:
            stop(process)


def client(url: str, name: str, turns: int, memory: Memory) -> list[str]:
    """One chat through the proxy. Each acknowledged turn must be readable elsewhere at once."""
    history, faults = [], []
    with openai.OpenAI(base_url=url, api_key="none", max_retries=0) as remote:
        for number in range(turns):
            history.append({"role": "user", "content": (text := f"{name} says {number}.")})
            reply = remote.chat.completions.create(model=MODEL, messages=history)
            history.append({"role": "assistant", "content": reply.choices[0].message.content})
            if text not in [pair.input for pair in memory.pairs()]:
                faults.append(f"A stale read missed {text!r}.")
    return faults


def notebook(memory: Memory, turns: int) -> list[str]:
    """Chats, and meanwhile has the log rewritten under everyone else."""
    for number in range(turns):
        memory.chat(f"Notebook says {number}.", conversation="notebook")
        if number % 10 == 1:
            memory.forget(ids=memory.add_fact("A passing secret.").id)
    return []


def tabs(app: object, turns: int) -> None:
    with chromium() as browser:
        opened = {name: new_tab(browser) for name in ("Tab A", "Tab B")}
        for name, tab in opened.items():
            visit(tab, app.address(conversation=name))
        for number in range(turns):
            for name, tab in opened.items():
                tab.get_by_test_id("stChatInputTextArea").fill(f"{name} says {number}.")
                tab.get_by_test_id("stChatInputSubmitButton").click()
            for name, tab in opened.items():
                last = tab.get_by_test_id("stChatMessage").last
                expect(tab.get_by_test_id("stChatMessage").nth(-2)).to_contain_text(
                    f"{name} says {number}.", timeout=PATIENCE_MS
                )
                expect(last.get_by_role("link", name="Trace")).to_be_visible(timeout=PATIENCE_MS)
                settle(tab)


def run(turns: int) -> tuple[Counter, list[str]]:
    """How much was stored, and every fault."""
    tab_turns = max(turns // 4, 1)
    with tempfile.TemporaryDirectory() as folder, running_model_server() as server:
        server.answer, store = answer, Path(folder, "store")
        options = ("--ollama", server.url, "--model", MODEL)
        with Memory.open(store, ollama=server.url, model=MODEL) as memory:
            memory.configure(window_size=4, quiet_seconds=0)
            with (
                workbench(store, *options) as app,
                proxy(store, options) as url,
                ThreadPoolExecutor(CLIENTS + 1) as pool,
            ):
                names = [f"Client {number}" for number in range(CLIENTS)]
                jobs = [pool.submit(client, url, name, turns, memory) for name in names]
                jobs.append(pool.submit(notebook, memory, turns))
                tabs(app, tab_turns)
                faults = [fault for job in jobs for fault in job.result()]
                wait_until(lambda: not memory.pending().summaries, 300)
            said = dict.fromkeys([*names, "Notebook"], turns) | {
                "Tab A": tab_turns,
                "Tab B": tab_turns,
            }
            wanted = Counter(
                f"{name} says {n}." for name, count in said.items() for n in range(count)
            )
            stored = Counter(pair.input for pair in memory.pairs())
            faults += [f"Lost: {text}" for text in wanted - stored]
            faults += [f"Doubled: {text}" for text in stored - wanted]
            faults += memory.check().problems  # a summary that was written twice among them
            return Counter(turns=len(memory.turns()), summaries=len(memory.summaries())), faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=40, help="for each client")
    counts, faults = run(parser.parse_args().turns)
    print(f"{counts['turns']} turns, {counts['summaries']} summaries, {len(faults)} faults.")
    if faults:
        raise SystemExit("\n".join(faults))


if __name__ == "__main__":
    main()
