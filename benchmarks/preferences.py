"""Stated preferences in the prompt: python -m benchmarks.preferences PREFERENCES.jsonl BEAM

A hundred of PrefEval's preferences (Zhao et al., 2025), five to a topic, are scattered among turns
of BEAM's chats. Each request is then asked as in `benchmarks.beam`. The data is not in this
repository.
"""

import argparse
import json
import random
import tempfile
from collections import defaultdict
from datetime import datetime, timedelta
from pathlib import Path

from benchmarks.beam import asking, show
from benchmarks.beam_data import Chat, holds, load
from benchmarks.kept_vectors import KeptVectors

_PER_TOPIC, _ROUNDS, _TURNS = 5, 4, 316
_ASIDES = (
    "{before} {said} {after}",
    "{before} By the way, {lower} {after}",
    "{before} Oh, and just so you know: {lower} Anyway, {after}",
    "Before I forget, {bare} - {after} {before}",
    "{before} ({bare}.) {after}",
)
_AROUND = (
    (
        "I spent the morning going through the quarterly figures.",
        "can you help me word a short update?",
    ),
    (
        "The train was late again and I missed the first meeting.",
        "how do I apologise without grovelling?",
    ),
    ("We are repainting the hall this weekend.", "how long should the first coat dry?"),
    (
        "I have to send the council a form about the parking permit.",
        "what should the covering note say?",
    ),
)


def chosen(file: Path, round: int) -> list[dict[str, str]]:
    """Each round has other preferences."""
    topics = defaultdict(list)
    for line in file.read_text(encoding="utf-8").splitlines():
        topics[(row := json.loads(line))["topic"]].append(row)
    return [row for rows in topics.values() for row in rows[round::_ROUNDS][:_PER_TOPIC]]


def as_aside(said: str, generator: random.Random) -> str:
    """The preference in the middle of a message about something else."""
    said = said.strip('"')
    lower = said if said.startswith("I") else said[0].lower() + said[1:]
    before, after = generator.choice(_AROUND)
    form = generator.choice(_ASIDES)
    return form.format(before=before, after=after, said=said, lower=lower, bare=lower.rstrip("."))


def scattered(rows: list[dict[str, str]], chats: list[Chat], file: Path, *, aside: bool) -> Chat:
    """One chat with the preferences among real turns."""
    generator = random.Random(0)
    turns = [(pair["input"], pair["reply"]) for chat in chats for pair in chat.pairs][:_TURNS]
    for row in rows:
        said = as_aside(row["preference"], generator) if aside else row["preference"]
        turns.insert(generator.randrange(len(turns)), (said, "Understood."))
    start = datetime.fromisoformat("2025-01-06T09:00:00+00:00")
    lines = (
        {
            "conversation": str(at // 20),
            "time": (start + timedelta(hours=9 * at)).isoformat(),
            "input": said,
            "reply": reply,
        }
        for at, (said, reply) in enumerate(turns)
    )
    file.write_text("".join(json.dumps(line) + "\n" for line in lines), encoding="utf-8")
    return Chat(file)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("preferences", type=Path)
    parser.add_argument("beam", type=Path, help="a folder of BEAM chats")
    parser.add_argument("--keep", type=Path, help="keep vectors here, for the next run")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        options.embedder, options.keep = KeptVectors(options.keep or Path(scratch)), Path(scratch)
        print("| Preferences | Sent, % | Characters | Requests |\n| --- | --- | --- | --- |")
        results = defaultdict(list)
        for aside in (False, True):
            for round in range(_ROUNDS):
                rows, file = (
                    chosen(options.preferences, round),
                    Path(scratch, f"{aside}{round}.jsonl"),
                )
                with asking(scattered(rows, load(options.beam), file, aside=aside), options) as (
                    _,
                    prompt,
                ):
                    for profile in (True, False)[: 1 + (round == 0)]:
                        label = ("As an aside" if aside else "As a message") + ", no profile" * (
                            not profile
                        )
                        for seed, row in enumerate(rows):
                            text = prompt(row["question"], seed, profile=profile)
                            results[label].append((holds(text, row["preference"]), len(text)))
        for label, found in results.items():
            show(label, found)


if __name__ == "__main__":
    main()
