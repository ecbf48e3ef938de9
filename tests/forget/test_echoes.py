from tests.support.long_chats import errands, long_pairs
from tests.support.residue import places_holding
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


def test_a_sure_echo_loses_the_repeated_words_and_keeps_the_rest(quick, model):
    (told,) = add_pairs(quick, [("My dentist is Dr Imke Vasterling.", "Noted.")])
    model.script = lambda r: "Ring Dr Vasterling. Rest today." if r.purpose == "chat" else "Ok."
    echo = quick.chat("My tooth hurts.", conversation="garden").trace.id
    model.script = lambda request: "Ok."
    quick.chat("Thanks.", conversation="garden")
    quick.leave_conversation("garden")
    quick.summarise(extractive=True)
    assert quick.forget_plan(ids=told.id, keep=echo).redacted == ()
    plan = quick.forget_plan(ids=told.id)
    (touch,) = (one for one in plan.touches if one.fate == "loses echo")
    assert [touch.text[a:b] for a, b in touch.matches] == ["Vasterling"]
    quick.forget(plan)
    assert plan.redacted == (quick.get(echo),)
    assert quick.get(echo).text == "My tooth hurts.\nRing Dr [forgotten]. Rest today."
    assert quick.trace(echo).reply == quick.get(echo).reply
    assert places_holding(quick.path, "vasterling") == []
    assert quick.check().ok and quick.pending().vectors == 0


def test_a_name_that_many_replies_repeat_goes_from_all_of_them(quick):
    replies = [(f"Question {n}?", f"Step {n}: ask Dr Vasterling.") for n in range(6)]
    told, *_ = add_pairs(quick, [("My dentist is Dr Vasterling.", "Noted."), *replies])
    assert len(quick.forget(ids=told.id).redacted) == len(quick.pairs()) == 6
    assert places_holding(quick.path, "vasterling") == []


def test_the_command_shows_how_an_echo_will_read(quick, cli):
    told, _ = add_pairs(quick, [PARTY, ("Where to?", "To King Street.")])
    shown = cli("forget", "--id", told.id, "--store", quick.path).err
    assert "To «King Street»." in shown and "A reply will read: To [forgotten]." in shown
