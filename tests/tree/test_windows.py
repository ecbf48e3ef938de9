from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from recallscope import Settings
from recallscope.api.base import snapshot_of
from recallscope.tree.windows import cut, windows
from tests.support.long_chats import errands, long_pairs
from tests.support.stores import add_pairs, chores


def spans(summaries, below):
    ids = [item.id for item in below]
    return [(ids.index(s.sources[0]) + 1, ids.index(s.sources[-1]) + 1) for s in summaries]


def test_windows_overlap_by_two_and_the_rest_waits_in_the_buffer(quick):
    pairs = add_pairs(quick, chores(28))
    quick.summarise()
    assert spans(quick.summaries(), pairs) == [(1, 10), (9, 18), (17, 26)]
    (buffer,) = windows(snapshot_of(quick), "summary")
    assert (buffer.sources, buffer.closed) == (tuple(pairs[24:]), False)


def test_windows_are_the_same_when_pairs_arrive_one_by_one(quick):
    for exchange in chores(19):
        add_pairs(quick, [exchange])
        quick.summarise()
    assert spans(quick.summaries(), quick.pairs()) == [(1, 10), (9, 18)]


def test_a_short_window_closes_when_the_conversation_is_left_and_the_thread_can_go_on(quick):
    add_pairs(quick, chores(11), left=True)
    quick.summarise()
    add_pairs(quick, chores(1, 12), left=True)
    quick.summarise()
    assert spans(quick.summaries(), quick.pairs()) == [(1, 10), (9, 11), (11, 12)]


def test_a_conversation_counts_as_left_once_chat_has_gone_on_elsewhere(quick):
    pairs = add_pairs(quick, chores(3))
    assert quick.summarise() == 0
    quick.chat("Something else, a month later.", conversation="other")
    assert quick.summarise() == 1
    assert quick.summaries()[0].sources == tuple(pair.id for pair in pairs)


def test_megasummaries_gather_summaries_across_conversations(quick):
    for number in range(19):
        add_pairs(quick, chores(1, number), conversation=f"day {number}", left=True)
    quick.summarise()
    assert spans(quick.megasummaries(), quick.summaries()) == [(1, 10), (9, 18)]
    assert len(snapshot_of(quick).parents(quick.summaries()[8].id)) == 2


def test_a_window_holds_ten_pairs_however_long_the_replies(quick):
    pairs = add_pairs(quick, long_pairs(errands(18)))
    quick.summarise()
    assert spans(quick.summaries(), pairs) == [(1, 10), (9, 18)]


@given(st.integers(0, 60), st.integers(2, 12), st.integers(0, 6))
def test_every_item_is_new_in_one_window_and_lies_in_at_most_two(count, size, overlap):
    settings = Settings(window_size=size, window_overlap=min(overlap, size // 2))
    found = list(cut(count, 0, settings, ended=True))
    assert [i for _, new, end, _ in found for i in range(new, end)] == list(range(count))
    counts = Counter(i for start, _, end, _ in found for i in range(start, end))
    assert max(counts.values(), default=0) <= 2
    assert all(closed and end - start <= size for start, _, end, closed in found)
