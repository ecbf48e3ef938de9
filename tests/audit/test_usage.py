import pytest

from tests.support.stores import add_pairs


def test_a_store_without_turns_has_no_winner(home_life):
    usage = home_life.usage()
    assert (usage.turns, usage.too_often, usage.never_count) == (0, (), 26)


def test_wins_are_set_against_the_chances_that_each_memory_had(home_life, ids):
    for _ in range(6):
        home_life.chat("What is my cat called?", n=1, temperature=0, skip_unneeded=False)
    (late,) = add_pairs(home_life, [("Just said.", "Fine.")])
    usage = home_life.usage()
    (hog,) = usage.too_often
    assert (hog.item.id, hog.wins, hog.turns) == (ids["cat"], 6, 6)
    assert hog.fair == pytest.approx(sum(1 / size for size in range(26, 32)))
    assert (usage.wins, usage.never_count) == ((6,), 32)
    assert usage.never[0].turns == 6
    assert (usage.never[-1].item, usage.never[-1].turns, usage.never[-1].fair) == (late, 0, 0)
    assert home_life.usage("summary").wins == (6,)
