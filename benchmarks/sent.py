"""What memory adds to a prompt: python -m benchmarks.sent DATA [SECTION...]

DATA has the folders `beam`, `memora`, `prefeval` and `requests`; none is in this repository. Each
request is the first turn of a conversation, and its size is that of `draft.memory_text`. Only the
public API is used, so this also runs with an earlier release on the path.
"""

import argparse
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from statistics import fmean, median

from benchmarks import beam_peers, preferences
from benchmarks.arguments import sections_parser
from benchmarks.beam_data import Chat, half_of, holds, load, rows
from benchmarks.kept_logits import kept_logits
from benchmarks.kept_vectors import KeptVectors
from recallscope import Memory

Options = argparse.Namespace
Result = tuple[
    str, str, float, str
]  # a row of the table, a request, the share found, what was sent
_FACTUAL = ("contradiction", "information", "knowledge", "multi", "temporal")


def _ask(chat: Chat, texts: list[str], options: Options, now: datetime) -> list[str]:
    store = chat.store(options.keep / options.stores, options.embedder)
    with (
        Memory.open(
            store, embedder=options.embedder, clock=lambda: now, background=False
        ) as memory,
        kept_logits(options.keep),
    ):
        return [
            memory.prepare(text, conversation="asked", seed=seed, **options.changes).memory_text
            for seed, text in enumerate(texts)
        ]


def _beam(options: Options) -> Iterator[Result]:
    for chat in half_of(load(options.data / "beam"), options.half):
        sent = _ask(chat, [one.text for one in chat.questions], options, chat.now())
        for question, text in zip(chat.questions, sent, strict=True):
            labels = [question.kind.replace("_", " ")]
            labels += ["the five factual kinds"] * question.kind.startswith(_FACTUAL)
            found = chat.sent(question, text)
            yield from ((f"BEAM, {label}", question.text, found, text) for label in labels)


def _peers(options: Options) -> Iterator[Result]:
    """Other rankings on the factual questions, with the user's words packed into the same size."""
    for chat in half_of(load(options.data / "beam"), options.half):
        for name, rankings in beam_peers.rankings(chat, options.embedder, options.mem0).items():
            for question, ranking in zip(chat.questions, rankings, strict=True):
                if question.kind.startswith(_FACTUAL):
                    text = beam_peers.packed([chat.pairs[place] for place in ranking])
                    yield name, question.text, chat.sent(question, text), text


def _memora(options: Options) -> Iterator[Result]:
    """Asked an hour after the week's last message. A value counts in any spelling of its number."""
    files = sorted((options.data / "memora").glob("*.questions.jsonl"), reverse=True)
    for file in {"tuning": files[::4], "held-out": files[1:4], "all": files}[options.half]:
        chat, questions = Chat(file.with_name(f"{file.name.partition('.')[0]}.jsonl")), rows(file)
        now = datetime.fromisoformat(chat.pairs[-1]["time"]) + timedelta(hours=1)
        sent = _ask(chat, [one["question"] for one in questions], options, now)
        for question, text in zip(questions, sent, strict=True):
            plain = re.sub(r"(?<=\d),", "", text.lower())
            if needs := [str(value).lower() in plain for _, value in question["needs"]]:
                for label in ("Memora", f"Memora, {question['kind']}"):
                    yield label, question["question"], fmean(needs), text


def _requests(options: Options) -> Iterator[Result]:
    """These need no memory, so the share is of those that were sent nothing."""
    chat = half_of(load(options.data / "beam"), options.half)[3]
    for file in sorted((options.data / "requests").glob("*.jsonl")):
        texts = [row["text"] for row in half_of(rows(file), options.half)]
        for text, sent in zip(texts, _ask(chat, texts, options, chat.now()), strict=True):
            yield f"Requests, {file.stem}", text, float(not sent), sent


def _preferences(options: Options) -> Iterator[Result]:
    for number in half_of(list(range(preferences.ROUNDS)), options.half):
        chosen = preferences.chosen(options.data / "prefeval" / "preferences.jsonl", number)
        file = options.keep / f"preferences-{number}.jsonl"
        chat = preferences.scattered(chosen, load(options.data / "beam"), file)
        sent = _ask(chat, [row["question"] for row in chosen], options, chat.now())
        for row, text in zip(chosen, sent, strict=True):
            yield "PrefEval", row["question"], holds(text, row["preference"]), text


_SECTIONS = {
    "beam": _beam,
    "memora": _memora,
    "requests": _requests,
    "preferences": _preferences,
    "peers": _peers,
}


def main() -> None:
    parser = sections_parser(__doc__, _SECTIONS, ("tuning", "held-out", "all"))
    parser.add_argument("--set", nargs="+", default=[], metavar="NAME=VALUE", help="settings")
    parser.add_argument("--stores", default="usual", help="their folder; one for each release")
    parser.add_argument("--prompts", type=argparse.FileType("w"), help="write what was sent here")
    parser.add_argument("--mem0", metavar="PYTHON", help="an interpreter that has mem0")
    options = parser.parse_args()
    options.changes = dict(one.split("=") for one in options.set)
    print("| Requests | Found, % | Median size | Mean size | Count |\n" + "| --- " * 5 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        options.keep = options.keep or Path(scratch)
        options.embedder = KeptVectors(options.keep)
        for name in options.sections or _SECTIONS:
            table = defaultdict(list)
            for label, request, found, text in _SECTIONS[name](options):
                table[label].append((found, len(text)))
                if options.prompts:
                    print(f"=== {label} ({found:.0%}): {request}\n{text}\n", file=options.prompts)
            for label, results in table.items():
                shares, sizes = zip(*results, strict=True)
                figures = f"{100 * fmean(shares):.1f} | {median(sizes):,.0f} | {fmean(sizes):,.0f}"
                print(f"| {label} | {figures} | {len(sizes)} |", flush=True)


if __name__ == "__main__":
    main()
