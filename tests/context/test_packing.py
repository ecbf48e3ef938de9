"""Recall's budget, on long pairs."""

from collections import Counter

import pytest

from recallscope.api.base import runtime_of, snapshot_of
from recallscope.audit.chances import chances, mentions_of, pool_of, redraw
from recallscope.audit.replayer import typed_replayer
from recallscope.context.pack import ANSWER_FIRST
from recallscope.context.packers.whole import describe
from recallscope.models.tokens import message_tokens
from tests.support.long_chats import errands, long_pairs, markdown_reply
from tests.support.stores import START, add_pairs

ASKED = "What do I have to do about the fence, the boiler and the gutter?"


@pytest.fixture
def house(quick):
    """The errands would also be plans in the profile, and these tests are about the notes."""
    quick.configure(profile=False)
    add_pairs(quick, long_pairs(errands(63)), left=True)
    return quick


def test_a_reply_is_quoted_only_where_it_holds_the_answer(memory):
    add_pairs(house := memory, long_pairs(errands(63)), left=True)
    reply = markdown_reply(holding="Bleed the boiler at its brass valve.")
    (pair,) = add_pairs(house, [("My boiler knocks.", reply)], conversation="heat", left=True)
    prompt = house.chat("Where do I bleed my boiler?", temperature=0).trace.prompt
    text = prompt.messages[-1].content
    assert pair.id in prompt.recalled and "Bleed the boiler at its brass valve." in text
    assert all(f"User: {house.get(id).input}" in text for id in prompt.sent)
    assert text.count("Assistant: ") == 1 and set(prompt.shortened) == set(prompt.sent)


def test_mentions_are_counted_apart_from_retrievals(house):
    prompt = house.chat(ASKED).trace.prompt
    assert house.retrievals() == dict.fromkeys(prompt.recalled, 1)
    assert house.mentions() == dict.fromkeys(prompt.mentioned, 1) != {}
    trace = house.chat(ASKED, brief_mentions=False).trace
    updates = {id for one in trace.search.candidates if one.rating for id in one.rating.updates}
    assert trace.search.following == () and set(trace.prompt.mentioned) <= updates


def test_neither_the_budget_nor_the_context_is_ever_overspent(house):
    house.summarise(extractive=True)
    for at, (budget, context) in enumerate([(100, 8192), (350, 8192), (2000, 8192), (9000, 1500)]):
        for text in (ASKED, "Summarise everything we did in March"):
            changes = {"recall_tokens": budget, "context_tokens": context, "reply_tokens": 256}
            trace = house.chat(text, conversation=f"{at}{text}", **changes).trace
            assert 0 < trace.prompt.spending.spent <= budget
            assert message_tokens(trace.prompt.messages) <= context - 256
            assert house.replay().exact


@pytest.mark.parametrize("selection", ["softmax", "blend"])
def test_the_odds_of_being_sent_are_how_often_a_pair_is(house, selection):
    settings = house.settings.changed(temperature=1, recall_tokens=1200, selection=selection)
    replayer = typed_replayer(
        snapshot_of(house), runtime_of(house).embedder, settings, ASKED, now=START
    )
    outcomes = [replayer.run(settings, seed) for seed in range(60)]
    pool, mentions = (
        pool_of(outcomes[0].search, settings),
        mentions_of(outcomes[0].search, outcomes[0].prompt),
    )
    for seed, outcome in enumerate(outcomes):
        redrawn = {pool.ids[place] for place in redraw(pool, settings, seed, mentions).sent}
        assert redrawn == set(outcome.prompt.sent).intersection(pool.ids)
        assert outcome.prompt.mentioned
    sent = Counter(id for outcome in outcomes for id in outcome.prompt.sent)
    odds = chances(pool, settings, mentions)
    assert odds.sent == pytest.approx([sent[id] / 60 for id in pool.ids], abs=0.2)


def test_the_first_n_draws_are_the_same_with_and_without_mentions(house):
    draws = [house.recall(ASKED, seed=3, temperature=2, brief_mentions=on) for on in (True, False)]
    assert draws[0].search.drawn == draws[1].search.drawn and draws[0].search.following


def test_classic_sends_whole_pairs_for_any_input(house):
    trace = house.chat("hi", preset="classic", context_tokens=20_000).trace
    assert (len(trace.prompt.recalled), trace.prompt.mentioned) == (4, ())
    assert all(
        describe(house.get(id)) in trace.prompt.messages[0].content for id in trace.search.drawn
    )


def test_a_mention_can_be_taken_out_to_see_whether_it_mattered(house, model):
    trace = house.chat(ASKED).trace
    pair = house.get(trace.prompt.mentioned[0])
    model.script = lambda request: (
        pair.input if pair.input in request.messages[-1].content else "No."
    )
    assert house.influence(pair.id).mattered
    with_it, without = (model.requests[at].messages[-1].content for at in (-5, -1))
    assert with_it.replace(f"\nUser: {pair.input}", "") == without


def test_forgetting_a_pair_that_was_only_mentioned_reaches_the_trace_and_its_vectors(house):
    trace = house.chat(ASKED).trace
    gone = trace.prompt.mentioned[0]
    assert house.forget(ids=gone).traces == (trace.id,)
    level, row = snapshot_of(house).locate(gone)
    assert (len(level.chunks(row)), house.check().ok) == (0, True)


def test_only_a_question_of_fact_is_told_to_answer_first(house):
    def is_told(text, **changes):
        prompt = house.chat(text, conversation=text, **changes).trace.prompt
        assert prompt.sent
        return ANSWER_FIRST in prompt.messages[-1].content

    assert is_told("In which room did I have to clean the fence?")
    assert not is_told("Can you suggest a way to mend my gutter?")
    assert not is_told("In which room is my boiler?", preset="classic")


@pytest.mark.parametrize("changes", [{"recall_tokens": 100}, {"packer": "whole", "n": 30}])
def test_a_drawn_pair_that_is_cut_or_irrelevant_has_no_chance_of_being_sent(house, changes):
    trace = house.chat(ASKED, conversation="odds", temperature=0, **changes).trace
    search, prompt = trace.search, trace.prompt
    odds = chances(pool_of(search, trace.settings), trace.settings, mentions_of(search, prompt))
    unsent = set(search.drawn) - set(prompt.sent)
    assert unsent and not any(p for id, p in zip(odds.ids, odds.sent, strict=True) if id in unsent)
