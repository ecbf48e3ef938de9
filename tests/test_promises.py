"""What a release offered and stored keeps working. These fixtures only ever grow."""

import json
import shutil
from pathlib import Path

import pytest

from recallscope import Memory
from recallscope.api.base import runtime_of
from recallscope.store.entries import KIND_OF, encode
from tests.support.surface import PINNED, surface

FIXTURES = Path(__file__).parent / "fixtures"


def test_no_public_name_has_gone():
    assert sorted(set(PINNED.read_text().splitlines()) - surface()) == []


def test_no_name_became_public_by_accident():
    assert sorted(surface() - set(PINNED.read_text().splitlines())) == []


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


def test_every_row_of_a_format_1_store_is_read_whole(format_1):
    import lancedb

    stored = lancedb.connect(FIXTURES / "format-1").open_table("log_2").to_arrow().to_pylist()
    read = {at: encode(at, entry) for at, entry in runtime_of(format_1).store.entries()}
    for row in stored:
        now = read[row["position"]]
        assert contains(json.loads(now.body), json.loads(row["body"])), row["kind"]
        assert now.vectors.ravel().tolist() == row["vectors"]
    assert {row["kind"] for row in stored} >= set(KIND_OF.values()) - {"erasure"}


def test_a_format_1_store_recalls_replays_and_chats(format_1):
    health = format_1.check()
    assert (health.ok, health.pairs, health.summaries, health.megasummaries) == (True, 4, 3, 2)
    assert format_1.recall("a green boat", temperature=0).pairs[0].input == "The boat is green."
    assert format_1.replay().exact
    assert format_1.restore_pruned() == 1
    assert format_1.chat("What colour is the boat?").trace.prompt.recalled
