import pytest

from recallscope.text.names import count_names_and_numbers, key_terms, lacks


def test_key_terms_are_names_numbers_and_dates():
    terms = key_terms(
        "The word is quince-58. We met Ada in Leeds last week at 9:30, and paid 12.50."
    )
    assert terms == ["quince-58", "Ada", "Leeds", "last week", "9:30", "12.50"]
    assert lacks("Adam went to leeds with Zoe.", ["Ada", "Leeds", "Zoë"]) == ["Ada"]


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("I met Łukasz, Иван and Dr. Okafor.", ["Łukasz", "Иван", "Okafor"]),
        ("Łukasz is coming. Dr. Okafor is not.", ["Łukasz", "Okafor"]),
        ("Вчера приходил Иван.", ["Иван"]),
        ("Ask Mary O'Neil.", ["Mary", "O'Neil"]),
        ("### Key Considerations\n\n1. Check the seal.\n2) Order 12 bolts.", ["12"]),
        ("**Why It Fits**\n\n- **Total Cost**: about $40 in Porto", ["40", "Porto"]),
        ("Try this:\n```python\nlimit = Money(30)\n```\nNote: Then stop.", []),
    ],
)
def test_markup_and_code_hold_no_name_or_number(text, terms):
    assert key_terms(text) == terms


def test_many_texts_are_read_alike():
    texts = ["we met Łukasz", "видел Ивана", "Dr. Okafor", "## The Big Plan\n1. stir it\n2. wait"]
    assert (count_names_and_numbers(texts) > 0).tolist() == [True, True, True, False]
