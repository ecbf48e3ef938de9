"""The keys of each command's JSON are public. The fixture only ever grows."""

import json
from pathlib import Path

from recallscope.models.servers import Servers
from tests.support.stores import add_pairs, chores

PINNED = Path(__file__).parents[2] / "fixtures" / "json-keys.json"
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


def test_no_command_lost_a_key(cli, memory, model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Servers, "model", lambda servers, settings: model)
    add_pairs(
        memory, [("My grey cat Biscuit sleeps in the laundry.", "Cosy."), *chores(11)], left=True
    )
    pinned = json.loads(PINNED.read_text())
    now = {
        line.split()[0]: sorted(cli(*line.split(), "--json", "--store", memory.path).json)
        for line in COMMANDS
    }
    assert now == pinned
