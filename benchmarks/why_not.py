"""How well why-not finds a loosely worded fact, and how often its remedies exist.

    python -m benchmarks.why_not LOCOMO.json [--every 4]

LoCoMo's "observations" restate what a turn said in other words, and name that turn. Each is looked
for in its own conversation, and, with the speakers' names swapped, in one that never said it.
"""

import argparse
import json
import re
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from benchmarks.locomo_data import History, load
from recallscope import Memory
from recallscope.api.base import runtime_of, snapshot_of
from recallscope.audit.facts import Fact, holders


def observations(sample: dict[str, Any]) -> list[tuple[str, set[str]]]:
    """Each restated fact, with the ids of its turns."""
    return [
        (fact, set(re.findall(r"D\d+:\d+", str(evidence))))
        for session in sample["observation"].values()
        for facts in session.values()
        for fact, evidence in facts
    ]


def renamed(fact: str, source: dict[str, Any], target: dict[str, Any]) -> str:
    for speaker in ("speaker_a", "speaker_b"):
        fact = fact.replace(source["conversation"][speaker], target["conversation"][speaker])
    return fact


def measure(
    memory: Memory, history: History, own: dict[str, Any], other: dict[str, Any], every: int
) -> Counter[str]:
    pairs, embedder = snapshot_of(memory).pairs, runtime_of(memory).embedder
    stored = zip(memory.pairs(), history.exchanges, strict=True)
    turns = {pair.id: set(exchange.turns) for pair, exchange in stored}
    counts: Counter[str] = Counter()

    def find(fact: str) -> list[str]:
        return [m.item.id for m in holders(Fact(fact, embedder).matches(pairs, pairs.live))]

    for fact, evidence in observations(own)[::every]:
        found = find(fact)
        counts.update(stated=1, found=bool(found), right=any(turns[i] & evidence for i in found))
    for fact, _ in observations(other)[:: 2 * every]:
        counts.update(foreign=1, refused=not find(renamed(fact, other, own)))
    for question in history.questions[::every]:
        wanted = next((i for i, ids in turns.items() if ids & set(question.evidence)), None)
        answer = wanted and memory.why_not(question.text, memory=wanted)
        if answer and answer.verdict != "recalled":
            counts.update(missed=1, remedied=answer.remedy is not None)
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--every", type=int, default=4, help="take every Nth fact and question")
    arguments = parser.parse_args()
    samples = json.loads(arguments.data.read_text(encoding="utf-8"))
    counts: Counter[str] = Counter()
    for at, history in enumerate(load(arguments.data)):
        with tempfile.TemporaryDirectory() as folder:
            history.write(file := Path(folder) / "history.jsonl")
            with Memory.open(Path(folder) / "store", background=False) as memory:
                memory.import_file(file)
                counts += measure(memory, history, samples[at], samples[at - 1], arguments.every)
    for label, part, whole in (
        ("Restated facts found stored", "found", "stated"),
        ("Restated facts found in the labelled pair", "right", "stated"),
        ("Another conversation's facts judged never stored", "refused", "foreign"),
        ("Missed evidence with a replayed remedy", "remedied", "missed"),
    ):
        print(f"{label}: {counts[part]} of {counts[whole]}, {counts[part] / counts[whole]:.0%}")


if __name__ == "__main__":
    main()
