from tests.support.long_chats import errands, long_pairs
from tests.support.stores import add_pairs

PARTY = ("The party is on King Street.", "Noted.")


def test_a_shared_common_word_is_no_echo(quick, model):
    (party,) = add_pairs(quick, [PARTY])
    model.script = lambda request: "Move the king to e2."
    quick.chat("What is my best move?", conversation="garden")
    _, repeat = add_pairs(quick, [("A play?", "King Lear."), ("Where to?", "To King Street.")])
    assert quick.forget_plan(ids=party.id).echoes == (repeat,)
    assert quick.forget("party is on King Street", echoes=True).pairs == (party, repeat)


def test_a_plain_word_counts_only_where_the_pair_was_in_the_prompt(quick, model):
    (told,) = add_pairs(quick, [("I keep the spare key under the geranium.", "")], left=True)
    model.script = lambda request: "Look beneath the geranium."
    turn = quick.chat("Where do I keep the spare key?").trace
    assert [pair.id for pair in quick.forget_plan(ids=told.id).echoes] == [turn.id]
    quick.forget(ids=turn.id)
    add_pairs(quick, [("Name a flower.", "A geranium.")], conversation="quiz")
    assert quick.forget_plan(ids=told.id).echoes == ()


def test_an_assistants_stock_phrases_are_no_echo(quick):
    talk = long_pairs(errands(40))
    add_pairs(quick, talk[:10], conversation="first")
    add_pairs(quick, talk[10:], conversation="second")
    assert quick.forget_plan(conversation="first").echoes == ()
