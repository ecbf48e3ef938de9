"""Entries follow their sources and the user's decisions, wherever the store goes."""

from dataclasses import replace

import pytest

from recallscope import Memory
from recallscope.api.base import runtime_of, snapshot_of
from recallscope.errors import InputError, NotFoundError
from recallscope.store.entries import NOTHING, encode
from tests.support.embedders import HashEmbedder
from tests.support.old_stores import write_as_format
from tests.support.residue import places_holding
from tests.support.stores import add_pairs, chores


def texts(memory):
    return [entry.text for entry in memory.profile()]


def test_the_assistants_claims_and_a_running_role_play_give_none(memory, model):
    model.script = lambda request: "You are 40. I live in Hobart."
    for text in (
        "Let's act out a scene in a hospital, with you as the patient.",
        "I am a surgeon.",
        "Okay, the scene is over, I'm speaking as myself again.",
        "I am a baker.",
    ):
        memory.chat(text)
    assert texts(memory) == ["I am a baker."]


@pytest.mark.parametrize(
    "text",
    [
        "This is *really important*.",
        "Let's play it by ear.",
        "My kid likes to pretend she is a cat.",
    ],
)
def test_what_only_sounds_like_a_role_play_is_none(memory, text):
    add_pairs(memory, [(text, ""), ("I am a baker.", "")])
    assert texts(memory) == ["I am a baker."]


def test_an_entry_outlives_the_forgetting_of_an_earlier_wording(quick):
    add_pairs(quick, [("I'm vegetarian.", "")])
    quick.update_entry(quick.profile()[0].id, text="Vegetarian like Zorba")
    entry = quick.update_entry(quick.profile()[0].id, text="Strict vegetarian", state="pinned")
    quick.forget("Zorba")
    assert quick.profile() == [entry] and places_holding(quick.path, "zorba") == []


def test_a_rejected_entry_does_not_come_back(quick):
    pair = quick.chat("I hate olives. What pizza is good?").trace
    quick.update_entry(quick.profile()[0].id, state="rejected")
    quick.edit(pair.id, input="I hate olives. What pasta is good?")
    quick.regenerate()
    quick.chat("i do hate olives")
    assert texts(quick) == [] and quick.chat("What should I cook?").trace.prompt.profile == ()
    quick.update_entry(quick.profile(rejected=True)[-1].id, state="found")
    assert [entry.state for entry in quick.profile()] == ["superseded", "found"]


def test_editing_the_source_reaches_its_entries(quick):
    (pair,) = add_pairs(quick, [("I live in Leeds. I hate olives.", "")])
    kept = quick.update_entry(quick.profile()[1].id, text="No olives, ever")
    quick.edit(pair.id, input="I live in York. I hate olives.")
    assert set(texts(quick)) == {"I live in York.", "No olives, ever"} and kept in quick.profile()
    assert all(entry.quote in quick.get(entry.source).input for entry in quick.profile())
    quick.forget("Leeds")
    assert places_holding(quick.path, "leeds") == [] and len(texts(quick)) == 2


@pytest.mark.parametrize("by", ["text", "pair", "entry", "wording"])
def test_forgetting_reaches_the_entry_and_the_prompts_that_held_it(quick, by):
    (pair,) = add_pairs(quick, [("I have epilepsy. Is it raining?", "")], left=True)
    entry = quick.update_entry(quick.profile()[0].id, state="pinned", text="Has seizures")
    quick.add_fact("I am left-handed.")
    trace = quick.chat("hi").trace
    quick.forget(
        **{
            "text": {"text": "epilepsy"},
            "wording": {"text": "seizures"},
            "pair": {"ids": pair.id},
            "entry": {"ids": entry.id},
        }[by]
    )
    assert texts(quick) == ["I am left-handed."] and places_holding(quick.path, "seizures") == []
    assert "I am left-handed." in quick.trace(trace.id).prompt.messages[0].content
    assert bool(places_holding(quick.path, "epilepsy")) == (by == "wording")
    assert len(snapshot_of(quick).profile.vectors) == 1 + (by == "wording") and quick.check().ok


@pytest.fixture
def outlived(quick):
    """An entry whose pair has expired, a reworded one, a rejected one and a settled conflict."""
    stated = [
        "I hate olives.",
        "I love jazz.",
        "I am a fraud.",
        "I love a wet day.",
        "I hate a cold wet day.",
    ]
    pairs = add_pairs(quick, [*((text, "") for text in stated), *chores(10)], left=True)
    _, jazz, fraud, wet, cold = quick.profile()
    quick.update_entry(jazz.id, state="pinned", text="Loves bebop, “mostly”")
    quick.update_entry(fraud.id, state="rejected")
    quick.settle_conflict(wet.id, cold.id)
    quick.configure(keep_recent=0, trash_size=0)
    quick.summarise()
    quick.prune(pairs[0].id)
    quick.compact()
    assert quick.get(pairs[0].id).text == ""
    return quick


def test_pruning_does_not_lose_an_entry_and_a_forget_still_finds_it(outlived):
    assert outlived.why_not("What should I cook?", fact="hate olives").verdict == "recalled"
    outlived.forget("olives")
    assert places_holding(outlived.path, "olives") == []


@pytest.mark.parametrize("name", ["all.jsonl", "all.csv", "all.parquet"])
def test_an_export_carries_the_entries_and_the_decisions(outlived, reopen, tmp_path, name):
    outlived.export(tmp_path / name)
    other = reopen("other")
    for _ in range(2):
        other.import_file(tmp_path / name)
    assert other.profile(rejected=True) == outlived.profile(rejected=True) and other.check().ok


def test_they_outlast_a_backup_and_another_embedder(outlived, reopen, tmp_path):
    outlived.backup(tmp_path / "b.parquet")
    Memory.restore(tmp_path / "b.parquet", tmp_path / "other")
    other = reopen("other")
    other.reembed(HashEmbedder("wider", 48))
    assert other.profile() == outlived.profile()
    assert other.chat("What should I cook?").trace.prompt.profile


def test_an_old_store_gains_its_profile_when_it_is_opened(quick, reopen):
    add_pairs(quick, [("I hate olives.", ""), *chores(2)])
    quick.add_fact("The boat is red.")
    before, store = quick.profile(), runtime_of(quick).store
    new_kinds = ("profile", "reading", "embedding")
    with store.frozen():
        store.replace(
            encode(r.position, NOTHING) if r.kind in new_kinds else r for r in store.rows()
        )
    write_as_format(quick, 1)
    assert [replace(e, id="") for e in reopen().profile()] == [replace(e, id="") for e in before]
    assert len(reopen().profile()) == 2


def test_a_bad_decision_is_refused(quick):
    quick.add_fact("The boat is red.")
    entry = quick.profile()[0]
    for changes in ({}, {"state": "lost"}, {"text": " "}, {"text": "x" * 2000}):
        with pytest.raises(InputError):
            quick.update_entry(entry.id, **changes)
    with pytest.raises(NotFoundError):
        quick.update_entry("nope", state="pinned")
    assert quick.profile() == [entry]
