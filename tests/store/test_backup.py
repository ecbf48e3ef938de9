from pathlib import Path

import pytest

from recallscope import Memory
from recallscope.api.base import runtime_of
from recallscope.errors import FormatError, InputError, StoreError
from recallscope.store.entries import encode
from tests.support.stores import add_pairs, chores


def log_of(memory):
    rows = (encode(*entry) for entry in runtime_of(memory).store.entries())
    return [(*row[:4], row.vectors.tobytes()) for row in rows]


@pytest.fixture
def backup(quick, tmp_path):
    pairs = add_pairs(quick, chores(12))
    quick.configure(keep_recent=0, persona="Be brief.")
    quick.summarise()
    quick.chat("Which bed?")
    quick.pin(pairs[0].id)
    quick.prune(pairs[1].id)
    quick.backup(tmp_path / "saved")
    return tmp_path / "saved"


def test_a_restored_store_is_the_same_row_for_row(quick, reopen, backup, tmp_path):
    Memory.restore(backup, tmp_path / "copy")
    copy = reopen("copy")
    assert log_of(copy) == log_of(quick)
    assert (copy.trace(), copy.settings, copy.trash()) == (
        quick.trace(),
        quick.settings,
        quick.trash(),
    )
    copy.chat("And now?")
    assert copy.check().ok


def test_nothing_is_overwritten(quick, backup, tmp_path):
    with pytest.raises(StoreError, match="already holds memories"):
        Memory.restore(backup, quick.path)
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="not a Recallscope backup"):
        quick.backup(tmp_path / "notes.txt")
    with pytest.raises(InputError, match="inside the store"):
        quick.backup(Path(quick.path) / "saved")
    quick.backup(backup)


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-99], lambda data: data[:1500] + bytes(60) + data[1560:]]
)
def test_a_damaged_backup_makes_no_store(backup, tmp_path, damage):
    backup.write_bytes(damage(backup.read_bytes()))
    with pytest.raises(FormatError, match=r"damaged|cut short"):
        Memory.restore(backup, tmp_path / "copy")
    assert not (tmp_path / "copy").exists()


def test_a_backup_is_not_replaced_by_an_export_or_by_another_stores(quick, reopen, tmp_path):
    quick.add_fact("The boat is red.")
    quick.backup(file := tmp_path / "b.parquet")
    before = file.read_bytes()
    with pytest.raises(InputError, match="is a backup"):
        quick.export(file)
    with pytest.raises(InputError, match="another store"):
        reopen("other").backup(file)
    with pytest.raises(InputError, match="inside the store"):
        quick.export(f"{quick.path}/copy.jsonl")
    assert file.read_bytes() == before
