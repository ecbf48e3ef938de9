from hypothesis import given
from hypothesis import strategies as st

from recallscope.text.folding import fold
from recallscope.text.markdown import prose
from recallscope.text.passages import passages, pieces
from recallscope.text.sentences import sentences
from recallscope.text.tokens import GAP, likely_tokens
from recallscope.text.words import words
from tests.support.long_chats import markdown_reply


def cut(text, question, tokens, **options):
    wanted = dict.fromkeys(words(question), 1.0)
    return passages(pieces(text, wanted, **options), wanted, tokens)


def test_folding_joins_what_people_would_call_the_same():
    assert fold("Gar\u00adCÍA’s Łódź") == "garcia's lodz"


def test_titles_initials_and_list_numbers_end_no_sentence():
    text = 'Dr. Lee saw J. Smith, e.g. today. "Fine." Good!\n2. Stir well. 好的。走吧。'
    expected = ["Dr. Lee saw J. Smith, e.g. today.", '"Fine."', "Good!", "2. Stir well.", "好的。"]
    assert sentences(text) == [*expected, "走吧。"]


def test_prose_is_what_a_reader_would_read_aloud():
    text = "# Plan\n\n1. **Cost**: It is *cheap* at `2*3*4`.\n\n```\nx\n```\n> Use my\\_key."
    assert prose(text) == "It is cheap at 2*3*4.\nUse my_key."


def test_the_passage_that_was_asked_for_is_found_however_deep_it_lies():
    reply = markdown_reply(holding="The **valve** is brass.")
    for text in (reply, markdown_reply() * 60 + "\n\n" + reply + "\n\n" + markdown_reply() * 60):
        found = cut(text, "What is the valve made of?", 80)
        assert "The valve is brass." in found and found.startswith(GAP) and "#" not in found


def test_a_sentence_that_restates_the_input_is_not_taken_for_the_answer():
    asked = "My boiler valve leaks at night."
    reply = f"{asked}\n\n{markdown_reply(holding='Replace the washer in the valve.')}"
    assert "washer" in cut(reply, "boiler valve", 40, known=asked)


@given(st.text(st.sampled_from(list("ab .\n#*`-1|>[]钥。")), max_size=600), st.integers(10, 200))
def test_passages_keep_to_their_tokens_but_for_the_marks(text, tokens):
    for verbatim in (False, True):
        found = cut(text, "ab 钥", tokens, verbatim=verbatim)
        assert likely_tokens(found.replace(GAP, "")) <= tokens * 1.2 + 5
