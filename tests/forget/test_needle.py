import pytest
from hypothesis import given
from hypothesis import strategies as st

from recallscope.forget.needle import Needle, redact
from tests.support.stores import add_pairs


@pytest.mark.parametrize(
    ("needle", "text", "left"),
    [
        ("Ann", "Ann's planning; ANN, *Ann* and 和Ann在", "#'s planning; #, *#* and 和#在"),
        ("Ann", "Anne and Joanna", "Anne and Joanna"),
        ("cat", "Cats, a cat, a category", "#, a #, a category"),
        ("divorce", "divorced or divorcing", "# or #"),
        ("William", "Williams met William", "Williams met #"),
        ("Don", "I don’t know Don", "I don’t know #"),
        ("José García", "Jose Garcia; José **García**!", "#; #**!"),
        ("José García", "> ask Jose\u0301\n> Gar\u00adcía now", "> ask # now"),
        ("Jose Garcia", "Ｊｏｓé\u200b García ﬁne", "# ﬁne"),
        ("Straße", "STRASSE, große Straße", "#, große #"),
        ("my_key", r"`my_key` or my\_key, not dummy_keyboard", "`#` or #, not dummy_keyboard"),
        ("King Street", "He is king. Street food.", "He is king. Street food."),
        ("4172", "pin=A41729", "pin=A#9"),
        ("4111 1111", "4111-1111 or 41111111", "# or #"),
        ("5551234567", "(555) 123.4567, 555-123-4567", "(#, #"),
        ("John Smith", "john.smith@corp.test", "#@corp.test"),
        ("Mary O'Neil", "Mary ONeil", "#"),
        ("AT&T", "AT&amp;T", "#"),
        ("Stan", r'"Hello\nStan"', r'"Hello\n#"'),
        ("3.5", "35 or 3.5", "35 or #"),
        ("C++", "C and C++", "C and #"),
        ("钥匙", "蓝色钥匙在哪", "蓝色#在哪"),
        ("Иван", "ИВАН и Иваново", "# и Иваново"),
        ("🦊", "a🦊b", "a#b"),
    ],
)
def test_what_goes_and_what_stays(needle, text, left):
    assert redact(text, Needle(needle).spans(text)).replace("[forgotten]", "#") == left


@given(st.text(max_size=12), st.text(min_size=1, max_size=12), st.text(max_size=12))
def test_a_text_that_stands_by_itself_is_always_found_and_taken_out(before, text, after):
    needle, whole = Needle(text), f"{before} ; {text} ; {after}"
    if needle:
        assert needle.is_in(whole)
        assert not needle.is_in(
            redact(whole, needle.spans(whole)).replace(
                "[forgotten]", "\0" if "\0" not in text else "q"
            )
        )


def test_matches_inside_words_are_listed_and_left_unless_asked_for(quick):
    named, within = add_pairs(quick, [("Ask Ann.", ""), ("The planning is done.", "")])
    plan = quick.forget("Ann")
    assert (plan.pairs, plan.inside_words, quick.pairs()) == ((named,), (within,), [within])
    shown = [touch.text[start:end] for touch in plan.touches for start, end in touch.matches]
    assert shown == ["Ann", "ann"]
    assert quick.forget("Ann").empty
    assert quick.forget("Ann", anywhere=True).pairs == (within,)
