"""LoCoMo (Maharana et al., 2024) as pairs and questions. The data is not in this repository."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Exchange:
    """Two consecutive turns of a session; an odd last turn stands alone."""

    conversation: str
    time: datetime
    input: str
    reply: str
    turns: frozenset[str]

    @property
    def text(self) -> str:
        return "\n".join(part for part in (self.input, self.reply) if part)


@dataclass(frozen=True)
class Question:
    """A question of categories 1 to 4, with the turns that answer it."""

    text: str
    evidence: frozenset[str]
    category: int

    def recall(self, found: Iterable[Exchange]) -> float:
        """The share of the evidence that lies in `found`."""
        turns = {turn for exchange in found for turn in exchange.turns}
        return len(self.evidence & turns) / len(self.evidence)


@dataclass(frozen=True)
class History:
    """All the sessions of two speakers: what one store holds."""

    name: str
    exchanges: list[Exchange]
    questions: list[Question]

    def write(self, path: Path) -> Path:
        """Save the exchanges as JSON Lines that `Memory.import_file` reads."""
        rows = (
            {
                "conversation": exchange.conversation,
                "time": exchange.time.isoformat(),
                "input": exchange.input,
                "reply": exchange.reply,
            }
            for exchange in self.exchanges
        )
        path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
        return path


def load(path: str | Path) -> list[History]:
    """Every history in a LoCoMo file."""
    return [
        History(
            sample["sample_id"],
            list(_exchanges(sample["conversation"])),
            list(_questions(sample["qa"])),
        )
        for sample in json.loads(Path(path).read_text(encoding="utf-8"))
    ]


def _exchanges(sessions: dict[str, Any]) -> Iterator[Exchange]:
    names = [name for name in sessions if re.fullmatch(r"session_\d+", name)]
    for name in sorted(names, key=lambda name: int(name.partition("_")[2])):
        time = datetime.strptime(sessions[f"{name}_date_time"], "%I:%M %p on %d %B, %Y")
        for at in range(0, len(sessions[name]), 2):
            turns = sessions[name][at : at + 2]
            said, reply = [*map(_line, turns), ""][:2]
            yield Exchange(name, time, said, reply, frozenset(turn["dia_id"] for turn in turns))


def _line(turn: dict[str, Any]) -> str:
    return f"{turn['speaker']}: {turn['text']} {turn.get('blip_caption', '')}".strip()


def _questions(entries: list[dict[str, Any]]) -> Iterator[Question]:
    for entry in entries:
        evidence = frozenset(re.findall(r"D\d+:\d+", " ".join(entry.get("evidence", ()))))
        if entry["category"] <= 4 and evidence:
            yield Question(entry["question"], evidence, entry["category"])
