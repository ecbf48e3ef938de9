"""How much recall each pruning policy keeps, on LoCoMo or on BEAM's long chats.

Half of a conversation's questions count retrievals; 30% of its pairs are pruned; recall@5 is
measured on the other half, or on BEAM the evidence that is sent. Then the halves swap.
"""

import argparse
import random
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from statistics import mean

from benchmarks import beam_data
from benchmarks.beam_data import Chat
from benchmarks.kept_vectors import KeptVectors
from benchmarks.locomo_data import Exchange, History, Question, load
from recallscope import Memory
from recallscope.api.base import runtime_of, snapshot_of
from recallscope.records.memory import new_id
from recallscope.records.trace import TurnRecord

SHARE = 0.3
POLICIES = ("unpruned", "loss_aware", "least_retrieved", "oldest_first", "random")


def count_retrievals(memory: Memory, questions: Sequence[Question]) -> None:
    """Record what turns with these questions would recall, without storing them as pairs."""
    position = snapshot_of(memory).position
    turns = [
        TurnRecord(
            id=new_id(),
            conversation="",
            time=datetime.now(UTC),
            position=position,
            recalled=memory.recall(question.text, seed=seed).search.drawn,
            persona="",
            model="",
            preset="",
        )
        for seed, question in enumerate(questions)
    ]
    runtime_of(memory).store.commit(*turns)


def choose(memory: Memory, policy: str, count: int) -> list[str]:
    """Every policy chooses among the same unprotected pairs."""
    if policy in ("loss_aware", "least_retrieved"):
        return [c.pair.id for c in memory.prune_plan(count, policy=policy).candidates]
    free = {c.pair.id for c in memory.prune_plan(len(memory.pairs())).candidates}
    ids = [pair.id for pair in memory.pairs() if pair.id in free]
    return {
        "unpruned": [],
        "oldest_first": ids[:count],
        "random": random.Random(0).sample(ids, count),
    }[policy]


def measure(history: History, folder: Path) -> dict[str, list[float]]:
    """By policy, each question's recall@5."""
    with Memory.open(folder / "imported", background=False) as memory:
        memory.import_file(history.write(folder / "history.jsonl"))
        ids = [pair.id for pair in memory.pairs()]
    exchanges: dict[str, Exchange] = dict(zip(ids, history.exchanges, strict=True))
    questions = random.Random(0).sample(history.questions, len(history.questions))
    results = defaultdict(list)
    for half in (0, 1):
        counted = shutil.copytree(folder / "imported", folder / f"half {half}")
        with Memory.open(counted, background=False) as memory:
            count_retrievals(memory, questions[half::2])
            chosen = {
                policy: choose(memory, policy, round(SHARE * len(ids))) for policy in POLICIES
            }
        for policy, pruned in chosen.items():
            with Memory.open(
                shutil.copytree(counted, folder / f"{policy} {half}"), background=False
            ) as memory:
                memory.prune(pruned)
                for question in questions[1 - half :: 2]:
                    found = memory.recall(question.text, n=5, temperature=0)
                    results[policy].append(question.recall(exchanges[p.id] for p in found.pairs))
    return results


def measure_long(chat: Chat, folder: Path, embedder: KeptVectors) -> dict[str, list[float]]:
    """By policy, the share of each question's evidence that is sent."""
    results = defaultdict(list)
    opening = partial(Memory.open, embedder=embedder, clock=chat.now, background=False)
    for half in (0, 1):
        store = chat.store(folder / str(half), embedder)
        with opening(store) as memory:
            count_retrievals(memory, chat.questions[half::2])
            count = round(SHARE * len(chat.pairs))
            chosen = {policy: choose(memory, policy, count) for policy in POLICIES}
        for policy, pruned in chosen.items():
            with opening(shutil.copytree(store, folder / f"{half} {policy}")) as smaller:
                smaller.prune(pruned)
                for seed, question in enumerate(chat.questions[1 - half :: 2]):
                    sent = smaller.prepare(question.text, conversation="asked", seed=seed)
                    results[policy].append(chat.sent(question, sent.memory_text))
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a LoCoMo JSON file, or a folder of BEAM chats")
    parser.add_argument("--keep", type=Path, help="keep BEAM's vectors here, for the next run")
    options, runs = parser.parse_args(), []
    for history in (beam_data.load if options.data.is_dir() else load)(options.data):
        with tempfile.TemporaryDirectory() as name:
            if isinstance(history, Chat):
                runs.append(
                    measure_long(history, Path(name), KeptVectors(options.keep or Path(name)))
                )
            else:
                runs.append(measure(history, Path(name)))
    whole = mean(value for run in runs for value in run["unpruned"])
    print("| Policy | Recall, % | Kept, % | Kept by conversation, % |\n| --- | --- | --- | --- |")
    for policy in POLICIES:
        recall = mean(value for run in runs for value in run[policy])
        kept = [100 * mean(run[policy]) / mean(run["unpruned"]) for run in runs]
        spread = f"{min(kept):.0f}–{max(kept):.0f}"
        print(f"| {policy} | {100 * recall:.1f} | {100 * recall / whole:.1f} | {spread} |")


if __name__ == "__main__":
    main()
