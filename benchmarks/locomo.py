"""Recall on LoCoMo through the public API: python -m benchmarks.locomo DATA [SECTION...]

Recall@k is the mean share of a question's evidence turns inside the k pairs returned.
"""

import argparse
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from benchmarks import locomo_peers as peers
from benchmarks.locomo_bench import Case, imported, measure, recalling, show
from benchmarks.locomo_data import load
from recallscope.models.embedder import DEFAULT_EMBEDDER

_HALVES = {"tuning": slice(2), "held-out": slice(2, None), "all": slice(None)}
_CATEGORIES = {1: "several pairs", 2: "time", 3: "inference", 4: "one pair"}
_NO_CONTEXT = {"neighbour_weight": 0, "date_weight": 0, "detail_weight": 0}
_ABLATIONS: dict[str, dict[str, object]] = {
    "Meaning alone": {**_NO_CONTEXT, "keyword_weight": 0},
    "Meaning and keywords": _NO_CONTEXT,
    "Without the cross-encoder": {"rerank": False},
    "Without meaning": {"meaning_weight": 0},
    "Without keywords": {"keyword_weight": 0},
    "Without neighbours": {"neighbour_weight": 0},
    "Without date": {"date_weight": 0},
    "Without detail": {"detail_weight": 0},
    "Without the judge's rating": {"rerank_weight": 0},
    "Without the day spoken of": {"event_weight": 0},
    "Without weak evidence": {"weak_weight": 0},
    "Near-duplicates not skipped": {"skip_duplicates": False},
    "Route `summaries` (extractive)": {"route": "summaries"},
    "Route `megasummaries` (extractive)": {"route": "megasummaries"},
    "Softmax, T = 0.3": {"temperature": 0.3},
    "Softmax, T = 1": {"temperature": 1},
    "Classic scorer": {"scorer": "classic"},
    "Preset `classic`, T = 0.02": {"preset": "classic", "temperature": 0.02},
    "Classic scorer, stored norms": {"scorer": "classic", "norms": "stored"},
}


def _defaults(cases: Sequence[Case], options: argparse.Namespace) -> None:
    recalls = measure(cases, recalling(), options.every)
    show("Recallscope, defaults", recalls)
    categories = np.array(
        [q.category for case in cases for q in case.history.questions[:: options.every]]
    )
    for category, name in _CATEGORIES.items():
        show(f"Category {category} ({name})", recalls[categories == category])
    errors = 196 * recalls.std(axis=0) / np.sqrt(len(recalls))
    print(f"| 95% margin of the first row | ±{errors[0]:.1f} | ±{errors[1]:.1f} | |")


def _peers(cases: Sequence[Case], options: argparse.Namespace) -> None:
    show("Last N", measure(cases, peers.last_n))
    show("Cosine", measure(cases, peers.cosine))
    show("BM25", measure(cases, peers.bm25(cases)))
    if options.mem0:
        show("mem0", measure(cases, peers.mem0(cases, options.mem0)))


def _ablations(cases: Sequence[Case], options: argparse.Namespace) -> None:
    for label, changes in _ABLATIONS.items():
        show(label, measure(cases, recalling(**changes), options.every))


_SECTIONS: dict[str, Callable[[Sequence[Case], argparse.Namespace], None]] = {
    "defaults": _defaults,
    "peers": _peers,
    "ablations": _ablations,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a LoCoMo JSON file")
    parser.add_argument("sections", nargs="*", help=f"of {', '.join(_SECTIONS)}; the first two")
    parser.add_argument("--embedder", default=DEFAULT_EMBEDDER)
    parser.add_argument("--stores", type=Path, help="keep the stores here, for the next run")
    parser.add_argument("--every", type=int, default=1, help="thin out the questions")
    parser.add_argument("--mem0", metavar="PYTHON", help="an interpreter that has mem0")
    parser.add_argument("--half", choices=["tuning", "held-out", "all"], default="held-out")
    options = parser.parse_args()
    if unknown := set(options.sections) - set(_SECTIONS):
        parser.error(f"there is no section {unknown.pop()}")
    with (
        tempfile.TemporaryDirectory() as scratch,
        imported(
            load(options.data)[_HALVES[options.half]],
            options.stores or Path(scratch),
            options.embedder,
        ) as cases,
    ):
        for name in options.sections or ("defaults", "peers"):
            print(f"\n| {name} | Recall@5 | Recall@10 | Questions |\n| --- | --- | --- | --- |")
            _SECTIONS[name](cases, options)


if __name__ == "__main__":
    main()
