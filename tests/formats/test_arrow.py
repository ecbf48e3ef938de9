import lancedb
import pyarrow as pa
import pytest

from recallscope import Memory
from recallscope.api.base import runtime_of
from recallscope.errors import InputError
from tests.support.stores import add_pairs, chores


def test_the_table_is_typed_and_has_a_vector_for_each_memory(memory):
    assert memory.to_arrow().num_rows == 0
    add_pairs(memory, chores(10), left=True)
    memory.summarise()
    table = memory.to_arrow()
    assert table["kind"].to_pylist() == ["pair"] * 10 + ["summary"]
    assert table.schema.field("vector").type == pa.list_(pa.float32(), 384)
    assert table["vector"].null_count == 0 and pa.types.is_timestamp(table["time"].type)


def test_an_exported_table_can_be_searched_and_is_never_written_into_the_store(memory, tmp_path):
    add_pairs(memory, [*chores(3), ("My cat is called Biscuit.", "Sweet.")])
    assert memory.export(tmp_path / "out" / "mine.lance") == 4
    table = lancedb.connect(tmp_path / "out").open_table("mine")
    query = runtime_of(memory).embedder.queries(["the name of my pet"])[0]
    assert table.search(query).limit(1).to_list()[0]["input"] == "My cat is called Biscuit."
    with pytest.raises(InputError):
        memory.export(memory.path, format="lance")
    with pytest.raises(InputError, match="cannot open a table named"):
        memory.export(tmp_path / "my memories.lance")


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        ("other", "holds a store"),
        ("other/deeper/mine.lance", "holds a store"),
        ("other/log_2.lance", "a store's log"),
        ("plain/log_2.lance", "a store's log"),
    ],
)
def test_an_exported_table_is_never_mixed_up_with_another_store(memory, tmp_path, target, cause):
    Memory.open(tmp_path / "other").close()
    before = set(tmp_path.rglob("*.lance"))
    with pytest.raises(InputError, match=cause):
        memory.export(tmp_path / target, format="lance")
    assert set(tmp_path.rglob("*.lance")) == before
