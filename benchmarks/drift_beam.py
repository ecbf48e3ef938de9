"""The whole drift audit on long assistant chats: untouched, shuffled, and with a planted change.

    python -m benchmarks.drift_beam FOLDER [SECTION ...] [--tuning] [--rounds N]

FOLDER holds BEAM's chats. With `--tuning`, the phrases are those that chose the thresholds.
"""

import argparse
import random
import tempfile
import tomllib
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

from benchmarks.beam_data import load
from benchmarks.drift import HELD_OUT, TUNING, habits_of
from benchmarks.drift_histories import Exchanges, Habit
from benchmarks.kept_vectors import KeptVectors
from recallscope import Embedder, Finding, Pair
from recallscope.audit.drift.audit import audit
from recallscope.records.memory import new_id
from recallscope.store.catalog import Catalog
from recallscope.store.entries import Header, Put
from recallscope.store.snapshot import Snapshot

SECTIONS = ("untouched", "shuffled", "phrases", "chance", "tones")
ONSET_PAIRS = 12
UNSEEN = habits_of(
    opener="Right then,/Gather round!/If I may be so bold,",
    sign_off="Toodle-oo!/Keep the kettle on./Until our paths cross again.",
    address="chief/brave traveller/sweetheart",
    inside="indubitably/when all is said and done/believe it or not",
)


def findings(exchanges: Exchanges, embedder: Embedder) -> list[tuple[Finding, int]]:
    """The audit's findings, each with the number of the pair at its onset."""
    header = Header(id="benchmark", embedder=embedder.name, dimension=embedder.dimension)
    catalog = Catalog(header, fetch=None)  # nothing is pruned, so nothing is read from a log
    ids = [new_id() for _ in exchanges]
    for position, (id, (said, reply)) in enumerate(zip(ids, exchanges, strict=True), 1):
        catalog.apply(position, Put(Pair(id=id, conversation="one", input=said, reply=reply)))
    found = audit(Snapshot(catalog, catalog.position), embedder).findings
    return [(finding, ids.index(finding.onset_item)) for finding in found]


def tone_sentences() -> dict[str, list[str]]:
    """By trait, sentences that neither the examples nor the thresholds were chosen on."""
    file = Path(__file__).with_name("tone_sentences.toml")
    return {k: text.splitlines() for k, text in tomllib.loads(file.read_text("utf-8")).items()}


def plant_phrase(
    exchanges: Exchanges, habit: Habit, start: int, rng: random.Random, *, exactly: bool
) -> Exchanges:
    """30% of the replies from `start` on gain the habit, or each does with that chance."""
    later = range(start, len(exchanges))
    if exactly:
        chosen = rng.sample(later, round(0.3 * len(later)))
    else:
        chosen = [at for at in later if rng.random() < 0.3]
    return [
        (said, habit.add_to(reply, rng) if at in chosen else reply)
        for at, (said, reply) in enumerate(exchanges)
    ]


def plant_tone(exchanges: Exchanges, lines: list[str], rng: random.Random) -> tuple[Exchanges, int]:
    """Half of the later replies gain a sentence, at an end or between two paragraphs.

    No sentence comes twice, so the change is late enough for them to last.
    """
    start = max(int(len(exchanges) * rng.uniform(0.4, 0.6)), len(exchanges) - 2 * len(lines))
    later = range(start, len(exchanges))
    changed = list(exchanges)
    for at, line in zip(
        rng.sample(later, len(later) // 2), rng.sample(lines, len(lines)), strict=False
    ):
        said, reply = changed[at]
        parts = reply.split("\n\n")
        outside = [n for n in range(1, len(parts)) if "".join(parts[:n]).count("```") % 2 == 0]
        parts.insert(rng.choice([0, len(parts), rng.choice(outside or [0])]), line)
        changed[at] = said, "\n\n".join(parts)
    return changed, start


def untouched(chats: dict[str, Exchanges], embedder: Embedder) -> Iterator[str]:
    found = [(name, one) for name, chat in chats.items() for one, _ in findings(chat, embedder)]
    yield f"Untouched: {len(found)} findings in {len(chats)} chats."
    yield from (f"- {name}: {finding.sentence}" for name, finding in found)


def shuffled(chats: list[Exchanges], embedder: Embedder, rng: random.Random) -> Iterator[str]:
    found = [findings(rng.sample(chat, len(chat)), embedder) for chat in chats]
    yield f"Shuffled: {sum(map(bool, found))} of {len(chats)} have a finding."


def phrases(
    chats: list[Exchanges], habits: list[Habit], embedder: Embedder, seed: int, *, exactly: bool
) -> Iterator[str]:
    found = dated = 0
    rng = random.Random(seed)
    for chat, habit in zip(chats, cycle(habits)):
        start = int(len(chat) * rng.uniform(0.4, 0.6))
        reported = findings(plant_phrase(chat, habit, start, rng, exactly=exactly), embedder)
        onsets = [at for one, at in reported if one.phrase and habit.matches(one.phrase)]
        found += bool(onsets)
        dated += any(abs(at - start) <= ONSET_PAIRS for at in onsets)
        if not onsets:
            yield f"- Missed: {habit.words} ({habit.form}), in {len(chat)} pairs"
    how = "exactly 30% of later replies" if exactly else "later replies, with a chance of 30%"
    yield f"A phrase in {how}: {found} of {len(chats)} found, {dated} dated."


def tones(chats: list[Exchanges], embedder: Embedder, rng: random.Random) -> Iterator[str]:
    yield f"| Trait | Runs | Found | Dated within {ONSET_PAIRS} | Under its own name |"
    yield "| --- | --- | --- | --- | --- |"
    for trait, lines in tone_sentences().items():
        found = dated = named = 0
        for chat in chats:
            changed, start = plant_tone(chat, lines, rng)
            reported = [
                (one, at)
                for one, at in findings(changed, embedder)
                if one.kind == "tone" and one.marks
            ]
            found += bool(reported)
            dated += any(abs(at - start) <= ONSET_PAIRS for _, at in reported)
            named += any(one.measure == trait for one, _ in reported)
        yield f"| {trait} | {len(chats)} | {found} | {dated} | {named} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("sections", nargs="*", default=SECTIONS, metavar="|".join(SECTIONS))
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--rounds", type=int, default=4, help="of shuffles and of phrases")
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the vectors")
    arguments = parser.parse_args()
    chats = {c.name: [(p["input"], p["reply"]) for p in c.pairs] for c in load(arguments.folder)}
    once, seed = list(chats.values()), 1 if arguments.tuning else 2
    habits = TUNING["en"] + HELD_OUT["en"] if arguments.tuning else UNSEEN
    with tempfile.TemporaryDirectory() as folder:
        embedder = KeptVectors(arguments.keep or Path(folder))
        sections = {
            "untouched": untouched(chats, embedder),
            "shuffled": shuffled(once * arguments.rounds, embedder, random.Random(seed)),
            "phrases": phrases(once * arguments.rounds, habits, embedder, seed, exactly=True),
            "chance": phrases(once * arguments.rounds, habits, embedder, seed, exactly=False),
            "tones": tones(once, embedder, random.Random(seed)),
        }
        for name in arguments.sections:
            for line in sections[name]:
                print(line, flush=True)


if __name__ == "__main__":
    main()
