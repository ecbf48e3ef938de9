"""What Recallscope is compared with. All get the same pairs and the same vectors."""

from collections import Counter
from collections.abc import Sequence
from math import log

import numpy as np

from benchmarks import mem0_peer
from benchmarks.locomo_bench import DEPTHS, Case, Finder
from benchmarks.locomo_data import Question
from recallscope.api.base import runtime_of, snapshot_of
from recallscope.recall.words import words


def last_n(case: Case, question: Question, k: int) -> range:
    """No search: the most recent pairs."""
    return range(len(case.history.exchanges))[-k:]


def cosine(case: Case, question: Question, k: int) -> list[int]:
    """The nearest vectors."""
    (query,) = runtime_of(case.memory).embedder.queries([question.text])
    return np.argsort(-snapshot_of(case.memory).pairs.cosine(query))[:k].tolist()


def bm25(cases: Sequence[Case]) -> Finder:
    """Textbook BM25 (k1 = 1.2, b = 0.75) over stemmed words."""
    counted = {
        case.history.name: [Counter(words(each.text)) for each in case.history.exchanges]
        for case in cases
    }

    def find(case: Case, question: Question, k: int) -> list[int]:
        documents = counted[case.history.name]
        lengths = np.array([document.total() for document in documents])
        scores = np.zeros(len(documents))
        for term in set(words(question.text)):
            counts = np.array([document[term] for document in documents])
            holders = np.count_nonzero(counts)
            rarity = log(1 + (len(documents) - holders + 0.5) / (holders + 0.5))
            scores += rarity * counts / (counts + 1.2 * (0.25 + 0.75 * lengths / lengths.mean()))
        return np.argsort(-scores, kind="stable")[:k].tolist()

    return find


def mem0(cases: Sequence[Case], python: str) -> Finder:
    """mem0's hybrid search. It fetches the same 60 for either depth, so one search serves both."""
    found = {}
    for case in cases:
        questions = [question.text for question in case.history.questions]
        answers = mem0_peer.search(
            python,
            [exchange.text for exchange in case.history.exchanges],
            snapshot_of(case.memory).pairs.vectors,
            questions,
            runtime_of(case.memory).embedder.queries(questions),
            k=max(DEPTHS),
        )
        found[case.history.name] = dict(zip(questions, answers.found, strict=True))
    return lambda case, question, k: found[case.history.name][question.text][:k]
