"""Pruning deletes nothing, the trash stays on disk, and only the user empties it."""

import gc
import random
import weakref

import numpy as np
import pytest

from recallscope import Settings
from recallscope.api.base import runtime_of, snapshot_of
from recallscope.errors import InputError, SettingsError
from recallscope.records.memory import State
from recallscope.store import level_arrays
from tests.support.embedders import HashEmbedder
from tests.support.long_chats import long_pairs
from tests.support.residue import places_holding
from tests.support.stores import add_pairs, chores


@pytest.fixture
def pairs(quick, monkeypatch):
    """Twenty summarised pairs, in a store that unloads each as soon as it is pruned."""
    monkeypatch.setattr(level_arrays, "UNLOAD_BATCH", 1)
    quick.configure(keep_recent=0)
    exchanges = [("Hm.", "xylophone"), *long_pairs(["The canoe is at the mill."]), *chores(18)]
    added = add_pairs(quick, exchanges, left=True)
    quick.summarise(extractive=True)
    return added


def ids(pairs):
    return [pair.id for pair in pairs]


def test_thousands_of_pruned_pairs_all_come_back(quick, reopen):
    added = add_pairs(quick, chores(2100), left=True)
    quick.configure(keep_recent=0, window_size=100, window_overlap=0)
    quick.summarise(extractive=True)
    assert quick.prune(ids(added)) == 2100
    quick.compact()
    again = reopen()
    assert len(snapshot_of(again).pairs.vectors) == 0
    assert again.restore_pruned() == 2100 and again.pairs() == added


def test_a_turn_that_pruned_says_so(quick, pairs):
    quick.configure(max_pairs=21, prune_batch=5)
    assert quick.chat("One.").pruned == quick.regenerate().pruned == ()
    turn = quick.chat("Which beds did I water?")
    assert list(turn.pruned) == sorted(ids(quick.trash()), key=turn.pruned.index)
    assert len(turn.pruned) == 5 and not set(turn.pruned) & set(turn.trace.prompt.recalled)
    trace = quick.trace()
    assert (trace.pruned, trace.expired) == (turn.pruned, 0) and "5" in trace.pruning_note
    assert "trash_limit" not in [problem.kind for problem in quick.diagnose()]


def test_an_owners_limit_that_deletes_is_reported_until_it_is_cleared(quick, pairs):
    quick.configure(max_pairs=20, prune_batch=5, trash_size=2)
    trace = quick.chat("One.").trace
    assert trace.expired == snapshot_of(quick).deleted_by_limit == 3
    assert "trash_size" in trace.pruning_note and quick.diagnose()[0].kind == "trash_limit"
    quick.configure(trash_size="none")
    assert "trash_limit" not in [problem.kind for problem in quick.diagnose()]
    assert quick.restore_pruned() == 2
    with pytest.raises(SettingsError, match="from 0 to 10,000,000, or none"):
        Settings(trash_size=-1)


def test_emptying_the_trash_deletes_only_what_is_in_it(quick, reopen, pairs):
    quick.prune(ids(pairs[:4]))
    with pytest.raises(InputError, match="live, not in the trash"):
        quick.empty_trash(ids(pairs[3:5]))
    assert quick.empty_trash(pairs[1].id) == 1 and len(quick.trash()) == 3
    assert [place for place in places_holding(quick.path, "xylophone") if "pair" in place]
    assert quick.empty_trash() == 3
    assert not [place for place in places_holding(quick.path, "xylophone") if "pair" in place]
    assert (reopen().restore_pruned(), quick.pairs(), quick.check().ok) == (0, pairs[4:], True)


def test_traces_are_kept_unless_the_owner_limits_them(quick):
    assert quick.settings.keep_traces is None
    for said in ("One.", "Two.", "Three."):
        quick.chat(said)
    quick.compact()
    assert quick.check().traces == 3


def test_the_vectors_of_pruned_pairs_are_freed(quick, pairs):
    vectors = weakref.ref(snapshot_of(quick).pairs.vectors.base)
    quick.prune(ids(pairs[:15]))
    level = snapshot_of(quick).pairs
    gc.collect()
    assert vectors() is None and level.vector_rows.tolist() == [15, 16, 17, 18, 19]


def test_an_unloaded_pair_is_replayed_explained_edited_and_forgotten(quick, reopen, pairs):
    turn = quick.chat("Where is the canoe?", temperature=0).trace
    assert pairs[1].id in turn.prompt.recalled
    quick.prune(ids(pairs))
    assert reopen().replay(turn.id).exact
    assert reopen().why_not("Where is it?", fact="canoe is at the mill").verdict == "pruned"
    reopen().edit(pairs[2].id, input="I weeded bed 1.")
    assert ids(reopen().forget("xylophone").pairs) == [pairs[0].id]
    assert not places_holding(quick.path, "xylophone")
    other = HashEmbedder("other", 16)
    reopen().reembed(other)
    memory = reopen(embedder=other)
    assert memory.restore_pruned() == 19 and memory.pending().vectors == 0
    assert memory.recall("I weeded bed 1.", temperature=0).pairs[0].id == pairs[2].id


def test_unloading_changes_no_snapshot(quick, reopen, pairs, monkeypatch):
    generator, query = random.Random(0), HashEmbedder().queries(["the canoe bed 3"])[0]

    def seen(memory, position):
        level = runtime_of(memory).store.snapshot(position).pairs
        rows = np.arange(level.size)
        return (
            level.take(rows),
            [level[row] for row in rows[::-1]],
            level.vectors_of(rows[::-1]).tolist(),
            level.chunks(1).tolist(),
            level.cosine(query)[level.live].tolist(),
            level.cosines(query, level.in_state(State.PRUNED, State.LIVE))[1].tolist(),
        )

    found = {}
    for _ in range(12):
        generator.choice([quick.prune, quick.restore_pruned])(ids(generator.sample(pairs, 7)))
        found[snapshot_of(quick).position] = seen(quick, None)
        earlier = generator.choice(list(found))
        assert seen(quick, earlier) == found[earlier]
    monkeypatch.setattr(level_arrays, "UNLOAD_BATCH", 10**9)
    whole = reopen()
    assert {position: seen(whole, position) for position in found} == found
