"""How well messages are understood: python -m benchmarks.reading DATA [SECTION...]

DATA has the folders `reports` and `memora`; neither is in this repository. With `--ollama`, typed
turns and the sampled messages of Memora get their close reading too.
"""

import argparse
import re
import shutil
import tempfile
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

from benchmarks.beam_data import Chat, rows
from benchmarks.kept_answers import KeptAnswers
from benchmarks.kept_logits import kept_logits
from benchmarks.kept_vectors import KeptVectors
from recallscope import Memory, Settings
from recallscope.models.servers import Servers
from recallscope.profile.close_reading import due, read_closely

Options = argparse.Namespace
Result = tuple[str, bool, str]  # a row of the table, whether it counts there, and what it was
_ASKED_AT = datetime.fromisoformat("2027-06-16T10:00+02:00")
_SEEDS, _ENOUGH_SEEDS = 5, 4


class Typist:
    """A new store, in which turns are taken at any time."""

    def __init__(self, folder: Path, options: Options) -> None:
        self.now, self._has_model = _ASKED_AT, options.reader is not None
        self.memory = Memory.open(
            folder,
            embedder=options.embedder,
            model=options.reader,
            clock=lambda: self.now,
            background=False,
        )
        self.memory.configure(summariser="extractive")

    def say(self, text: str, reply: str, conversation: str) -> str:
        turn = self.memory.record(self.memory.prepare(text, conversation=conversation), reply)
        if self._has_model:
            self.memory.summarise()
        return turn.trace.id


def _reports(options: Options) -> Iterator[Result]:
    folder = options.data / "reports"
    for case in rows(folder / "cases.jsonl")[:: options.every]:
        background = Chat(folder / f"background-{case.get('background', 'en')}.jsonl")
        store = options.scratch / case["name"]
        shutil.copytree(background.store(options.scratch, options.embedder), store)
        typist = Typist(store, options)
        with typist.memory as memory:
            for conversation, time, said, reply in case["history"]:
                typist.now = datetime.fromisoformat(time)
                typist.say(said, reply, conversation)
            typist.now = _ASKED_AT
            drafts = [
                memory.prepare(case["ask"], conversation="asking", seed=n) for n in range(_SEEDS)
            ]
            live = [f"{e.text} {e.quote}" for e in memory.profile() if e.state != "superseded"]
        prompts = ["\n".join(m["content"] for m in draft.messages) for draft in drafts]
        passed = sum(_holds(one, case["must_hold"], case["must_not_hold"]) for one in prompts)
        is_right = _holds("\n".join(live), case["profile_must"], case["profile_must_not"])
        seen = f"{case['name']}\n{drafts[0].memory_text}\nprofile right: {is_right}"
        yield "Reported cases that pass", passed >= _ENOUGH_SEEDS and is_right, seen


def _holds(text: str, wanted: list[str], unwanted: list[str]) -> bool:
    text = text.lower()
    return all(one.lower() in text for one in wanted) and not any(
        one.lower() in text for one in unwanted
    )


def _statements(options: Options) -> Iterator[Result]:
    """Each message opens a conversation of its own."""
    typist = Typist(options.scratch / "statements", options)
    with typist.memory as memory:
        for language, lists in tomllib.loads(options.messages.read_text("utf-8")).items():
            where = "English" if language == "english" else "other languages"
            for name, label in (("states", "Statements found"), ("nothing", "False entries")):
                for text in lists[name].strip().split("\n")[:: options.every]:
                    id = typist.say(text, "Noted.", f"{len(memory.turns())}")
                    made = [e for e in memory.profile(expired=True) if e.source == id]
                    yield f"{label}, in {where}", bool(made), f"{text} -> {[e.text for e in made]}"
                    for entry in made:  # so that no message is read in the light of another
                        memory.update_entry(entry.id, state="rejected")


def _memora(options: Options) -> Iterator[Result]:
    files = sorted((options.data / "memora").glob("*.questions.jsonl"), reverse=True)
    for file in files[::4] if options.half == "tuning" else files[1:4]:
        name = file.name.partition(".")[0]
        chat = Chat(file.with_name(f"{name}.jsonl"))
        now = datetime.fromisoformat(chat.pairs[-1]["time"]) + timedelta(hours=1)
        stated, withdrawals = defaultdict(list), defaultdict(list)
        for label in rows(file.with_name(f"{name}.labels.jsonl")):
            pair = chat.pairs[label["pair"]]
            if label["label"] == "preference:add":
                stated[pair["conversation"]].append(pair["input"])
            elif not label["label"].endswith(":add"):
                withdrawals[pair["conversation"]].append(pair["input"])
        tastes = list(stated.values())[:: options.every]
        withdrawn = [(q["question"], *one) for q in rows(file) for one in q["withdrawn"]]
        withdrawn = withdrawn[:: options.every]
        with Memory.open(
            chat.store(options.scratch, options.embedder),
            embedder=options.embedder,
            model=options.reader,
            clock=lambda t=now: t,
            background=False,
        ) as memory:
            if options.reader:
                sample = [*tastes, *(withdrawals[where] for _, where, _ in withdrawn)]
                _read_closely(memory, {text for inputs in sample for text in inputs})
            quotes = [entry.quote for entry in memory.profile(expired=True)]
            sent = {q: memory.prepare(q, seed=0).memory_text for q in {w[0] for w in withdrawn}}
        for inputs in tastes:
            is_found = any(quote in text for text in inputs for quote in quotes)
            yield "Tastes that reach the profile", is_found, inputs[0]
        for question, conversation, value in withdrawn:
            text = sent[question]
            is_told = any(_shares_a_run(text, one) for one in withdrawals[conversation])
            is_stale = _mentions(text, value) and not is_told
            yield "Withdrawn facts sent as current", is_stale, f"{value}\n{text}"


def _read_closely(memory: Memory, inputs: set[str]) -> None:
    """A whole week would take a slow model hours, so only the sampled messages are read."""
    pairs = due(memory._runtime.store.snapshot(), imported=True)
    read_closely(memory._runtime, [pair for pair in reversed(pairs) if pair.input in inputs])


def _mentions(text: str, value: str) -> bool:
    """Whether one line has the start of every word of the value."""
    stems = [word[:5] for word in re.findall(r"\w{3,}", value.lower())]
    return any(all(stem in line for stem in stems) for line in re.split(r"\n|” “", text.lower()))


def _shares_a_run(text: str, message: str, length: int = 6) -> bool:
    words = message.split()
    starts = range(max(len(words) - length, 0) + 1)
    return any(" ".join(words[at : at + length]).rstrip(".,!") in text for at in starts)


_SECTIONS = {"reports": _reports, "statements": _statements, "memora": _memora}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("sections", nargs="*", help=f"of {', '.join(_SECTIONS)}; all by default")
    parser.add_argument("--half", choices=["tuning", "held-out"], default="held-out")
    parser.add_argument("--messages", type=Path, default=Path(__file__).with_name("unseen.toml"))
    parser.add_argument("--every", type=int, default=1, help="take only every so many messages")
    parser.add_argument("--keep", type=Path, help="keep vectors and replies here, for the next run")
    parser.add_argument("--seen", type=argparse.FileType("w"), help="write each result here")
    parser.add_argument("--ollama", metavar="URL")
    parser.add_argument("--model")
    options = parser.parse_args()
    print("| Measure | Count | Share, % |\n| --- | --- | --- |")
    with tempfile.TemporaryDirectory() as scratch:
        options.scratch, options.keep = Path(scratch), options.keep or Path(scratch)
        options.embedder, options.reader = KeptVectors(options.keep), None
        if options.ollama:
            settings = Settings(model=options.model, timeout_seconds=7200)
            options.reader = KeptAnswers(
                options.keep, Servers(ollama=options.ollama).model(settings)
            )
        for name in options.sections or _SECTIONS:
            table = defaultdict(list)
            with kept_logits(options.keep):
                for label, counts, seen in _SECTIONS[name](options):
                    table[label].append(counts)
                    if options.seen:
                        print(f"=== {label} ({counts}): {seen}", file=options.seen, flush=True)
            for label, found in table.items():
                share = 100 * sum(found) / len(found)
                print(f"| {label} | {sum(found)} of {len(found)} | {share:.0f} |", flush=True)


if __name__ == "__main__":
    main()
