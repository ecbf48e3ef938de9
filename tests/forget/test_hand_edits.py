"""What the user wrote into a summary is never replaced unasked."""

import pytest

from recallscope.errors import InputError
from tests.support.residue import places_holding
from tests.support.stores import add_pairs, chores

MINE = "Nine beds were watered. There is a biopsy coming. A good week."


@pytest.fixture
def edited(quick):
    pairs = add_pairs(quick, [("My biopsy is at Harefield.", "Noted."), *chores(9)])
    quick.summarise()
    quick.edit(quick.summaries()[0].id, text=MINE)
    return pairs[0]


def texts(memory):
    memory.summarise()
    assert memory.check().problems == ()
    return [summary.text for summary in memory.summaries()]


def test_it_outlasts_an_edit_of_its_pair_unless_given_up(quick, edited):
    quick.edit(edited.id, reply="Good luck.")
    assert texts(quick) == [MINE]
    quick.edit(edited.id, reply="All the best.", rebuild_edited=True)
    assert "All the best" in texts(quick)[0]


def test_a_forget_takes_only_the_sentences_that_tell_of_the_pair(quick, edited):
    plan = quick.forget(ids=edited.id)
    assert (
        texts(quick)
        == [plan.edited[0].text]
        == ["Nine beds were watered. [forgotten] A good week."]
    )
    assert places_holding(quick.path, "biopsy") == places_holding(quick.path, "harefield") == []
    assert quick.recall("beds").summary == plan.edited[0]


def test_it_can_be_kept_whole_while_the_models_earlier_text_goes(quick, edited):
    quick.forget(ids=edited.id, keep=quick.summaries()[0].id)
    assert texts(quick) == [MINE] and places_holding(quick.path, "harefield") == []


def test_it_goes_with_the_last_of_its_pairs(quick, edited):
    assert [s.text for s in quick.forget(conversation="garden").summaries] == [MINE]
    assert texts(quick) == [] and places_holding(quick.path, "good week") == []


def test_revert_takes_back_repairs_only(quick, edited):
    summary = quick.summaries()[0]
    with pytest.raises(InputError, match="edited by hand"):
        quick.revert_repair(summary.id)
    quick.repair(quick.repair_plan(summary.id, extractive=True))
    assert texts(quick) != [MINE]
    quick.revert_repair(summary.id)
    assert texts(quick) == [MINE]
