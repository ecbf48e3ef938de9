"""A store for each LoCoMo history, and recall@5 and @10 of any way to search it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from benchmarks.kept_logits import kept_logits
from benchmarks.kept_vectors import KeptVectors
from benchmarks.locomo_data import History, Question
from recallscope import Memory

DEPTHS = (5, 10)


@dataclass
class Case:
    """A history, imported into a store."""

    history: History
    memory: Memory

    @cached_property
    def index(self) -> dict[str, int]:
        """From a pair's id to its place in the history."""
        pairs = self.memory.pairs()
        if [pair.text for pair in pairs] != [each.text for each in self.history.exchanges]:
            raise SystemExit(f"The store for {self.history.name} holds other pairs than the data.")
        return {pair.id: at for at, pair in enumerate(pairs)}


# Given a case, a question and k: the places in the history of the k pairs found.
Finder = Callable[[Case, Question, int], Sequence[int]]


@contextmanager
def imported(histories: Sequence[History], folder: Path, embedder: str) -> Iterator[list[Case]]:
    """The stores, filled through `import_file`. Those already in `folder` are reused."""
    remembering = KeptVectors(folder, embedder)
    with ExitStack() as stack, kept_logits(folder):
        cases = []
        for history in histories:
            memory = Memory.open(folder / history.name, embedder=remembering, background=False)
            stack.enter_context(memory).import_file(history.write(folder / "history.jsonl"))
            cases.append(Case(history, memory))
        yield cases


def recalling(**changes: object) -> Finder:
    """`Memory.recall` at temperature 0 unless `changes` say otherwise."""

    def find(case: Case, question: Question, k: int) -> list[int]:
        seed = case.history.questions.index(question)
        found = case.memory.recall(question.text, n=k, seed=seed, **{"temperature": 0, **changes})
        return [case.index[pair.id] for pair in found.pairs]

    return find


def measure(cases: Sequence[Case], find: Finder, every: int = 1) -> np.ndarray:
    """A row for each question, or each `every`th, and a column for each depth."""
    return np.array(
        [
            [
                question.recall(case.history.exchanges[at] for at in find(case, question, k))
                for k in DEPTHS
            ]
            for case in cases
            for question in case.history.questions[::every]
        ]
    )


def show(label: str, recalls: np.ndarray) -> None:
    """Print one row of a Markdown table."""
    shares = " | ".join(f"{100 * share:.1f}" for share in recalls.mean(axis=0))
    print(f"| {label} | {shares} | {len(recalls)} |", flush=True)
