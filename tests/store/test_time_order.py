"""Live turns are ordered by arrival, whatever the clock says, and imports by their dates."""

import io
from datetime import timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recallscope.api.base import snapshot_of
from recallscope.profile.entries import profile_of
from recallscope.store.time_order import effective_times

YEAR = timedelta(days=365)


def home(memory):
    """The entries that no later one updates."""
    updated = profile_of(snapshot_of(memory)).changes.updates
    return [entry.text for entry in memory.profile() if entry.id not in updated]


def import_pair(memory, time, said):
    rows = f"conversation,time,input,reply\n{time:%Y%j},{time.isoformat()},{said},Ok."
    memory.import_file(io.BytesIO(rows.encode()))


@pytest.mark.parametrize("back", [timedelta(hours=3), 12 * YEAR])
@pytest.mark.parametrize("route", ["chat", "fact"])
def test_the_later_statement_holds_after_the_clock_is_set_back(quick, reopen, clock, back, route):
    for number, said in enumerate(["I live in Ghent.", "I live in Turku now."]):
        quick.chat(said, conversation=str(number)) if route == "chat" else quick.add_fact(said)
        clock.now -= back
    assert home(quick) == home(reopen()) == ["I live in Turku now."]


@pytest.mark.parametrize("error", [9 * YEAR, -9 * YEAR])
def test_one_misdated_turn_leaves_imports_in_their_places(quick, clock, error):
    start = clock.now
    for number, offset in enumerate([0 * YEAR, 0 * YEAR, error, 0 * YEAR]):
        clock.now = start + offset + timedelta(hours=number)
        quick.chat(
            f"I live in {['Ghent', 'Turku', 'Porto', 'Lyon'][number]}.", conversation=str(number)
        )
    import_pair(quick, start - YEAR, "I live in Graz.")
    assert home(quick) == ["I live in Lyon."]
    import_pair(quick, start + timedelta(days=2), "I live in Split.")
    assert home(quick) == ["I live in Split."]


def test_an_old_export_that_is_imported_late_is_placed_by_its_dates(reopen, clock, tmp_path):
    old, new = reopen("old"), reopen("new")
    old.chat("I live in Ghent.")
    fact = old.add_fact("The boat is red.")
    old.export(tmp_path / "old.jsonl")
    clock.now += YEAR
    turn = new.chat("I live in Turku.")
    new.import_file(tmp_path / "old.jsonl")
    assert home(new) == ["The boat is red.", "I live in Turku."]
    assert snapshot_of(new).time_key(fact.id) < snapshot_of(new).time_key(turn.trace.id)


def test_the_last_conversation_is_the_one_that_arrived_last(quick, clock):
    quick.chat("The gutter leaks above the porch.", conversation="house")
    clock.now -= YEAR
    quick.chat("The canoe needs a new paddle.", conversation="boat")
    found = quick.recall("What did we talk about last time?", temperature=0)
    assert found.pairs[0].conversation == "boat"


def test_a_misdated_conversation_still_gets_its_summary_in_its_turn(quick, clock):
    clock.now += YEAR
    quick.chat("The gutter leaks above the porch.", conversation="house")
    clock.now -= YEAR
    quick.chat("The canoe needs a new paddle.", conversation="boat")
    assert quick.summarise() == 0
    clock.now += timedelta(hours=1)
    last = quick.chat("And a new seat.", conversation="boat").trace.id
    assert quick.summarise() == 1
    snapshot = snapshot_of(quick)
    assert snapshot.time_key(quick.summaries()[0].id) < snapshot.time_key(last)


@given(st.lists(st.tuples(st.integers(0, 50), st.booleans())))
def test_a_live_turn_follows_all_that_came_before_it_and_imports_keep_their_dates(rows):
    times, own = np.array([t for t, _ in rows], float), np.array([o for _, o in rows], bool)
    found = effective_times(times, own)
    assert (found[~own] == times[~own]).all()
    assert all(found[at] == found[: at + 1].max() for at in np.flatnonzero(own))


@given(st.integers(3, 30), st.data(), st.sampled_from([-1e9, 1e9]))
def test_one_wrong_date_moves_no_turn_but_its_neighbour(count, data, error):
    times, wrong = np.arange(count, dtype=float), data.draw(st.integers(0, count - 1))
    times[wrong] += error
    found = effective_times(times, np.ones(count, bool))
    others = np.arange(count) != wrong
    assert np.count_nonzero(found[others] != times[others]) <= 1
