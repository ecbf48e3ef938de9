"""Dates as people say them."""

from datetime import date

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recallscope.text.dates import closeness, named_spans

TODAY = date(2026, 4, 15)  # a Wednesday


def read(text, **options):
    return [f"{span.first} {span.last}" for span in named_spans(text, TODAY, **options)]


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("what did I say last Tuesday?", "2026-04-14", None),
        ("last Wednesday", "2026-04-08", None),
        ("Tuesday last week", "2026-04-07", None),
        ("what did we discuss on Friday", "2026-04-10", None),
        ("Yesterday", "2026-04-14", None),
        ("the day before yesterday", "2026-04-13", None),
        ("what did I ask this morning", "2026-04-15", None),
        ("three days ago", "2026-04-12", None),
        ("a couple of days ago I asked about tiles", "2026-04-13", None),
        ("the recipe from 3 days back", "2026-04-12", None),
        ("what came up over the weekend", "2026-04-11", "2026-04-12"),
        ("back in early Jan", "2026-01-01", "2026-01-11"),
        ("on Sept 9th", "2025-09-09", None),
        ("the week before last", "2026-03-30", "2026-04-05"),
        ("two weeks ago", "2026-03-29", "2026-04-04"),
        ("in the last 10 days", "2026-04-05", "2026-04-15"),
        ("last week", "2026-04-06", "2026-04-12"),
        ("last weekend", "2026-04-11", "2026-04-12"),
        ("last month", "2026-03-01", "2026-03-31"),
        ("last year", "2025-01-01", "2025-12-31"),
        ("in March", "2026-03-01", "2026-03-31"),
        ("in May", "2025-05-01", "2025-05-31"),
        ("last April", "2025-04-01", "2025-04-30"),
        ("in March last year", "2025-03-01", "2025-03-31"),
        ("in Feb 2024", "2024-02-01", "2024-02-29"),
        ("mid-March", "2026-03-10", "2026-03-20"),
        ("the last week of August 2023", "2023-08-25", "2023-08-31"),
        ("last summer", "2025-06-01", "2025-08-31"),
        ("in 2023", "2023-01-01", "2023-12-31"),
        ("3/5/26", "2026-03-05", None),
        ("25/3/26", "2026-03-25", None),
        ("25.3.2026", "2026-03-25", None),
        ("on 3/5", "2026-03-05", None),
        ("2026-03-05", "2026-03-05", None),
        ("the 5th of March", "2026-03-05", None),
        ("March 5, 2024", "2024-03-05", None),
        ("5 March,2024", "2024-03-05", None),
        ("29 February", "2024-02-29", None),
        ("2026年3月5日的事", "2026-03-05", None),
        ("十二月", "2025-12-01", "2025-12-31"),
        ("上周二", "2026-04-07", None),
        ("昨天", "2026-04-14", None),
        ("三天前", "2026-04-12", None),
        ("三个月前", "2025-12-31", "2026-01-30"),
    ],
)
def test_the_likeliest_reading_comes_first(text, first, last):
    assert read(text)[0] == f"{first} {last or first}"


@pytest.mark.parametrize(
    ("text", "span"),
    [
        ("between March 2 and March 9, 2024", "2024-03-02 2024-03-09"),
        ("from January to March", "2026-01-01 2026-03-31"),
        ("from February to April 2025", "2025-02-01 2025-04-30"),
        ("2026-01-05 to 2026-02-01", "2026-01-05 2026-02-01"),
    ],
)
def test_a_range_covers_the_days_between(text, span):
    assert span in read(text)


@pytest.mark.parametrize(
    "text",
    [
        "May I ask about April, my sister?",
        "I talked to June about it",
        "these 2 may be broken",
        "The crate code is 2019.",
        "version 1.2.26 needs 1/2 cup",
        "30/30/26",
        "I was exhausted today",
        "Rehearsal is on Thursday",
        "I said it is next Friday",
    ],
)
def test_what_only_looks_like_a_past_date_names_none(text):
    assert read(text) == []


def test_both_orders_of_day_and_month_count_and_the_preferred_one_most():
    days = np.array([date(2026, 3, 5).toordinal(), date(2026, 5, 3).toordinal()], np.int32)
    assert closeness(days, named_spans("3/5/26", TODAY)).tolist() == [1, 0.5]
    assert closeness(days, named_spans("3/5/26", TODAY, day_first=True)).tolist() == [0.5, 1]


def test_closeness_is_nothing_before_or_when_unknown_and_fades_afterwards():
    day = date(2026, 1, 10).toordinal()
    days = np.array([0, day - 1, day, day + 1, day + 15, day + 90], np.int32)
    found = closeness(days, named_spans("10 January 2026", TODAY))
    assert found == pytest.approx([0, 0, 1, 0.7, 0.7 / np.e, 0])


PIECES = "0 00 31 99 999 2026 / - . march may last in on to ago years days 年 月 日 十 前 上 周"


@given(st.lists(st.sampled_from([*PIECES.split(), " ", " ", " "]), max_size=14).map("".join))
def test_any_text_gives_closeness_from_zero_to_one(text):
    days = np.arange(0, 800_000, 997, dtype=np.int32)
    found = closeness(days, named_spans(text, TODAY))
    assert 0 <= found.min() <= found.max() <= 1
