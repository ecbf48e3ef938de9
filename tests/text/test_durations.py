"""How long something holds, in other languages."""

import pytest

from recallscope.text.day_words import durations_in_english


@pytest.mark.parametrize(
    ("text", "month"),
    [
        ("bis Ende März", "mar"),
        ("hasta diciembre", "dec"),
        ("jusqu'en août", "aug"),
        ("fino a settembre", "sep"),
        ("tot maart", "mar"),
        ("до мая", "may"),
    ],
)
def test_a_month_after_until_is_read(text, month):
    assert durations_in_english(text).startswith(f"until {month}")


@pytest.mark.parametrize(
    "text", ["jusqu'à maintenant", "bis zum Marathon", "hasta decidirme", "fino a sette"]
)
def test_a_word_that_only_starts_like_a_month_is_none(text):
    assert "until" not in durations_in_english(text)
