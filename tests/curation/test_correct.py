import pytest

from recallscope.api.base import runtime_of, snapshot_of
from recallscope.errors import InputError, ModelUnavailableError
from recallscope.records.memory import State
from recallscope.store.entries import Move
from tests.support.stores import add_pairs, chores


def test_only_the_edited_text_is_recalled_and_the_summaries_above_are_rebuilt(memory, model):
    model.script = lambda request: " ".join(request.messages[-1].content.split())
    pairs = add_pairs(memory, [*chores(8), ("The boat is red", "Noted."), *chores(73, 9)])
    memory.configure(window_tokens=100_000, context_tokens=100_000, summary_tokens=8000)
    memory.summarise()
    memory.edit(pairs[8].id, input="The boat is green")
    assert (len(memory.summaries()), memory.megasummaries()) == (8, [])
    found = memory.recall("What colour is the boat?", temperature=0)
    assert found.pairs[0].input == "The boat is green"

    assert memory.summarise() == 3
    texts = [item.text for item in (*memory.pairs(), *memory.summaries(), *memory.megasummaries())]
    assert sum("boat is green" in text for text in texts) == 4
    assert not any("boat is red" in text for text in texts)
    assert memory.pairs()[8].id == pairs[8].id


def test_a_rebuild_without_a_model_is_extractive_and_says_why(quick, model):
    pairs = add_pairs(quick, chores(10))
    quick.summarise()

    def away(request):
        raise ModelUnavailableError("Nothing answers.")

    model.script = away
    quick.edit(pairs[0].id, reply="Flooded.")
    quick.summarise()
    assert [(s.method, s.fallback) for s in quick.summaries()] == [
        ("extractive", "Nothing answers.")
    ]


def test_a_quarantine_outlasts_a_rebuild(quick):
    pairs = add_pairs(quick, chores(10))
    quick.summarise()
    (summary,) = quick.summaries()
    runtime_of(quick).store.commit(Move((summary.id,), State.QUARANTINED))
    quick.edit(pairs[0].id, input="Changed.")
    quick.summarise()
    assert snapshot_of(quick).state(summary.id) == State.QUARANTINED
    assert "Changed." in quick.get(summary.id).text


def test_an_edited_summary_is_labelled_and_not_overwritten_by_a_pending_rebuild(quick):
    pairs = add_pairs(quick, chores(10))
    quick.summarise()
    (summary,) = quick.summaries()
    quick.edit(pairs[0].id, input="Changed.")
    quick.edit(summary.id, text="Ten beds.")
    quick.summarise()
    assert [(s.text, s.method) for s in quick.summaries()] == [("Ten beds.", "manual")]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({}, "input or its reply"),
        ({"text": "x"}, "input or its reply"),
        ({"input": "", "reply": " "}, "empty"),
    ],
)
def test_a_bad_edit_is_refused(quick, changes, cause):
    pairs = add_pairs(quick, chores(1))
    with pytest.raises(InputError, match=cause):
        quick.edit(pairs[0].id, **changes)
    assert quick.pairs() == pairs


def test_a_fact_is_recalled_and_pinned(memory):
    add_pairs(memory, chores(5))
    fact = memory.add_fact("I am allergic to walnuts.")
    assert memory.recall("Which nuts must I avoid?", temperature=0).pairs[0] == fact
    assert snapshot_of(memory).pinned == {fact.id}


def test_a_hand_written_summary_leaves_recall_only_if_it_has_the_corrected_words(quick):
    boat, cat = add_pairs(quick, [("The boat is red.", ""), ("The cat is shy.", "")], left=True)
    quick.summarise(extractive=True)
    summary = quick.edit(quick.summaries()[0].id, text="A red boat, and a cat.")
    quick.edit(cat.id, input="The cat is bold.")
    assert quick.summaries() == [summary]
    quick.edit(boat.id, input="The boat is green.")
    quick.summarise(extractive=True)
    assert (quick.summaries(), quick.get(summary.id)) == ([], summary)
    assert quick.quarantine(summary.id, quarantined=False) == 1 and quick.check().ok
