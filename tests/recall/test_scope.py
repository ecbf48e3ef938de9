"""Recall within conversations and periods, and facts with a time."""

from datetime import UTC, date, datetime

import pytest

from recallscope.errors import InputError, NotFoundError


def test_recall_keeps_to_its_conversations_and_its_period(everyday):
    asked = "How do I look after the saddle?"
    found = everyday.recall(asked, n=30, conversations=["bread", "music"], temperature=1)
    assert {pair.conversation for pair in found.pairs} == {"bread", "music"}
    assert found.summary.conversation in ("bread", "music")
    day = date(2026, 3, 10)
    assert {p.time.date() for p in everyday.recall(asked, since=day, until=day).pairs} == {day}
    first = everyday.pairs()[0]
    found = everyday.recall(asked, until=first.time)
    assert (found.pairs, found.summary) == ([first], None)
    assert everyday.recall(asked, conversations=[]).pairs == []
    with pytest.raises(NotFoundError, match="boats"):
        everyday.recall(asked, conversations="boats")
    with pytest.raises(InputError, match="dates"):
        everyday.recall(asked, since="March")


def test_a_fact_with_an_earlier_time_does_not_replace_a_later_one(memory):
    memory.add_fact("I live in Leeds.", pinned=False)
    old = memory.add_fact("I live in Ely.", pinned=False, time=datetime(2020, 5, 1, tzinfo=UTC))
    assert [entry.text for entry in memory.profile()] == ["I live in Ely.", "I live in Leeds."]
    assert memory.recall("Where do I live?", until=date(2021, 1, 1)).pairs == [old]
