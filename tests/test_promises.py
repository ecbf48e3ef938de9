"""What a release offered and stored keeps working. These fixtures only ever grow."""

import json
import shutil
from pathlib import Path
from unittest.mock import Mock

import lancedb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from recallscope import Memory, Settings
from recallscope.api.base import runtime_of, snapshot_of
from recallscope.errors import StoreError
from recallscope.records.memory import State
from recallscope.settings import described
from recallscope.store.arrow import SCHEMA
from recallscope.store.entries import KIND_OF, encode
from recallscope.store.locks import Locks
from recallscope.store.migrations import detect_format
from tests.fixtures.make_format_2 import IMPORTED, LONG_REPLY
from tests.support.embedders import HashEmbedder
from tests.support.exports import lines, named

FIXTURES = Path(__file__).parent / "fixtures"
OLD_STORES = {"format-1": 1, "format-1-long": 1, "format-2": 2}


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


@pytest.fixture
def format_2(tmp_path, reopen):
    """See `fixtures/make_format_2.py`."""
    shutil.copytree(FIXTURES / "format-2", tmp_path / "quick")
    return reopen()


def stored_rows(name):
    (log,) = (FIXTURES / name).glob("log_*.lance")
    return lancedb.connect(FIXTURES / name).open_table(log.stem).to_arrow().to_pylist()


def as_migrated(row):
    """A row's body, less what an upgrade is meant to change."""
    body = json.loads(row["body"])
    if row["kind"] == "header":
        del body["format"]
    if row["kind"] == "settings":  # settings that are gone, and defaults that have changed
        changed = {
            ("expansion_weight", 0.3),
            ("trash_size", 2000),
            ("keep_traces", 5000),
            ("rerank", False),
            ("profile_by_model", False),
        }
        if body["settings"]["scorer"] != "classic":
            changed.add(("recall_placement", "system"))
        assert body["settings"].pop("recall_instructions").startswith("Below are dated notes")
        assert body["settings"].pop("summary_prompt").endswith("Reply with the summary alone.")
        body["settings"] = {
            name: value
            for name, value in body["settings"].items()
            if name in described() and all((name, value) != old for old in changed)
        }
    return body


@pytest.mark.parametrize("route", ["upgraded", "read-only", "from a backup"])
@pytest.mark.parametrize(("name", "version"), OLD_STORES.items())
def test_every_row_of_an_old_store_is_read_whole(tmp_path, reopen, name, version, route):
    stored, folder = stored_rows(name), tmp_path / "quick"
    (header,) = (json.loads(row["body"]) for row in stored if row["kind"] == "header")
    if route == "from a backup":  # as that release wrote one
        pq.write_table(pa.Table.from_pylist(stored, SCHEMA), tmp_path / "old.parquet")
        Memory.restore(tmp_path / "old.parquet", folder)
    else:
        shutil.copytree(FIXTURES / name, folder)
    with pytest.MonkeyPatch.context() as patch:
        if route == "read-only":
            patch.setattr(Locks, "take", Mock(side_effect=StoreError("It is read-only.")))
        memory = reopen(embedder=HashEmbedder(header["embedder"], header["dimension"]))
        health = memory.check()
        read = {at: encode(at, entry) for at, entry in runtime_of(memory).store.entries()}
    assert (health.problems, health.format) == ((), version if route == "read-only" else 3)
    if route != "read-only":  # a forgotten pair loses its fingerprint, and the id made from that
        for row in [one for one in stored if one["kind"] == "pair"]:
            old, new = json.loads(row["body"]), json.loads(read[row["position"]].body)
            if snapshot_of(memory).state(new["id"]) == State.FORGOTTEN and old["fingerprint"]:
                assert (new["fingerprint"], new["id"] == old["id"]) == ("place", False)
                for one in stored:
                    body = one["body"].replace(old["id"], new["id"])
                    one["body"] = body.replace(old["fingerprint"], "place")
    for row in stored:
        now = read[row["position"]]
        assert contains(json.loads(now.body), as_migrated(row)), (row["position"], row["kind"])
        assert now.vectors.ravel().tolist() == row["vectors"]
    traces = [json.loads(row["body"]) for row in stored if row["kind"] == "trace"]
    assert health.traces == len(traces) > 0
    assert [memory.trace(one["id"]).reply for one in traces] == [one["reply"] for one in traces]


def test_the_old_stores_hold_every_kind_of_row():
    kinds = {row["kind"] for name in OLD_STORES for row in stored_rows(name)}
    assert kinds >= set(KIND_OF.values()) - {"erasure", "proxy_state", "reading"}


def test_a_format_2_store_still_skips_what_it_forgot_or_let_expire(format_2):
    rows = [
        {"conversation": "house", "time": f"2025-05-01T10:{minute:02}Z", "input": said}
        | {"reply": LONG_REPLY if "?" in said else "Ok."}
        for minute, said in enumerate([*IMPORTED, "The gate squeaks."])
    ]
    report = format_2.import_file(named(lines(*rows)))
    assert [(pair.conversation, pair.input) for pair in report.examples] == [
        ("house", "The gate squeaks.")
    ]


def test_a_format_2_store_keeps_the_users_decisions(format_2):
    assert {entry.text: entry.state for entry in format_2.profile(rejected=True)} == {
        "I live in Ghent.": "superseded",
        "I am allergic to walnuts.": "pinned",
        "I have a dog called Crumpet.": "confirmed",
        "I live in Turku now.": "found",
        "I work at the bakery.": "rejected",
        "I love rowing.": "confirmed",
        "Always answer in one sentence.": "found",
        "The boat is green.": "pinned",
    }
    assert [check.fact for check in format_2.checks()] == ["green", "Osric"]
    assert (format_2.settings.temperature, format_2.settings.persona) == (0.5, "You are terse.")
    assert format_2.chat("Where is the boat?").reply and format_2.check().ok


@pytest.mark.parametrize(("name", "version"), OLD_STORES.items())
def test_an_old_log_without_its_header_is_known_by_its_rows(name, version):
    bodies = (row["body"] for row in stored_rows(name) if row["kind"] != "header")
    assert detect_format(bodies) == version


def test_old_turns_are_shown_as_recorded_and_replayed_by_todays_algorithm(format_1_long):
    memory = format_1_long
    traces = [memory.trace(turn.id) for turn in memory.turns()]
    odds = [memory.chances(trace.id) for trace in traces]
    memory.summarise()
    memory.rebuild_tree()
    assert [memory.chances(trace.id) for trace in traces] == odds
    replays = [memory.replay(trace.id) for trace in traces]
    assert [(one.before.search, one.before.prompt) for one in replays] == [
        (trace.search, trace.prompt) for trace in traces
    ]
    differing = [one for one in replays if one.diff]
    assert differing
    assert all("earlier release's algorithm" in one.notes[0] for one in differing)
    assert (memory.check().ok, memory.check().format, memory.pending().vectors) == (True, 3, 0)


def test_the_weight_of_a_removed_part_is_dropped_from_settings_and_kept_in_traces(format_2):
    assert "theme_weight" not in dict(format_2.settings)
    assert format_2.trace().settings.theme_weight == 0.5
    assert "theme" not in format_2.replay().after.search.candidates[0].parts


def test_a_trace_is_read_whatever_became_of_its_settings(format_2):
    store = runtime_of(format_2).store

    def aged(row):
        if row.kind != "trace":
            return row
        body = json.loads(row.body)
        body["settings"] |= {"retired": 1, "route": "a retired route", "pool_size": 9000}
        return row._replace(body=json.dumps(body))

    with store.frozen():
        store.replace(map(aged, store.rows()))
    settings = format_2.trace().settings
    assert (settings.retired, settings.route, settings.pool_size) == (1, "a retired route", 9000)
    replayed = format_2.replay().after.settings
    assert (replayed.route, replayed.pool_size, replayed.persona) == ("pairs", 50, settings.persona)
    assert format_2.check().ok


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
    assert memory.check().format == 1
    memory.backup(tmp_path / "old.parquet")
    monkeypatch.undo()
    Memory.restore(tmp_path / "old.parquet", tmp_path / "restored")
    assert reopen("restored").replay().after == memory.replay().after
    assert [path.name for path in folder.glob("log_*")] == ["log_1.lance"]


def test_a_format_1_store_recalls_replays_and_chats(format_1):
    health = format_1.check()
    assert (health.ok, health.pairs, health.summaries, health.megasummaries) == (True, 4, 3, 2)
    assert format_1.recall("a green boat", temperature=0).pairs[0].input == "The boat is green."
    assert format_1.replay().after.prompt.sent
    assert format_1.restore_pruned() == 1
    assert format_1.chat("What colour is the boat?").trace.prompt.recalled


def test_what_the_old_default_limit_expired_is_restored_but_not_what_the_owners_did(format_2):
    assert (format_2.settings.trash_size, format_2.settings.keep_traces) == (None, None)
    format_2.compact()
    assert format_2.restore_pruned() == 4
    kept = " ".join(pair.input for pair in format_2.pairs())
    assert all(word in kept for word in ("plum", "Osric", "attic", "canoe"))
    assert not any(word in kept for word in ("shed", "ferry", "quince"))
    assert format_2.undo_configure().trash_size == 0  # as its owner had once set it
