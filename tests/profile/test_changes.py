from datetime import timedelta

import pytest

from tests.support.stores import START, add_pairs


def say(memory, *inputs):
    add_pairs(memory, [(text, "Noted.") for text in inputs])
    return memory.profile()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("I live in Leeds", "We finished the move to Porto on Sunday"),
        ("My dentist is Dr Okafor", "I've switched dentists. I see Dr Lindqvist now"),
        ("I'm vegetarian.", "I eat meat again."),
        ("I'm vegetarian.", "I'm no longer vegetarian."),
        ("I love coffee.", "I don't like coffee any more."),
        ("I prefer tea to coffee.", "I prefer coffee to tea."),
        ("I work at Initech.", "I started a new job at Globex."),
        ("Always answer in French.", "From now on, reply in German."),
        ("我住在北京。", "我上个月搬到上海了。"),
    ],
)
def test_a_later_statement_supersedes_and_the_earlier_stays_on_view(quick, old, new):
    first, second = say(quick, old, new)
    assert (first.state, first.superseded_by, second.supersedes) == (
        "superseded",
        second.id,
        (first.id,),
    )


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("I'm allergic to peanuts.", "I'm allergic to wasps."),
        ("I'm vegetarian.", "I'm not vegan."),
        ("I'm a nurse.", "I'm a keen cyclist."),
        ("我在腾讯工作。", "我在家工作。"),
        ("I love jazz.", "I hate opera."),
        ("My favourite film is Alien.", "My favourite book is Emma."),
        ("Always use metric units.", "Always answer in French."),
        ("I live in Leeds.", "I work at Initech."),
    ],
)
def test_statements_on_other_matters_both_stand(quick, one, other):
    assert [(entry.state, entry.conflicts) for entry in say(quick, one, other)] == [
        ("found", ())
    ] * 2


@pytest.mark.parametrize("both", [False, True])
def test_in_doubt_both_are_kept_until_the_user_settles_it(quick, both):
    old, new = say(quick, "My cat is called Miso.", "My cat is called Felix.")
    assert (old.conflicts, new.conflicts) == ((new.id,), (old.id,))
    quick.settle_conflict(old.id, new.id, both=both)
    settled = [(entry.state, entry.conflicts) for entry in quick.profile()]
    assert settled == [("found", ()), ("found" if both else "superseded", ())]


def test_what_the_user_vouched_for_is_not_silently_replaced(quick):
    quick.add_fact("I live in Leeds.")
    quick.chat("I live in Porto.")
    assert [(e.state, len(e.conflicts)) for e in quick.profile()] == [("pinned", 1), ("found", 1)]


def test_an_older_chat_that_is_imported_later_supersedes_nothing(quick):
    say(quick, "I live in Porto.")
    add_pairs(
        quick, [("I live in Leeds.", "")], conversation="old", start=START - timedelta(days=900)
    )
    assert [entry.text for entry in quick.profile() if entry.state == "found"] == [
        "I live in Porto."
    ]
