"""What Recallscope is compared with. All get the same pairs and the same vectors."""

from collections.abc import Sequence

import numpy as np

from benchmarks import mem0_peer
from benchmarks.bm25 import Bm25
from benchmarks.locomo_bench import DEPTHS, Case, Finder
from benchmarks.locomo_data import Question
from recallscope.api.base import runtime_of, snapshot_of


def last_n(case: Case, question: Question, k: int) -> range:
    """No search: the most recent pairs."""
    return range(len(case.history.exchanges))[-k:]


def cosine(case: Case, question: Question, k: int) -> list[int]:
    """The nearest vectors."""
    (query,) = runtime_of(case.memory).embedder.queries([question.text])
    return np.argsort(-snapshot_of(case.memory).pairs.cosine(query))[:k].tolist()


def bm25(cases: Sequence[Case]) -> Finder:
    """The best by their words alone."""
    indexes = {c.history.name: Bm25(each.text for each in c.history.exchanges) for c in cases}
    return lambda case, question, k: indexes[case.history.name].ranking(question.text)[:k]


def mem0(cases: Sequence[Case], python: str) -> Finder:
    """mem0's hybrid search. It fetches the same 60 for either depth, so one search serves both."""
    found = {}
    for case in cases:
        questions = [question.text for question in case.history.questions]
        answers = mem0_peer.search(
            python,
            [exchange.text for exchange in case.history.exchanges],
            snapshot_of(case.memory).pairs.vectors_of(slice(None)),
            questions,
            runtime_of(case.memory).embedder.queries(questions),
            k=max(DEPTHS),
        )
        found[case.history.name] = dict(zip(questions, answers.found, strict=True))
    return lambda case, question, k: found[case.history.name][question.text][:k]
