"""Recall as in a chat turn: after a last pair, and with a real model's expansion."""

from collections import Counter
from collections.abc import Callable, Sequence
from datetime import datetime
from random import Random

from benchmarks.locomo_bench import Case, Finder, measure, show
from benchmarks.locomo_data import Question
from recallscope.api.base import runtime_of, snapshot_of
from recallscope.models.chat import ChatModel
from recallscope.recall.expand import expand
from recallscope.recall.search import search
from recallscope.records.memory import Pair
from recallscope.settings import Settings

# Given a case and a question: the input, the last pair and the expansion.
Scene = Callable[[Case, Question], tuple[str, Pair | None, Sequence[str]]]


def in_turn(scene: Scene, **changes: object) -> Finder:
    """The search that a chat turn makes. The last pair is in the prompt, so it is not recalled."""

    def find(case: Case, question: Question, k: int) -> list[int]:
        text, last_pair, expansion = scene(case, question)
        found = search(
            snapshot_of(case.memory),
            runtime_of(case.memory).embedder,
            Settings().changed(**{"n": k, "temperature": 0, **changes}),
            text=text,
            now=datetime.now().astimezone(),
            seed=case.history.questions.index(question),
            last_pair=last_pair,
            expansion=expansion,
            excluded=[last_pair.id] if last_pair else [],
        )
        return [case.index[pair_id] for pair_id in found.drawn]

    return find


def _new_topic(case: Case, question: Question) -> tuple[str, Pair, tuple[()]]:
    """The question comes straight after a random pair that does not answer it."""
    both = zip(case.memory.pairs(), case.history.exchanges, strict=True)
    others = [pair for pair, exchange in both if not exchange.turns & question.evidence]
    return question.text, Random(question.text).choice(others), ()


def _follow_up(case: Case, question: Question) -> tuple[str, Pair, tuple[()]]:
    """The question was the last input, and the new one only points back at it."""
    last = Pair(id="last", conversation="now", input=question.text, reply="I am not sure.")
    return "Can you tell me more about that?", last, ()


def after_a_pair(cases: Sequence[Case], every: int) -> None:
    """A follow-up needs the last pair; a change of topic must not be drowned by it."""
    rows = {
        "No last pair": in_turn(lambda case, question: (question.text, None, ())),
        "Change of topic": in_turn(_new_topic),
        "Change of topic, last pair weighed as the input": in_turn(_new_topic, new_topic_weight=1),
        "Follow-up": in_turn(_follow_up),
        "Follow-up, last pair ignored": in_turn(_follow_up, last_pair_weight=0),
    }
    for label, find in rows.items():
        show(label, measure(cases, find, every))


def with_expansion(cases: Sequence[Case], model: ChatModel, every: int) -> None:
    """Each question is expanded once, and searched with under several weights and both methods."""
    questions = [question for case in cases for question in case.history.questions[::every]]
    written = {question: expand(model, Settings(), question.text, None) for question in questions}

    def scene(case: Case, question: Question) -> tuple[str, None, Sequence[str]]:
        return question.text, None, written[question].sentences

    rows: dict[str, dict[str, object]] = {
        **{f"Expansion weight {weight}": {"expansion_weight": weight} for weight in (0, 0.3, 1, 3)},
        "Softmax, T = 0.3": {"temperature": 0.3},
        "Blend, T = 0.3": {"selection": "blend", "temperature": 0.3},
        "Blend, as `rubber-duck`": {"preset": "rubber-duck", "temperature": 1},
    }
    for label, changes in rows.items():
        show(label, measure(cases, in_turn(scene, **changes), every))
    outcomes = Counter(
        "unusable" if not one.sentences else "mended" if one.fallbacks else "clean"
        for one in written.values()
    )
    print(f"\nExpansions by {model.name}: {dict(outcomes)}")
