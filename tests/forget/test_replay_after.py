"""Forgetting a pair leaves the replay of the turns that did not quote it exact."""

import random

import pytest

from tests.support.everyday import said
from tests.support.long_chats import errands, long_pairs

QUESTIONS = (
    "What did I do about the rear brake?",
    "And how did it come out?",
    "Summarise what I have done about the boiler so far",
    "Which rooms need a new fence or gutter?",
)


@pytest.mark.parametrize("changes", [{}, {"selection": "blend"}, {"scorer": "classic"}])
def test_replay_stays_exact(everyday, changes):
    said(everyday, 3, *long_pairs(errands(12)))
    traces = [everyday.chat(text, seed=1, **changes).trace for text in QUESTIONS]
    quoted = {i for trace in traces for i in (trace.id, *trace.quoted)}
    for level in (everyday.megasummaries(), everyday.summaries()):
        quoted |= {i for summary in level if summary.id in quoted for i in summary.sources}
    pooled = {candidate.id for trace in traces for candidate in trace.search.candidates} - quoted
    others = {pair.id for pair in everyday.pairs()} - pooled - quoted
    order = {pair.id: at for at, pair in enumerate(everyday.pairs())}
    pick = random.Random(0).sample
    ids = [i for some in (pooled, others) for i in pick(sorted(some, key=order.get), 3)]
    assert everyday.forget(ids=ids).traces == ()
    assert [everyday.replay(trace.id).notes for trace in traces] == [()] * len(traces)
    assert not {*everyday.replay(traces[0].id, n=30).after.search.drawn} & {*ids}
