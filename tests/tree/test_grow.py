from threading import Event

import pytest

from recallscope.api.base import runtime_of
from recallscope.errors import CancelledError, ModelUnavailableError
from recallscope.models.chat import Completion
from recallscope.models.scripted import ScriptedModel
from tests.support.stores import add_pairs, chores, stock_answer, wait_until


def away(request):
    raise ModelUnavailableError("Nothing answers.")


@pytest.mark.parametrize(
    ("answer", "reason"),
    [("  ", "empty"), (Completion(text="The shed is", finish="length"), "cut off")],
)
def test_an_unusable_summary_is_not_saved_and_is_retried_a_bounded_number_of_times(
    quick, model, answer, reason
):
    model.script = lambda request: answer
    quick.configure(keep_recent=0)
    add_pairs(quick, chores(10))
    for _ in range(6):
        quick.summarise()
    (failure,) = quick.pending().failures
    assert (len(model.requests), failure.attempts, quick.summaries()) == (3, 3, [])
    assert reason in failure.reason
    assert quick.prune_plan().candidates == ()

    model.script = stock_answer
    assert quick.summarise(retry=True) == 1
    assert quick.pending().failures == ()
    assert len(quick.prune_plan().candidates) == 10


def test_a_failed_window_holds_up_no_other_and_keeps_its_sources(quick, model):
    model.script = lambda r: "" if "bed 1 " in r.messages[-1].content else stock_answer(r)
    pairs = add_pairs(quick, chores(18))
    quick.summarise()
    model.script = stock_answer
    quick.summarise()
    ids = tuple(pair.id for pair in pairs)
    assert [summary.sources for summary in quick.summaries()] == [ids[8:], ids[:10]]


def test_a_model_that_is_away_costs_no_attempt(quick, model):
    model.script = away
    add_pairs(quick, chores(18))
    with pytest.raises(ModelUnavailableError):
        quick.summarise()
    assert (quick.pending().summaries, quick.pending().failures) == (2, ())


def test_imported_pairs_get_extractive_summaries_which_the_model_can_rewrite(quick, model):
    add_pairs(quick, chores(82), origin="import")
    quick.summarise()
    before = [*quick.summaries(), *quick.megasummaries()]
    assert ({s.method for s in before}, model.requests) == ({"extractive"}, [])
    assert quick.rewrite_summaries() == 11
    after = [*quick.summaries(), *quick.megasummaries()]
    assert [(s.id, s.method) for s in after] == [(s.id, "scripted") for s in before]


def test_the_background_resumes_what_an_earlier_process_left(quick, reopen):
    add_pairs(quick, chores(18))
    quick.close()
    again = reopen(background=True)
    wait_until(lambda: len(again.summaries()) == 2)


def test_a_background_failure_shows(reopen):
    memory = reopen(background=True, model=ScriptedModel(away))
    add_pairs(memory, chores(10))
    wait_until(lambda: memory.pending().problems == ("Nothing answers.",))


def test_a_background_summary_gives_way_to_a_turn_in_another_memory(quick, reopen):
    started, dropped = Event(), Event()

    def slow(request):
        if not dropped.is_set():
            started.set()
            wait_until(request.cancelled)
            dropped.set()
            raise CancelledError("Dropped.")
        return "Beds were watered."

    add_pairs(quick, chores(10))
    reopen(background=True, model=ScriptedModel(slow))
    assert started.wait(60)
    with runtime_of(quick).gate.turn():
        assert dropped.wait(60)
        assert quick.summaries() == []
    wait_until(lambda: [summary.text for summary in quick.summaries()] == ["Beds were watered."])


def test_a_summary_of_text_that_was_edited_meanwhile_is_thrown_away(quick, model):
    pairs = add_pairs(quick, chores(10))
    model.script = lambda request: quick.edit(pairs[0].id, input="Changed.") and "Stale."
    assert quick.summarise() == 0
    model.script = stock_answer
    quick.summarise()
    assert "Changed." in quick.summaries()[0].text
