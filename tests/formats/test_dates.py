"""Times keep what the file says, and gain nothing that it does not."""

import pytest

from recallscope.errors import FormatError
from recallscope.formats.faults import AmbiguousDateError
from tests.support.exports import lines, pairs_of


def times(*written, **options):
    rows = ({"time": time, "input": "Q", "reply": "A"} for time in written)
    return [pair.time and pair.time.isoformat() for pair in pairs_of(lines(*rows), **options)]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("2024-03-10T00:30+08:00", "2024-03-10T00:30:00+08:00"),
        ("2024-03-10 00:30:00Z", "2024-03-10T00:30:00+00:00"),
        ("2024-03-10", "2024-03-10T00:00:00"),
        ("2024/3/10 9:05", "2024-03-10T09:05:00"),
        ("2024.03.10", "2024-03-10T00:00:00"),
        ("20240310", "2024-03-10T00:00:00"),
        ("2024年3月10日 09:05", "2024-03-10T09:05:00"),
        ("10 March 2024, 00:30", "2024-03-10T00:30:00"),
        ("10-Mar-24", "2024-03-10T00:00:00"),
        ("Mar 10, 2024 at 2:20\u202fPM EST", "2024-03-10T14:20:00-05:00"),
        ("10 Mar 2024 14:20 IST", "2024-03-10T14:20:00"),
        ("Sun Mar 10 2024 00:30:00 GMT+0800 (China Standard Time)", "2024-03-10T00:30:00+08:00"),
        ("25/03/2024 14:05", "2024-03-25T14:05:00"),
        ("3/25/24, 2:05 PM", "2024-03-25T14:05:00"),
        ("14:05 25-03-2024", "2024-03-25T14:05:00"),
        ("01.02.2024", "2024-02-01T00:00:00"),
        ("04/04/2024", "2024-04-04T00:00:00"),
        ("45361.5", "2024-03-10T12:00:00"),
        ("June 19, 2023 2:20pm", "2023-06-19T14:20:00"),
        ("2024-7-12@01h31m37s", "2024-07-12T01:31:37"),
        ("2024-6-5 @14h 56m 50s 68ms", "2024-06-05T14:56:50.068000"),
        *((blank, None) for blank in (None, "", "N/A", 0, float("nan"))),
    ],
)
def test_spellings(written, meant):
    assert times(written) == [meant]


@pytest.mark.parametrize(
    "written",
    [
        "March 2024",
        "10 March",
        "14:05",
        "Monday",
        "2024",
        "2024-13-01",
        "31/02/2024",
        "0001-01-01",
        1e300,
        True,
    ],
)
def test_a_partial_or_impossible_date_is_not_completed(written):
    with pytest.raises(FormatError, match=r"line 1: the time .* is not a whole date"):
        times(written)


def test_an_ambiguous_date_is_named_with_the_option_that_settles_it():
    message = 'line 2: the date "01/02/2024" is ambiguous, 1 February or 2 January; .*--day-first'
    with pytest.raises(AmbiguousDateError, match=message):
        times("2024-01-05", "01/02/2024")
    assert times("01/02/2024", day_first=True) == ["2024-02-01T00:00:00"]
    assert times("01/02/2024", day_first=False) == ["2024-01-02T00:00:00"]


def test_a_later_date_settles_the_order_unless_another_disagrees():
    assert times("01/02/2024", "25/02/2024")[0] == "2024-02-01T00:00:00"
    assert times("01/02/2024", "02/25/2024")[0] == "2024-01-02T00:00:00"
    with pytest.raises(AmbiguousDateError):
        times("01/02/2024", "25/02/2024", "02/25/2024")
    with pytest.raises(FormatError, match="cannot have its day first"):
        times("02/25/2024", day_first=True)


def test_a_zone_places_only_the_times_that_have_no_local_offset():
    written = (1710001800, 1710001800_000, "2024-07-01T09:00", "2024-07-01T09:00-04:00")
    assert times(*written, timezone="Europe/Paris") == [
        "2024-03-09T17:30:00+01:00",
        "2024-03-09T17:30:00+01:00",
        "2024-07-01T09:00:00+02:00",
        "2024-07-01T09:00:00-04:00",
    ]


def test_a_date_column_and_a_time_column_are_one_time():
    (pair,) = pairs_of("Date,Time,Question,Answer\n25/03/2024,2:05 pm,Q,A\n", "chat.csv")
    assert pair.time.isoformat() == "2024-03-25T14:05:00"


def test_an_instant_that_a_zone_would_push_past_the_last_year_stays_as_written():
    message = {"role": "user", "content": "Q", "time": "2199-12-31T23:00Z"}
    assert pairs_of([message], timezone="+08:00")[0].time.isoformat() == "2199-12-31T23:00:00+00:00"
