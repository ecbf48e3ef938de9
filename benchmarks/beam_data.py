"""BEAM (Tavakoli et al., 2025) as pairs and questions. The data is not in this repository."""

import json
import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property, lru_cache
from pathlib import Path
from statistics import fmean

from recallscope import Memory
from recallscope.models.embedder import Embedder

_RUN_WORDS = 5
_ENOUGH_SHARE = 0.8
_ENOUGH_RUNS = 50


@dataclass(frozen=True)
class Question:
    """A question, and the messages that answer it: each a pair's place and its side."""

    text: str
    kind: str
    answer: str
    evidence: tuple[tuple[int, str], ...]


@dataclass(frozen=True)
class Chat:
    """One long chat: what one store holds."""

    file: Path

    @property
    def name(self) -> str:
        return self.file.stem

    @cached_property
    def pairs(self) -> list[dict[str, str]]:
        return rows(self.file)

    @cached_property
    def questions(self) -> list[Question]:
        """Those that have evidence."""
        return [
            Question(
                row["question"],
                row["kind"],
                str(row["answer"]),
                tuple((one["pair"], one["side"]) for one in row["evidence"]),
            )
            for row in rows(self.file.with_suffix(".questions.jsonl"))
            if row["evidence"]
        ]

    def now(self) -> datetime:
        """When the questions are asked."""
        return datetime.fromisoformat(self.pairs[-1]["time"]) + timedelta(days=2)

    def store(self, folder: Path, embedder: Embedder, **changes: object) -> Path:
        """The chat imported under these settings. A store that is there already is reused."""
        with Memory.open(folder / self.name, embedder=embedder, background=False) as memory:
            memory.configure(**changes)
            memory.import_file(self.file)
        return folder / self.name

    def sent(self, question: Question, prompt: str) -> float:
        """The share of the question's evidence that a prompt holds."""
        return fmean(holds(prompt, self.pairs[place][side]) for place, side in question.evidence)


def holds(prompt: str, message: str) -> bool:
    """Whether a prompt has enough of a message's runs of words for it to count as sent."""
    runs = _runs(message)
    if len(short := next(iter(runs))) < _RUN_WORDS:
        return " ".join(short) in " ".join(re.findall(r"\w+", prompt.lower()))
    return len(runs & _runs(prompt)) >= min(_ENOUGH_SHARE * len(runs), _ENOUGH_RUNS)


def half_of(things: list, half: str) -> list:
    """Every other one is for tuning, starting with the first."""
    return {"tuning": things[::2], "held-out": things[1::2], "all": things}[half]


def load(folder: Path, names: list[str] | None = None) -> list[Chat]:
    """The chats in a folder of `NN.jsonl` and `NN.questions.jsonl`; all, or the named ones."""
    chats = [Chat(file) for file in sorted(folder.glob("[0-9][0-9].jsonl"))]
    if not (chats := [chat for chat in chats if not names or chat.name in names]):
        raise SystemExit(f"There is no such chat in {folder}.")
    return chats


def rows(file: Path) -> list[dict]:
    return [json.loads(line) for line in file.read_text(encoding="utf-8").split("\n") if line]


@lru_cache(64)
def _runs(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"\w+", text.lower())
    return {tuple(words[at : at + _RUN_WORDS]) for at in range(max(len(words) - _RUN_WORDS, 0) + 1)}
