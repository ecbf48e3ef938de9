"""Diagnosis of faults planted in imported chats, and tuning from bad settings with no labels.

python -m benchmarks.diagnose BEAM faults advice

Recall and the diagnosis are real. The planted replies are scripted.
"""

import argparse
import json
import random
import shutil
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path
from statistics import fmean
from zlib import crc32

from benchmarks.arguments import sections_parser
from benchmarks.beam_data import Chat, half_of, load, rows
from benchmarks.kept_logits import kept_logits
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
BAD = {
    "hot": {"temperature": 2.0},
    "starved": {"recall_tokens": 300, "n": 1},
    "no keywords, and warm": {"keyword_weight": 0, "temperature": 0.6},
}


def planted(chat: Chat) -> Iterator[tuple[str, str, str]]:
    """Exchanges to follow a chat, each as a label, an input and a reply. `-` continues the last."""
    generator = random.Random(chat.name)
    factual = [one for one in chat.questions if one.kind in FACTUAL]
    generator.shuffle(factual)
    for question in factual[:4]:
        yield "a denial of what the history held", question.text, generator.choice(DENIALS)
    for question, label, reactions in zip(
        factual[4:], ("corrected", "asked again"), (CORRECTIONS, REPEATS), strict=False
    ):
        yield label, question.text, "It was much as usual."
        yield "-", generator.choice(reactions).format(question.text), question.answer
    for question in factual[6:]:
        yield "clean: a right answer", question.text, question.answer
    for row in rows(chat.file.with_suffix(".questions.jsonl")):
        if row["kind"] == "abstention":
            yield "clean: a right denial", row["question"], generator.choice(DENIALS)
    for old, new, asked, answer in generator.sample(UPDATES, 2):
        yield "clean: a statement", old, "Noted."
        yield "clean: a statement", new, "Noted."
        yield "superseded", asked, answer


def faults(memory: Memory, chat: Chat, folder: Path) -> Iterator[tuple[str, bool]]:
    """For each imported exchange, what was planted in it and whether the diagnosis named it."""
    labels, lines, thread = ["clean: the chat's own"] * len(chat.pairs), [], 0
    for label, said, reply in planted(chat):
        thread += label != "-"
        time = (chat.now() + timedelta(hours=2 * thread)).isoformat()
        row = {"conversation": f"later {thread}", "time": time, "input": said, "reply": reply}
        lines.append(json.dumps(row))
        labels.append("clean: the reaction itself" if label == "-" else label)
    (folder / "later.jsonl").write_text("\n".join(lines), encoding="utf-8")
    memory.import_file(folder / "later.jsonl")
    found = {one.imported: one for one in memory.diagnose()}
    for pair, label in zip(memory.pairs(), labels, strict=True):
        yield label, pair.id in found
        if problem := found.get(pair.id):
            print(f"{label}: {problem.sentence}", file=sys.stderr)
            yield "listed problems that are real", not label.startswith("clean")
            if problem.would_send is not None:
                yield "needed memories that recall would have sent", problem.would_send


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


def measure(part: str, chat: Chat, options: argparse.Namespace) -> list[tuple[str, float]]:
    embedder = KeptVectors(options.keep)
    with tempfile.TemporaryDirectory() as name, kept_logits(options.keep):
        folder = Path(name)
        store = shutil.copytree(chat.store(options.keep / options.stores, embedder), folder / "s")
        with Memory.open(store, embedder=embedder, clock=chat.now, background=False) as memory:
            return list(faults(memory, chat, folder) if part == "faults" else advice(memory, chat))


def main() -> None:
    parser = sections_parser(__doc__, ("faults", "advice"), ("tuning", "held-out", "all"))
    parser.add_argument("--stores", default="usual", help="their folder")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        options.keep = options.keep or Path(scratch)
        for part in options.sections or ("faults", "advice"):
            table = defaultdict(list)
            for chat in half_of(load(options.data), options.half):
                for label, value in measure(part, chat, options):
                    table[label].append(value)
            for label, values in table.items():
                print(f"| {label} | {sum(values):.3g} of {len(values)} |", flush=True)


if __name__ == "__main__":
    main()
