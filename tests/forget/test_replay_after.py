"""Forgetting a pair moves the scores of past turns, and a replay says so if that shows."""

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
def test_a_replay_is_exact_or_names_the_erasure(everyday, changes):
    said(everyday, 3, *long_pairs(errands(12)))
    traces = [everyday.chat(text, temperature=0, **changes).trace for text in QUESTIONS]
    quoted = {i for trace in traces for i in (trace.id, *trace.quoted)}
    for level in (everyday.megasummaries(), everyday.summaries()):
        quoted |= {i for summary in level if summary.id in quoted for i in summary.sources}
    pooled = {candidate.id for trace in traces for candidate in trace.search.candidates} - quoted
    others = {pair.id for pair in everyday.pairs()} - pooled - quoted
    order = {pair.id: at for at, pair in enumerate(everyday.pairs())}
    pick = random.Random(0).sample
    ids = [i for some in (pooled, others) for i in pick(sorted(some, key=order.get), 3)]
    everyday.forget(ids=ids)
    assert not any(everyday.trace(trace.id).redacted for trace in traces)
    replays = [everyday.replay(trace.id) for trace in traces]
    assert [one.exact for one in replays] == [not one.diff for one in replays]
    assert any(one.exact for one in replays)
    assert all("has been erased since" in one.notes[0] for one in replays if one.diff)
    assert not {*everyday.replay(traces[0].id, n=30).after.search.drawn} & {*ids}
