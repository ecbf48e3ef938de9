from dataclasses import replace

import numpy as np
import pytest

from recallscope.api.base import runtime_of, snapshot_of
from recallscope.curation.loss import use
from recallscope.errors import InputError
from tests.support.long_chats import long_pairs
from tests.support.residue import places_holding
from tests.support.stores import add_pairs, chores


def filled(memory, exchanges, **options):
    memory.configure(keep_recent=2)
    pairs = add_pairs(memory, exchanges, **options)
    memory.summarise(extractive=True)
    return pairs


def candidates(plan):
    return [candidate.pair for candidate in plan.candidates]


def test_pinned_recent_and_unsummarised_pairs_are_never_pruned(quick):
    pairs = filled(quick, chores(14))
    quick.pin(pairs[0].id)
    plan = quick.prune_plan(100)
    assert set(candidates(plan)) == set(pairs[1:10])
    assert plan.protected == {"pinned": 1, "recent": 2, "unsummarised": 2}
    for pair, why in (
        (pairs[0], "pinned"),
        (pairs[10], "no up-to-date summary"),
        (pairs[13], "recent"),
    ):
        with pytest.raises(InputError, match=why):
            quick.prune([pairs[1].id, pair.id])
    assert quick.pairs() == pairs


def test_the_plain_policy_takes_the_least_retrieved_then_the_oldest(quick):
    pairs = filled(quick, [("The gate code is 4172.", "Noted."), *chores(9)], left=True)
    quick.configure(n=1, temperature=0, expansion_weight=0, keep_recent=0)
    quick.chat("What is the gate code?")
    plan = quick.prune_plan(10, policy="least_retrieved")
    assert candidates(plan) == [*pairs[1:], pairs[0]]
    assert [(c.retrievals, c.chances) for c in plan.candidates[-2:]] == [(0, 1), (1, 1)]


def test_the_loss_aware_policy_takes_small_talk_and_one_of_two_copies(quick):
    copy = ("My sister Ingrid moved to Bergen in 2019 with both her children.", "Noted.")
    pairs = filled(quick, [copy, *chores(4), ("ok", "Good."), copy, *chores(5, 5)])
    plan = quick.prune_plan(4)
    assert set(candidates(plan)[:2]) == {pairs[0], pairs[5]}
    assert pairs[6] not in candidates(plan)
    assert {c.duplicates for c in plan.candidates[:2]} == {(), (pairs[6].id,)}


def test_a_candidate_names_what_its_summary_lacks(quick, model):
    model.script = lambda request: "The user met Ada."
    quick.configure(keep_recent=0)
    add_pairs(quick, [("I met Ada in Leeds on Friday, in room 12.", "")], left=True)
    quick.summarise()
    (candidate,) = quick.prune_plan().candidates
    assert candidate.missing == ("Leeds", "Friday", "12")
    assert (candidate.summary.text, candidate.age_days) == ("The user met Ada.", 30)


def test_a_count_of_zero_weighs_less_with_fewer_chances():
    never_tried, often_tried, _ = use(np.array([0, 0, 50]), np.array([0, 500, 500]))
    assert never_tried == 0 and often_tried < -1


def test_the_trash_restores_exactly(quick, reopen):
    pairs = filled(quick, chores(20))
    before = quick.recall("bed 3", temperature=0, seed=1).search.candidates
    summaries = quick.summaries()
    assert quick.prune() == 18
    assert (quick.pairs(), quick.summaries()) == (pairs[18:], summaries)
    assert reopen().restore_pruned() == 18
    assert (quick.pairs(), quick.trash()) == (pairs, [])
    assert quick.recall("bed 3", temperature=0, seed=1).search.candidates == before
    assert quick.prune_plan().candidates == ()  # just restored, so as good as new


def test_an_owners_limit_bounds_the_trash_and_what_falls_out_is_freed(quick):
    pairs = filled(quick, [("?", "xylophone"), *chores(11)])
    quick.edit(quick.summaries()[0].id, text="Beds.")
    quick.configure(trash_size=3)
    quick.prune(pairs[0].id)
    assert quick.prune_plan(3).expiring == 1
    quick.prune([pair.id for pair in pairs[1:4]])
    assert quick.trash() == pairs[1:4]
    with pytest.raises(InputError, match="expired"):
        quick.restore_pruned(pairs[0].id)
    assert any(place.endswith(" pair") for place in places_holding(quick.path, "xylophone"))
    quick.compact()
    assert not any(place.endswith(" pair") for place in places_holding(quick.path, "xylophone"))
    assert quick.get(pairs[0].id) == replace(pairs[0], input="", reply="")
    assert quick.check().ok


def test_chat_prunes_a_batch_above_the_limit(quick):
    filled(quick, chores(50))
    quick.configure(max_pairs=51)
    quick.chat("One.")
    assert len(quick.pairs()) == 51
    quick.chat("Two.")
    assert (len(quick.pairs()), len(quick.trash())) == (16, 36)


@pytest.mark.parametrize("origin", ["import", "chat"])  # an export keeps its pairs' origin
def test_an_import_sets_off_no_pruning_until_the_user_agrees(quick, origin):
    quick.configure(max_pairs=20, prune_batch=4)
    filled(quick, chores(30), origin=origin)
    quick.chat("Hello.")
    assert quick.trash() == []
    assert quick.prune() == 12
    quick.chat("One.")
    quick.chat("Two.")
    assert len(quick.trash()) == 16


def test_a_preview_writes_nothing(quick):
    filled(quick, chores(20))
    position = snapshot_of(quick).position
    assert quick.prune_plan().bytes > 0
    assert runtime_of(quick).store.snapshot().position == position


def test_of_long_pairs_those_go_first_in_which_the_user_told_least(quick):
    vague = ["Okay, and how would that work in practice?", "Could you expand on the second way?"]
    facts = [f"I pay {400 + n} euros to Ingrid for room {n} from May." for n in range(8)]
    pairs = filled(quick, long_pairs([*facts[:4], *vague[::-1], *facts[4:]]), left=True)
    assert candidates(quick.prune_plan(2)) == [pairs[5], pairs[4]]
