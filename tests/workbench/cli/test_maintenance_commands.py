import pytest

from tests.support.residue import places_holding
from tests.support.stores import add_pairs, chores


@pytest.fixture
def store(memory):
    add_pairs(
        memory, [("The locker word is quince-58 \x1b[2J", "Noted."), *chores(11)], origin="import"
    )
    memory.configure(keep_recent=2)
    memory.summarise()
    return ("--store", memory.path, "--json")


def test_prune_lists_applies_and_restores(cli, store, memory):
    listed = cli("prune", *store).json["candidates"]
    assert (len(listed), memory.trash()) == (10, [])
    listing = cli("prune", *store[:2]).out
    assert "quince-58" in listing and "\x1b" not in listing
    assert cli("prune", "--apply", "--count", 3, *store).json["pruned"] == len(memory.trash()) == 3
    assert cli("prune", "--restore", *store).json == {"restored": 3}


def test_emptying_the_trash_needs_a_yes(cli, store, memory):
    memory.prune(memory.prune_plan(3))
    refused = cli("prune", "--empty-trash", *store)
    assert (refused.status, len(memory.trash())) == (1, 3) and "--yes" in refused.err
    assert cli("prune", "--empty-trash", "--restore", "--yes", *store).status == 2
    assert cli("prune", "--empty-trash", "--yes", *store).json == {"deleted": 3}
    assert memory.trash() == []


def test_a_limit_on_the_trash_is_set_and_cleared(cli, store):
    assert cli("settings", "trash_size=7", *store).json["trash_size"] == 7
    assert cli("settings", "trash_size=none", *store).json["trash_size"] is None


def test_forget_needs_a_yes_and_no_model(cli, store, memory):
    refused = cli("forget", "quince-58", *store)
    assert (refused.status, refused.out, len(memory.pairs())) == (1, "", 12)
    assert "--yes" in refused.err
    assert cli("forget", "quince-58", "--yes", *store).json["forgotten"] == 1
    assert places_holding(memory.path, "quince") == []
    health = cli("check", *store).json
    assert (health["ok"], health["pairs"], health["summaries"]) == (True, 11, 1)


def test_backup_restore_and_settings(cli, store, tmp_path):
    assert (
        cli("settings", "temperature=0.5", "preset=rubber-duck", *store).json["selection"]
        == "blend"
    )
    assert cli("backup", tmp_path / "saved", *store).status == 0
    assert cli("restore", tmp_path / "saved", "--store", tmp_path / "copy").status == 0
    assert cli("--store", tmp_path / "copy", "settings", "--json").json["temperature"] == 0.5


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["check", "--store", "mistyped"], "There is no store at mistyped"),
        (["check", "--store", "ftp://host/x"], "not ftp://"),
        (["settings", "n=900"], "n must be a whole number from 0 to 50"),
        (["restore", "absent"], "There is no file absent"),
        (["prune", "--nope"], "No such option"),
    ],
)
def test_a_failure_is_one_line_and_a_non_zero_exit(cli, words, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    outcome = cli(*words)
    assert outcome.status and not outcome.out
    assert cause in outcome.err and outcome.err.count("\n") == 1
    assert list(tmp_path.iterdir()) == []
