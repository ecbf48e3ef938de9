"""The sample shows what its README promises, under today's scorer and audit."""

from recallscope.api.base import snapshot_of
from recallscope.tree.windows import TIERS, windows
from recallscope_workbench.sample.script import read_script

TURNS = [turn for conversation in read_script() for turn in conversation.turns]
MISSED = 199


def test_each_scripted_summary_stands_over_the_window_that_it_was_written_for(sample):
    written = [(sample.get(each.sources[-1]).input, each.text) for each in sample.summaries()]
    assert written == [(turn.input, turn.summary) for turn in TURNS if turn.summary]
    above = [(sample.get(each.sources[-1]).text, each.text) for each in sample.megasummaries()]
    assert above == [(turn.summary, turn.megasummary) for turn in TURNS if turn.megasummary]
    assert len(above) == 2
    assert [windows(snapshot_of(sample), kind)[-1].closed for kind in TIERS] == [False, False]
    assert sample.summarise() == 0


def test_all_of_it_is_labelled_as_scripted(sample):
    assert {(pair.origin, pair.model) for pair in sample.pairs()} == {("sample", "scripted")}
    assert {each.method for each in sample.summaries() + sample.megasummaries()} == {"scripted"}
    assert {turn.model for turn in sample.turns()} == {"scripted"}


def test_its_traces_are_real_and_replay_exactly(sample):
    for turn in sample.turns()[30::40]:
        trace = sample.trace(turn.id)
        assert [query.kind for query in trace.search.queries].count("expansion") == 3
        assert not trace.fallbacks
        assert sample.replay(turn.id).exact


def test_the_missed_recall_is_explained_and_a_setting_mends_it(sample):
    turn = sample.turns()[MISSED].id
    why = sample.why_not(turn=turn, fact="allergic to walnuts")
    assert (why.verdict, why.remedy.changes) == ("not_on_route", {"route": "pairs"})
    assert "Tomas" in why.memory.input
    trimmed = sample.why_not(turn=turn, fact="Tomas is allergic to walnuts").mend.text
    assert trimmed.startswith("her husband Tomas") and trimmed.endswith("allergic to walnuts")
    assert why.memory.id in sample.replay(turn, route="pairs").entered


def test_a_memory_far_down_is_mended_and_no_drastic_setting_is_advised(sample):
    why = sample.why_not(turn=sample.turns()[MISSED].id, fact="Grandad is turning 90")
    assert why.place.rank > 20 and why.remedy is None
    assert why.mend.action == "pin" and sample.mend(why).worked


def test_one_check_fails_until_the_route_is_mended(sample):
    before = sample.evaluate()
    chances = zip(before.checks, before.current.chances, strict=True)
    assert ["walnuts" in check.question for check, chance in chances if chance < 0.5] == [True]
    assert min(sample.evaluate(route="pairs").current.chances) > 0.5


def test_a_corrected_fact_is_recalled(sample):
    found = sample.recall("Which night are choir rehearsals?", temperature=0)
    assert any("moved to Thursdays" in pair.input for pair in found.pairs)


def test_the_phrase_creeps_from_summaries_into_replies_and_can_be_repaired(sample):
    def logs():
        findings = sample.drift().findings
        return {each.level: each for each in findings if "log" in (each.phrase or "")}

    assert not any("ship" in turn.input.lower() for turn in TURNS)
    found = logs()
    assert found["summary"].onset < found["reply"].onset
    assert any(each.repeated for each in sample.drift_lineage(found["summary"]).exposures)
    items = found["summary"].items
    sample.repair(sample.repair_plan(items, extractive=True, avoid="Ship's log"))
    assert "summary" not in logs()


def test_small_talk_is_pruned_first(sample):
    assert sorted(pair.input for pair in sample.trash()) == ["got it", "ok", "thanks"]
    first = sample.prune_plan(5).candidates
    assert all(len(each.pair.input) < 40 for each in first)
    assert any(each.duplicates for each in first)


def test_the_user_can_go_on_chatting_in_it(sample):
    assert sample.settings.model != "scripted"
    turn = sample.chat("What is my bike's frame number?")
    assert "DW4471902" in turn.trace.prompt.messages[-1].content
    assert sample.get(turn.trace.id).origin == "chat"
    assert not sample.check().problems


def test_the_profile_has_a_rule_and_a_changed_fact_to_settle(sample):
    entries = sample.profile()
    assert [entry.text for entry in entries if entry.kind == "rule"] == [
        "Always give me temperatures in Celsius."
    ]
    breads = [entry for entry in entries if "favourite bread" in entry.text]
    assert [entry.conflicts for entry in breads] == [(entry.id,) for entry in breads[::-1]] != []
