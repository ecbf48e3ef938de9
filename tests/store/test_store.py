from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from recallscope import Memory
from recallscope.api.base import runtime_of, snapshot_of
from recallscope.errors import NotFoundError, StoreError
from recallscope.paths import default_store
from recallscope.store.entries import Pin, Put
from tests.support.stores import add_pairs, chores


def test_a_past_position_shows_memory_as_it_stood(quick, reopen):
    pairs = add_pairs(quick, chores(3))
    position = snapshot_of(quick).position
    quick.edit(pairs[0].id, input="Changed.")
    quick.configure(n=2)
    add_pairs(quick, chores(2, 4))
    for memory in (quick, reopen()):
        then = runtime_of(memory).store.snapshot(position)
        assert (then.pairs.items(), then.settings.n) == (pairs, 4)


def test_a_failed_transaction_leaves_nothing(quick):
    (pair,) = add_pairs(quick, chores(1))
    with pytest.raises(StoreError, match="finite"):
        runtime_of(quick).store.commit(Pin((pair.id,), True), Put(pair, np.full((1, 32), np.nan)))
    assert snapshot_of(quick).pinned == frozenset()


def test_writers_lose_and_double_nothing_while_upkeep_runs(quick, reopen):
    def write(number):
        memory = reopen(background=True) if number % 2 else quick
        return [add_pairs(memory, [e], conversation=str(number))[0].id for e in chores(20)]

    with ThreadPoolExecutor(4) as pool:
        written = [pair_id for ids in pool.map(write, range(4)) for pair_id in ids]
    assert sorted(pair.id for pair in reopen().pairs()) == sorted(written)
    assert quick.check().ok


def test_upkeep_keeps_the_files_few(quick):
    for exchange in chores(105):
        add_pairs(quick, [exchange])
    assert 0 < len(list(Path(quick.path).glob("*/data/*"))) < 15


def test_counts_outlive_their_traces(quick):
    (pair,) = add_pairs(quick, chores(1))
    quick.configure(keep_traces=2)
    turns = [quick.chat("Which bed?", conversation=str(n)).trace for n in range(4)]
    counts = quick.retrievals()
    quick.compact()
    assert quick.retrievals() == counts and counts[pair.id] >= 3
    assert quick.trace(turns[2].id) == turns[2]
    with pytest.raises(NotFoundError, match="limit on the traces"):
        quick.trace(turns[1].id)


def test_a_store_that_was_replaced_on_disk_is_read_afresh(quick, reopen, tmp_path):
    add_pairs(quick, chores(3))
    (tmp_path / "quick").rename(tmp_path / "moved")
    pairs = add_pairs(reopen(), chores(1, 9))
    assert quick.pairs() == pairs


def test_the_default_store_lies_in_the_user_data_folder(home, monkeypatch):
    monkeypatch.delenv("RECALLSCOPE_HOME")
    with Memory.open() as memory:
        assert Path(memory.path) == default_store().resolve()
    assert default_store().is_relative_to(home)


def test_a_closed_store_says_so(quick):
    quick.close()
    with pytest.raises(StoreError, match="closed"):
        quick.pairs()
