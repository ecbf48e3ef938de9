import pytest

from recallscope.api.base import runtime_of, snapshot_of
from recallscope.errors import CancelledError, EmbedderMismatchError
from recallscope.store.entries import Put
from tests.support.embedders import HashEmbedder
from tests.support.stores import add_pairs, chores


@pytest.mark.parametrize("dimension", [32, 48])
def test_another_embedder_is_refused_naming_both_and_the_cure(quick, reopen, dimension):
    with pytest.raises(EmbedderMismatchError, match=r"hashed-words, not a/b.*recallscope reembed"):
        reopen(embedder=HashEmbedder("a/b", dimension))


def test_reembedding_keeps_everything_but_the_vectors(quick, reopen):
    pairs = add_pairs(quick, [*chores(10), ("My cat is called Miso.", "Nice.")])
    quick.summarise()
    trace = quick.chat("Hello.").trace
    quick.reembed("intfloat/e5-small-v2")
    again = reopen(embedder=None)
    assert (again.embedder, snapshot_of(again).pairs.vectors.shape[1]) == (
        "intfloat/e5-small-v2",
        384,
    )
    assert again.recall("the name of my pet", temperature=0).pairs[0] == pairs[-1]
    assert again.trace() == trace and again.check().ok


def test_an_interrupted_reembedding_changes_nothing(quick, reopen):
    def stop(progress):
        if progress.done:
            raise CancelledError("Stopped.")

    pairs = add_pairs(quick, chores(200))
    with pytest.raises(CancelledError):
        quick.reembed(HashEmbedder("other", 8), progress=stop)
    assert reopen().pairs() == pairs


def test_pairs_that_arrive_meanwhile_are_moved_and_old_vectors_are_then_refused(quick, reopen):
    other = reopen()
    late = runtime_of(other).embed(add_pairs(quick, chores(1)))
    quick.reembed(
        HashEmbedder("other"),
        progress=lambda p: len(other.pairs()) > 1 or add_pairs(other, chores(1, 2)),
    )
    assert snapshot_of(quick).pairs.embedded.tolist() == [True, True]
    with pytest.raises(EmbedderMismatchError):
        runtime_of(other).store.commit(*late)


def test_a_pair_stored_without_a_vector_gets_one_later(quick):
    (pair,) = add_pairs(quick, chores(1))
    runtime_of(quick).store.commit(Put(pair))
    assert quick.pending().vectors == 1
    quick.summarise()
    assert (quick.pending().vectors, quick.pairs()) == (0, [pair])
