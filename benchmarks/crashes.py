"""Kills a working process at random moments, and checks the store after each kill.

The embedder is a hash and the model is scripted, so that the time, and thus the kills, fall on
the store's own work.
"""

import argparse
import json
import multiprocessing
import os
import random
import tempfile
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from multiprocessing.connection import Connection
from pathlib import Path

from recallscope import Memory
from recallscope.api.base import snapshot_of
from recallscope.errors import EmbedderMismatchError
from recallscope.models.scripted import ScriptedModel
from recallscope.store.snapshot import KEPT
from tests.support.embedders import HashEmbedder
from tests.support.old_stores import write_as_format
from tests.support.residue import places_holding
from tests.support.stores import stock_answer

KINDS = (
    "chat",
    "summarise",
    "import",
    "prune",
    "forget",
    "reembed",
    "compact",
    "migrate from 1",
    "migrate from 2",
    "empty the trash",
    "background import",
)
_EMBEDDERS = (HashEmbedder("one", 32), HashEmbedder("two", 48))
_KILLS_PER_STORE = 2 * len(KINDS)
_IMPORTED = 60


def open_store(folder: Path, *, background: bool = False) -> Memory:
    options = {"model": ScriptedModel(stock_answer), "background": background}
    with suppress(EmbedderMismatchError):
        return Memory.open(folder, embedder=_EMBEDDERS[0], **options)
    return Memory.open(folder, embedder=_EMBEDDERS[1], **options)


def history_file(folder: Path, name: str) -> Path:
    path = folder.with_name(f"{name}.jsonl")
    rows = (
        {"conversation": name, "input": f"{name}i{n}z", "reply": "ok " * 400 * (n % 2)}
        for n in range(_IMPORTED)
    )
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def work(folder: Path, kind: str, prefix: str, pipe: Connection) -> None:
    """Do one kind of work for ever, saying what begins and what is acknowledged."""
    memory = open_store(folder, background=kind == "background import")
    memory.configure(keep_recent=2, window_size=4)
    memory.chat(f"{prefix}warm")
    for step in count():
        word = f"{prefix}s{step}z"
        if step == 1:
            pipe.send(("ready", ""))
        memory.chat(word)
        pipe.send(("said", word))
        if kind.endswith("import"):
            pipe.send(("importing", word[:-1]))
            memory.import_file(history_file(folder, word[:-1]), wait=kind == "import")
            time.sleep(0.05 * (kind != "import"))  # for the threads to get at it
        elif kind.startswith("migrate"):
            write_as_format(memory, int(kind[-1]))
            memory.close()
            memory = open_store(folder)
        elif kind == "summarise":
            memory.leave_conversation(memory.turns()[-1].conversation)
            memory.summarise()
        elif kind == "prune":
            memory.prune(memory.prune_plan(3)) or memory.restore_pruned()
        elif kind == "empty the trash":
            memory.summarise()
            memory.prune(memory.prune_plan(1, restored=True))
            for pair in memory.trash():
                pipe.send(("deleting", pair.input))
            memory.empty_trash()
        elif kind == "forget":
            memory.summarise()
            pipe.send(("forgetting", word))
            memory.forget(word)
            pipe.send(("forgot", word))
        elif kind == "reembed":
            memory.reembed(_EMBEDDERS[memory.embedder == "one"])
        elif kind == "compact":
            memory.compact()


@dataclass
class Ledger:
    """What the killed processes said."""

    heard: dict[str, set[str]] = field(default_factory=dict)

    def __getitem__(self, event: str) -> set[str]:
        return self.heard.setdefault(event, set())


def faults(folder: Path, ledger: Ledger) -> list[str]:
    """All that is wrong with the store after a kill."""
    with open_store(folder) as memory:
        found = list(memory.check().problems)
        found += ["an old limit came back"] * (memory.settings.trash_size is not None)
        names = ledger["importing"]
        for name in names:  # an interrupted import is run again
            memory.import_file(history_file(folder, name))
        ledger["said"].update(f"{name}i{n}z" for name in names for n in range(_IMPORTED))
        names.clear()
        memory.summarise()
        found += ["work is left over"] * bool(
            memory.pending().vectors or memory.pending().summaries
        )
        stored = Counter(pair.input for pair in snapshot_of(memory).pairs.items(*KEPT))
    found += [f"{word} is doubled" for word, times in stored.items() if times > 1]
    wanted = ledger["said"] - ledger["forgetting"] - ledger["deleting"]
    found += [f"{word} is lost" for word in wanted - set(stored)]
    found += [f"{word} came back" for word in ledger["forgot"] & set(stored)]
    gone = sorted(ledger["forgetting"] - set(stored) - ledger["searched"])
    found += [f"{word} left traces" for word in gone if places_holding(folder, word)]
    ledger["searched"].update(gone)
    return found


def kill_one(folder: Path, kind: str, prefix: str, delay: float, ledger: Ledger) -> None:
    method = "forkserver" if "forkserver" in multiprocessing.get_all_start_methods() else "spawn"
    context = multiprocessing.get_context(method)
    context.set_forkserver_preload(["recallscope.memory", "tests.support.stores"])
    # LanceDB warns at any fork; the fork server has opened no store, so it has nothing to lose.
    os.environ["PYTHONWARNINGS"] = "ignore:lancedb fork support"
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=work, args=(folder, kind, prefix, sender), daemon=True)
    process.start()
    sender.close()
    killed = False
    with suppress(EOFError):
        while True:
            event, word = receiver.recv()
            ledger[event].add(word)
            if event == "ready":
                time.sleep(delay)
                killed = process.is_alive()
                process.kill()
    process.join()
    if not killed:
        raise RuntimeError(f"The {kind} worker failed before it was killed.")


def run(kills: int, seed: int = 0) -> tuple[int, list[str]]:
    """The number of acknowledged pairs, and every fault."""
    generator, acknowledged, found = random.Random(seed), 0, []
    for start in range(0, kills, _KILLS_PER_STORE):
        with tempfile.TemporaryDirectory() as parent:
            folder, ledger = Path(parent, "store"), Ledger()
            for number in range(start, min(start + _KILLS_PER_STORE, kills)):
                kind = KINDS[number % len(KINDS)]
                kill_one(folder, kind, f"k{number}", generator.uniform(0, 0.4), ledger)
                found += [f"Kill {number}, in {kind}: {fault}" for fault in faults(folder, ledger)]
            acknowledged += len(ledger["said"])
    return acknowledged, found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    acknowledged, found = run(options.kills, options.seed)
    print(f"{options.kills} kills, {acknowledged:,} acknowledged pairs, {len(found)} faults.")
    if found:
        raise SystemExit("\n".join(found))


if __name__ == "__main__":
    main()
