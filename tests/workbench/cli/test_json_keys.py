"""The keys of each command's JSON are public. The fixture only ever grows."""

import json
import re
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


def paths(value, above="", depth=2):
    """Such as `pairs.input`. What lies deeper is a result type, and those are pinned apart."""
    for one in value if isinstance(value, list) else [value]:
        if isinstance(one, dict) and depth:
            for key, inner in one.items():
                if not re.fullmatch("[0-9a-f]{16}", key):
                    yield above + key
                    yield from paths(inner, f"{above}{key}.", depth - 1)


def test_no_command_lost_a_key(cli, memory, model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Servers, "model", lambda servers, settings: model)
    add_pairs(
        memory, [("My grey cat Biscuit sleeps in the laundry.", "Cosy."), *chores(11)], left=True
    )
    store = ("--store", memory.path)
    now = {
        line.split()[0]: sorted(set(paths(cli(*line.split(), "--json", *store).json)))
        for line in COMMANDS
    }
    now["restore"] = sorted(set(paths(cli("restore", "copy.zip", "--json", "--store", "new").json)))
    pinned = json.loads(PINNED.read_text())
    assert now == pinned
