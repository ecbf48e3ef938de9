import pytest

from recallscope import Memory
from recallscope.api.base import snapshot_of
from recallscope.curation.repair import revertible
from recallscope.errors import CancelledError, InputError, NotFoundError
from recallscope.models.chat import Completion
from tests.support.drift import LOG


def tree(memory):
    return [*memory.summaries(), *memory.megasummaries()]


def in_summaries(memory):
    return [finding for finding in memory.drift().findings if finding.level != "reply"]


def test_a_neutral_rebuild_removes_the_habit_and_a_revert_brings_it_back(keeper, finding, model):
    before, position = tree(keeper), snapshot_of(keeper).position
    plan = keeper.repair_plan(finding.items)
    assert [rewrite.before for rewrite in plan.rewrites] == before
    assert snapshot_of(keeper).position == position
    assert not any("lighthouse" in request.messages[0].content for request in model.requests)
    assert LOG not in model.requests[-1].messages[-1].content  # the megasummary read the new texts

    assert keeper.repair(plan) == len(before)
    assert not any(LOG in summary.text for summary in tree(keeper))
    assert in_summaries(keeper) == []
    assert keeper.check().problems == ()

    assert keeper.revert_repair(finding.items) == len(before)
    assert tree(keeper) == before
    assert revertible(snapshot_of(keeper)) == []


def test_without_a_model_the_repair_is_extractive_says_why_and_avoids_the_phrase(
    keeper, finding, dead_url
):
    with Memory.open(keeper.path, ollama=dead_url, background=False) as offline:
        offline.repair(offline.repair_plan(finding.items, avoid=LOG))
        assert {(s.method, dead_url in s.fallback) for s in tree(offline)} == {("extractive", True)}
        assert not any(LOG in summary.text for summary in tree(offline))


def test_a_cut_off_rewrite_is_not_offered(keeper, finding, model):
    model.script = lambda request: Completion(text="The shed is", finish="length")
    after = keeper.repair_plan(finding.items[0]).rewrites[0].after
    assert (after.method, "cut off" in after.fallback) == ("extractive", True)


def test_quarantine_keeps_summaries_out_of_recall_until_they_are_released(keeper, finding):
    assert keeper.quarantine(finding.items) == 5
    assert keeper.quarantine(finding.items) == 0
    assert keeper.recall("bread").summary is None
    assert not any(found.level == "summary" for found in keeper.drift().findings)
    assert keeper.quarantine(finding.items, quarantined=False) == 5
    assert keeper.recall("bread").summary.id in finding.items


@pytest.mark.parametrize("change", ["edit", "forget", "repeat"])
def test_a_stale_preview_is_refused(keeper, finding, change):
    plan = keeper.repair_plan(finding.items[0])
    source = plan.rewrites[0].before.sources[0]
    if change == "edit":
        keeper.edit(source, input="The boat is green")
    elif change == "forget":
        keeper.forget(ids=source)
    else:
        keeper.repair(plan)
    with pytest.raises(InputError, match="preview it again"):
        keeper.repair(plan)


def test_a_revert_never_brings_back_what_an_edit_corrected(keeper, finding):
    keeper.edit(keeper.summaries()[0].sources[0], input="The boat is green")
    keeper.summarise()
    assert revertible(snapshot_of(keeper)) == []
    with pytest.raises(InputError, match="no earlier text"):
        keeper.revert_repair(finding.items[0])


def test_reverting_one_of_many_rebuilds_the_megasummary(keeper, finding):
    keeper.repair(keeper.repair_plan(finding.items))
    assert keeper.revert_repair(finding.items[0]) == 1
    assert keeper.megasummaries() == []
    keeper.summarise()
    assert len(keeper.megasummaries()) == 1


def test_a_preview_can_be_stopped_in_mid_request(keeper, finding, model):
    def stop(progress):
        if model.requests:
            raise CancelledError("Stopped.")

    with pytest.raises(CancelledError):
        keeper.repair_plan(finding.items, progress=stop)
    assert len(model.requests) == 1


def test_only_known_summaries_are_repaired(keeper):
    with pytest.raises(InputError, match="Only summaries"):
        keeper.quarantine(keeper.pairs()[0].id)
    with pytest.raises(NotFoundError):
        keeper.repair_plan("nothing")
