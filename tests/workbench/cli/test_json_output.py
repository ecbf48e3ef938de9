"""With `--json`, a command prints one JSON value and nothing else."""

from recallscope.models.servers import Servers
from tests.support.stores import add_pairs, chores

COMMANDS = (
    "chat Hello",
    "recall Biscuit",
    "why-not Cat? --fact Biscuit",
    "replay",
    "profile",
    "secrets",
    "diagnose",
    "drift",
    "eval --generate 3",
    "settings",
    "summarise",
    "check",
    "export out.jsonl",
    "import out.jsonl",
    "backup copy.zip",
    "salvage --to saved",
    "prune",
    "forget Biscuit --yes",
)


def test_each_command_prints_one_json_value(cli, memory, model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Servers, "model", lambda servers, settings: model)
    told = ("My grey cat Biscuit sleeps in the laundry.", "Cosy.")
    asked = ("Is the laundry too damp for Biscuit in winter?", "It may be.")
    add_pairs(memory, [told, *chores(11), asked], left=True)
    for line in COMMANDS:
        assert isinstance(cli(*line.split(), "--json", "--store", memory.path).json, dict | list)
    assert cli("restore", "copy.zip", "--json", "--store", "new").json
