"""What a release offered and stored keeps working. These fixtures only ever grow."""

import json
import shutil
from pathlib import Path
from unittest.mock import Mock

import pytest

from recallscope import Memory, Settings
from recallscope.api.base import runtime_of
from recallscope.errors import StoreError
from recallscope.store.entries import KIND_OF, encode
from recallscope.store.locks import Locks

FIXTURES = Path(__file__).parent / "fixtures"


def contains(now, then):
    """Whether `now` has all that `then` had; later releases may add fields."""
    if isinstance(then, dict):
        return all(key in now and contains(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(contains, now, then))
    return now == then


@pytest.fixture
def format_1(tmp_path, model):
    folder = shutil.copytree(FIXTURES / "format-1", tmp_path / "store")
    with Memory.open(folder, model=model, background=False) as memory:
        yield memory


@pytest.fixture
def format_1_long(tmp_path, reopen):
    """24 long pairs under 23 summaries, one of them edited; 4 short ones; and 7 turns."""
    shutil.copytree(FIXTURES / "format-1-long", tmp_path / "quick")
    return reopen()


def test_every_row_of_a_format_1_store_is_read_whole(format_1):
    import lancedb

    stored = lancedb.connect(FIXTURES / "format-1").open_table("log_2").to_arrow().to_pylist()
    read = {at: encode(at, entry) for at, entry in runtime_of(format_1).store.entries()}
    for row in stored:
        now, then = read[row["position"]], json.loads(row["body"])
        if row["kind"] == "header":
            then["format"] = 3
        if row["kind"] == "settings":  # it was at its default, which has changed
            then["settings"]["expansion_weight"] = 0
        assert contains(json.loads(now.body), then), row["kind"]
        assert now.vectors.ravel().tolist() == row["vectors"]
    assert {row["kind"] for row in stored} >= set(KIND_OF.values()) - {
        "erasure",
        "embedding",
        "profile",
        "profile_mark",
        "trait",
    }


def test_old_turns_replay_exactly_after_new_vectors_and_a_new_tree(format_1_long):
    memory = format_1_long
    for change in (lambda: None, memory.summarise, memory.rebuild_tree):
        change()
        assert [memory.replay(turn.id).notes for turn in memory.turns()] == [()] * 7
    assert (memory.check().ok, memory.check().format, memory.pending().vectors) == (True, 3, 0)
    assert memory.replay(memory.turns()[0].id, recall_version=2).after.prompt.spending


def test_an_old_store_keeps_its_settings_and_gains_the_new_recall(format_1_long):
    chosen = {"summariser": "extractive", "temperature": 0.5, "persona": "You are terse.", "n": 3}
    assert Settings().differences(format_1_long.settings) == chosen
    prompt = format_1_long.chat("How do I mend the gutter?", conversation="new").trace.prompt
    assert prompt.mentioned and prompt.spending.spent <= Settings().recall_tokens
    assert format_1_long.chat("hi", conversation="newer").trace.prompt.sent == ()


def test_an_old_tree_is_rebuilt_around_what_the_user_edited(format_1_long):
    memory = format_1_long
    (edited,) = [one for one in memory.summaries() if one.method == "manual"]
    assert memory.rebuild_tree() >= 3
    house = [one for one in memory.summaries() if one.conversation == "house"]
    assert edited in house and [len(one.sources) for one in house if one != edited][:2] == [10, 10]
    assert {id for one in house for id in one.sources} == {
        p.id for p in memory.pairs(conversation="house")
    }
    assert (memory.rebuild_tree(), memory.check().ok) == (0, True)


def test_an_old_store_that_cannot_be_written_is_read_as_it_is(tmp_path, reopen, monkeypatch):
    folder = shutil.copytree(FIXTURES / "format-1-long", tmp_path / "quick")
    monkeypatch.setattr(Locks, "take", Mock(side_effect=StoreError("It is read-only.")))
    memory = reopen()
    assert (memory.check().format, memory.replay().exact) == (1, True)
    memory.backup(tmp_path / "old.parquet")
    monkeypatch.undo()
    Memory.restore(tmp_path / "old.parquet", tmp_path / "restored")
    assert reopen("restored").replay(memory.turns()[0].id).exact
    assert [path.name for path in folder.glob("log_*")] == ["log_1.lance"]


def test_a_format_1_store_recalls_replays_and_chats(format_1):
    health = format_1.check()
    assert (health.ok, health.pairs, health.summaries, health.megasummaries) == (True, 4, 3, 2)
    assert format_1.recall("a green boat", temperature=0).pairs[0].input == "The boat is green."
    assert format_1.replay().exact
    assert format_1.restore_pruned() == 1
    assert format_1.chat("What colour is the boat?").trace.prompt.recalled
