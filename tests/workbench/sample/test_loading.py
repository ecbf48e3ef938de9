import tempfile

import pytest

from recallscope import Memory
from recallscope.api.base import runtime_of
from recallscope.errors import CancelledError, InputError
from recallscope.paths import default_store
from recallscope_workbench import sample as loader
from recallscope_workbench.sample import has_sample, lacks_traces, load_history, load_sample
from recallscope_workbench.sample.script import read_script
from tests.support.pages import finish_jobs, open_page
from tests.support.stores import add_pairs


@pytest.fixture(autouse=True)
def short_script(monkeypatch):
    first = read_script()[0]
    opening = first.scenes[0].model_copy(update={"turns": first.scenes[0].turns[:3]})
    monkeypatch.setattr(
        loader, "read_script", lambda: [first.model_copy(update={"scenes": (opening,)})]
    )


def test_it_asks_no_model_reports_progress_and_loads_once(memory, model):
    seen = []
    assert not has_sample(memory)
    assert load_sample(memory, seen.append) == 3
    assert [step.done for step in seen] == [0, 1, 2, 3, 0, 1, 2]
    assert load_sample(memory) == 0
    assert has_sample(memory) and len(memory.pairs()) == 3 and not model.requests


def test_an_interrupted_load_leaves_nothing_and_can_be_repeated(memory, tmp_path, monkeypatch):
    def stop(progress):
        if progress.done == 2:
            raise CancelledError("Stopped.")

    scratch = tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    with pytest.raises(CancelledError):
        load_sample(memory, stop)
    assert not memory.pairs() and not list(scratch.iterdir())
    assert load_sample(memory) == 3


def test_a_pair_that_arrives_during_the_load_is_kept_and_the_sample_refused(memory):
    def interfere(progress):
        if progress.done == 1:
            add_pairs(memory, [("Mine", "Yours")])

    with pytest.raises(InputError, match="already holds memories"):
        load_sample(memory, interfere)
    assert [pair.input for pair in memory.pairs()] == ["Mine"]


def test_traces_fill_in_behind_a_store_that_is_in_use(memory):
    load_history(memory)
    first, edited, last = memory.pairs()
    own = memory.chat("My allotment is at Hagg Lane too.", conversation="mine").trace.id
    memory.edit(edited.id, reply="Changed.")
    finish_jobs(open_page(memory, "tree"))
    assert {first.id, last.id, own} <= {turn.id for turn in memory.turns()}
    assert memory.replay(last.id).exact and own not in memory.trace(last.id).quoted
    assert memory.get(edited.id).reply == "Changed."


def test_a_forget_before_the_traces_is_not_undone_by_them(memory):
    load_history(memory)
    memory.forget("Hagg Lane")
    load_sample(memory)
    assert "Hagg" not in repr(list(runtime_of(memory).store.entries()))


def test_an_imported_export_of_the_sample_is_given_no_traces(memory, reopen, tmp_path):
    load_history(memory)
    memory.export(tmp_path / "sample.jsonl")
    other = reopen()
    other.import_file(tmp_path / "sample.jsonl")
    assert lacks_traces(memory) and not lacks_traces(other)


def test_settings_that_were_chosen_beforehand_stay(memory):
    memory.configure(model="mine", n=2)
    load_sample(memory)
    assert (memory.settings.model, memory.settings.n) == ("mine", 2)


def test_the_command_keeps_it_out_of_the_default_store(cli):
    first = cli("sample", "--json").json
    assert first["added"] == 3 and not default_store().exists()
    assert "already there" in cli("sample").out
    assert first["store"] in cli("diagnose", "--store", "sample").err
    with Memory.open(first["store"], background=False) as memory:
        assert has_sample(memory)


def test_the_command_refuses_a_store_that_is_in_use(cli, memory):
    add_pairs(memory, [("Mine", "Yours")])
    outcome = cli("sample", "--store", memory.path)
    assert outcome.status == 1 and "new store" in outcome.err
