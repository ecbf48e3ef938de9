import io

import pytest

from recallscope import Memory
from tests.support.model_server import says
from tests.support.stores import add_pairs, chores


@pytest.fixture
def run(cli, server, tmp_path):
    place = ("--store", tmp_path / "store", "--ollama", server.url, "--model", "smol")
    return lambda *words: cli(*words, *place)


def test_chat_continues_starts_anew_and_regenerates(run, monkeypatch):
    first = run("chat", "My cat is Biscuit.", "--json").json
    assert (first["reply"], first["trace"]["model"]) == ("Noted.", "smol")
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("Où?\n".encode())))
    second = run("chat", "-", "--json").json["trace"]
    assert (second["input"], second["prompt"]["history"]) == ("Où?", [first["trace"]["id"]])
    third = run("chat", "My cat?", "--new", "--set", "n=1", "--json").json["trace"]
    assert (third["prompt"]["history"], len(third["prompt"]["recalled"])) == ([], 1)
    assert run("chat", "--replace-last", "--json").json["trace"]["replaces"] == third["id"]


def test_chat_names_the_model_and_cannot_steer_the_terminal(run, server):
    server.answer = (200, says("Hi\x1b[2J there."))
    outcome = run("chat", "Hello.")
    assert outcome.out == "Hi\\x1b[2J there.\n"
    assert "smol answered" in outcome.err


def test_chat_writes_the_summaries_that_are_due(run, server, tmp_path):
    server.answer = (200, says("They watered the beds one after another."))
    with Memory.open(tmp_path / "store", background=False) as memory:
        add_pairs(memory, chores(9))
        assert run("chat", "The tenth.").status == 0
        assert [summary.model for summary in memory.summaries()] == ["smol"]


def test_without_a_server_chat_says_how_to_get_one(cli, tmp_path):
    outcome = cli("chat", "Hello.", "--store", tmp_path / "store", "--json")
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (1, "", 1)
    assert "ollama.com/download" in outcome.err


def test_doctor_says_how_to_mend_a_dead_server_and_makes_no_store(cli, tmp_path):
    outcome = cli("doctor", "--store", tmp_path / "store")
    assert outcome.status == 1
    assert "PROBLEM  Ollama" in outcome.out
    assert "`ollama serve`" in outcome.out
    assert not (tmp_path / "store").exists()


def test_doctor_reports_a_missing_model_and_a_folder_that_is_no_store(run, server, tmp_path):
    server.answer = (200, [{"models": [{"model": "other:1b"}]}])
    (tmp_path / "store").mkdir()
    (tmp_path / "store" / "notes.txt").write_text("Mine.")
    outcome = run("doctor")
    assert outcome.err == "Recallscope is not ready; mend: store, chat model.\n"
    assert "`ollama pull smol`, or choose another. It has: other:1b." in outcome.out


def test_serve_needs_a_token_beyond_loopback(run, tmp_path):
    outcome = run("serve", "--host", "0.0.0.0", "--port", 0)
    assert outcome.status == 1
    assert "RECALLSCOPE_TOKEN" in outcome.err
    assert not (tmp_path / "store").exists()


def test_serve_names_a_port_that_is_taken(run, server):
    outcome = run("serve", "--port", server.server_port)
    assert outcome.status == 1
    assert f"port {server.server_port}" in outcome.err
