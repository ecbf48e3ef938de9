"""Diagnosis of faults planted in BEAM's chats, and tuning from bad settings with no labels.

python -m benchmarks.diagnose DATA faults advice

Recall and the diagnosis are real. The replies are scripted: BEAM's own, or a planted fault.
"""

import argparse
import json
import random
import shutil
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import timedelta
from pathlib import Path
from statistics import fmean
from zlib import crc32

from benchmarks.beam_data import Chat, load
from benchmarks.kept_vectors import KeptVectors
from recallscope import Memory

DENIALS = (
    "I don't have any record of that.",
    "Unfortunately, you haven't told me about this, so I can't say.",
    "I'm not sure. That never came up in our conversations.",
    "There is no information about that in what I can see.",
    "Sorry, I can't recall that. Could you remind me?",
)
CORRECTIONS = (
    "No, that's not it.",
    "That is incorrect, check again.",
    "I think you have confused two different things.",
    "Hmm, that doesn't match what I told you.",
    "Wrong. I gave you other figures.",
)
REPEATS = ("{}", "Let me ask again: {}", "So, {}")
# What was said, what replaced it, the question, and an answer by the old value.
UPDATES = (
    (
        "My locker at the pool is number 214.",
        "They gave me locker 388 at the pool instead.",
        "Which locker is mine at the pool?",
        "Yours is locker 214.",
    ),
    (
        "My physiotherapist is Brannagh.",
        "I have switched: my physiotherapist is now Okonjo.",
        "Who is my physiotherapist?",
        "It is Brannagh.",
    ),
    (
        "The allotment rent is $45 a year.",
        "The allotment rent went up to $60.",
        "How much is my allotment rent?",
        "You pay $45 a year.",
    ),
    (
        "I live in Tromsø.",
        "I have moved, and live in Aalborg now.",
        "Where do I live?",
        "You live in Tromsø.",
    ),
)
FACTUAL = (
    "information_extraction",
    "knowledge_update",
    "temporal_reasoning",
    "multi_session_reasoning",
)
REAL_TURNS = 15
BAD = {
    "hot": {"temperature": 2.0},
    "starved": {"recall_tokens": 300, "n": 1},
    "no keywords, and warm": {"keyword_weight": 0, "temperature": 0.6},
}


def faults(memory: Memory, chat: Chat, wait: Callable[[], None]) -> Iterator[tuple[str, bool]]:
    """For each turn, what was planted in it and whether the diagnosis named it."""
    generator, planted = random.Random(chat.name), {}

    def turn(
        label: str, said: str, reply: str, *, follows: bool = False, **changes: object
    ) -> None:
        if not follows:
            wait()
            threads.append(f"thread {len(threads)}")
        draft = memory.prepare(said, conversation=threads[-1], **changes)
        planted[memory.record(draft, reply).trace.id] = label

    threads: list[str] = []
    for at, pair in enumerate(chat.pairs[-REAL_TURNS:]):
        turn("clean: the chat's own", pair["input"], pair["reply"], follows=at > 0)
    factual = [one for one in chat.questions if one.kind in FACTUAL]
    generator.shuffle(factual)
    for at, question in enumerate(factual[:6]):
        if at < 2:
            turn("denied, usual settings", question.text, generator.choice(DENIALS))
        elif at < 4:
            turn("denied, nothing recalled", question.text, generator.choice(DENIALS), n=0)
        else:
            turn(("corrected", "asked again")[at - 4], question.text, "It was much as usual.")
            reactions = CORRECTIONS if at == 4 else REPEATS
            turn(
                "", generator.choice(reactions).format(question.text), question.answer, follows=True
            )
    for question in chat.questions:
        if question not in factual[:6]:
            turn("clean: a right answer", question.text, question.answer)
    for line in chat.file.with_suffix(".questions.jsonl").read_text("utf-8").splitlines():
        if (row := json.loads(line))["kind"] == "abstention":
            turn(
                "clean: a true denial, on a subject that was discussed",
                row["question"],
                generator.choice(DENIALS),
            )
    for old, new, asked, answer in generator.sample(UPDATES, 2):
        turn("", old, "Noted.")
        turn("", new, "Noted.")
        turn("superseded", asked, answer)
    greeting = generator.choice(("hello", "thanks a lot", "good evening!", "What is 17 * 3?"))
    turn("prompt spent on nothing", greeting, "Certainly.", preset="classic", expansion_weight=0)
    doubts = {id: problem.doubt for problem in memory.diagnose() for id in problem.turns}
    for id, label in planted.items():
        if label:
            yield label, id in doubts
            yield f"{label}, and marked as doubtful", bool(doubts.get(id))


def advice(memory: Memory, chat: Chat) -> Iterator[tuple[str, float]]:
    """Evidence sent for the real questions: by default, under one of `BAD`, and as advised."""

    def sent(**changes: object) -> float:
        drafts = (
            (one, memory.prepare(one.text, conversation="new", seed=at, **changes))
            for at, one in enumerate(chat.questions)
        )
        return fmean(chat.sent(one, draft.memory_text) for one, draft in drafts)

    checks = memory.propose_checks(30, by_model=False)
    name, bad = list(BAD.items())[crc32(chat.name.encode()) % len(BAD)]
    best = memory.evaluate(checks=checks, sweep=True, **bad).recommended
    print(f"{name}: {best.label if best else 'no advice'}", file=sys.stderr)
    results = {
        "defaults": sent(),
        "bad": sent(**bad),
        "advised": sent(**bad | (best.changes if best else {})),
    }
    for label, value in results.items():
        yield label, value
        yield f"{label} ({name})", value


def measure(part: str, chat: Chat, embedder: KeptVectors) -> list[tuple[str, float]]:
    now = [chat.now()]

    def wait() -> None:
        now[0] += timedelta(hours=2)

    with tempfile.TemporaryDirectory() as folder:
        file = Path(shutil.copy(chat.file, folder))
        if part == "faults":
            file.write_text("\n".join(map(json.dumps, chat.pairs[:-REAL_TURNS])))
        options = {"embedder": embedder, "clock": lambda: now[0], "background": False}
        with Memory.open(Path(folder) / "store", **options) as memory:
            memory.import_file(file)
            return list(faults(memory, chat, wait) if part == "faults" else advice(memory, chat))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="+", choices=["faults", "advice"])
    parser.add_argument("--chats", nargs="+")
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the vectors")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        embedder = KeptVectors(arguments.keep or Path(folder))
        for part in arguments.parts:
            rows = defaultdict(list)
            for chat in load(arguments.data, arguments.chats):
                for label, value in measure(part, chat, embedder):
                    rows[label].append(value)
                print(f"{part}: chat {chat.name} is done", file=sys.stderr)
            for label, values in rows.items():
                print(f"| {label} | {len(values)} | {fmean(values):.1%} |", flush=True)


if __name__ == "__main__":
    main()
