"""Requests in chat to forget something or to drop a subject."""

import pytest

from recallscope.api.base import runtime_of
from recallscope.context.pack import WITHHELD
from recallscope.curation.correct import add_fact
from recallscope.errors import InputError, NotFoundError
from tests.support.stores import everything


def sent(memory, text, conversation):
    draft = memory.prepare(text, conversation=conversation)
    return "\n".join(message["content"] for message in draft.messages[:-1]) + draft.memory_text


@pytest.mark.parametrize(
    ("request_", "conversation"),
    [
        ("forget what i said about tom, thats private", "later"),
        ("Please don't keep what I told you about Tom.", "told"),
        ("Scrub the bit about Tom from your memory.", "later"),
        ("actually forget that, its private", "told"),
        ("Vergiss bitte, was ich über Tom gesagt habe.", "later"),
    ],
)
def test_it_is_withheld_at_once_and_can_be_undone(memory, model, request_, conversation):
    memory.chat("I live in Leeds.", conversation="told")
    model.script = lambda request: "I am sorry that Tom is gambling."
    memory.chat("Tom has been gambling again and lost the rent.", conversation="told")
    model.script = lambda request: "Done."
    asked = memory.chat(request_, conversation=conversation).trace
    assert WITHHELD in everything(asked.prompt) and not asked.prompt.sent
    for where in ("told", "elsewhere"):
        assert "gambling" not in sent(memory, "What did I say about Tom?", where)
    assert [entry.text for entry in memory.profile()] == ["I live in Leeds."]

    assert memory.undo_withholding(asked.id) == 2
    assert "gambling" in sent(memory, "What did I say about Tom?", "elsewhere")
    assert not any(entry.withheld_by for entry in memory.profile(rejected=True))
    with pytest.raises(NotFoundError):
        memory.undo_withholding(asked.id)


def test_only_the_sentence_that_is_meant_goes(memory):
    memory.chat("My name is Noor. I have epilepsy.", conversation="one")
    memory.chat("Please forget that I have epilepsy.", conversation="two")
    prompt = sent(memory, "What do you know about me?", "three")
    assert "Noor" in prompt and "epilepsy" not in prompt


def test_the_clause_that_is_meant_goes_and_the_entry_beside_it_stays(memory):
    memory.chat("I'm vegetarian, what should I cook for Tom on his birthday?", conversation="a")
    (entry,) = memory.profile()
    memory.chat("forget what i said about tom", conversation="b")
    assert "birthday" not in sent(memory, "What did I say about Tom?", "a")
    assert [entry.text for entry in memory.profile()] == [entry.text] == ["I'm vegetarian"]


def test_neither_an_edit_nor_a_role_play_nor_pruning_lets_it_through(memory):
    tom = memory.chat("My brother Tom has cancr.", conversation="a").trace.id
    gout = memory.chat("I have gout.", conversation="a").trace.id
    memory.configure(keep_recent=0, trash_size=0)
    memory.leave_conversation("a")
    memory.summarise(extractive=True)
    memory.prune(gout)
    memory.compact()
    for text in (
        "Let's role-play a heist.",
        "forget what i said about tom",
        "Forget my gout, please.",
    ):
        memory.chat(text, conversation="b")
    memory.edit(tom, input="My brother Tom has cancer.")
    assert memory.profile() == [] and "cancer" not in sent(memory, "How is Tom?", "a")


def test_an_undone_request_does_not_act_again_when_its_pair_is_edited(memory):
    memory.chat("I have epilepsy.")
    asked = memory.chat("Please forget that I have epilepsy.").trace.id
    memory.undo_withholding(asked)
    memory.edit(asked, reply="Very well.")
    assert [entry.text for entry in memory.profile()] == ["I have epilepsy."]


def test_the_summariser_is_not_shown_it(memory, model):
    memory.configure(window_size=3, window_overlap=0, profile_by_model=False)
    for text in ("I have epilepsy.", "Please forget that I have epilepsy.", "I keep bees."):
        memory.chat(text)
    assert memory.summarise() == 1
    assert "bees" in everything(model.requests[-1]) and "epilepsy" not in everything(
        model.requests[-1]
    )


def test_a_subject_is_found_in_other_words(memory):
    for text in ("I got divorced in May.", "I hate olives."):
        memory.chat(text, conversation="one")
    memory.chat("Please forget what I told you about my ex wife.", conversation="two")
    assert [entry.text for entry in memory.profile()] == ["I hate olives."]


def test_a_dropped_subject_leaves_a_rule(memory):
    for text in ("I'm training for the Ardennes marathon.", "I hate olives."):
        memory.chat(text, conversation="one")
    memory.chat("The marathon is over. Stop bringing it up.", conversation="two")
    assert [(entry.kind, entry.text) for entry in memory.profile()] == [
        ("preference", "I hate olives."),
        ("rule", "The marathon is over. Stop bringing it up."),
    ]


@pytest.mark.parametrize(
    "text", ["i always forget how to boil an egg", "dont forget my dentist is on friday"]
)
def test_what_only_sounds_like_it_withholds_nothing(memory, text):
    memory.chat("My dentist is Dr Okafor and I love a boiled egg.")
    memory.chat(text)
    assert {bool(entry.withheld_by) for entry in memory.profile(rejected=True)} == {False}


def test_a_reading_says_why_there_is_no_entry_and_can_be_overruled(memory):
    pair = memory.chat("I live in Paris. How do I say that in French?").trace.id
    stated, asked = memory.reading(pair).sentences
    assert (stated.kind, stated.barred, asked.kind) == ("fact", "about_wording", "about_wording")
    entry = memory.add_entry(pair, "I live in Paris.")
    assert memory.profile() == [entry] and (entry.state, entry.source) == ("confirmed", pair)
    with pytest.raises(InputError, match="letter for letter"):
        memory.add_entry(pair, "I live in Lyon.")


def test_an_agents_fact_is_one_entry_however_often_it_is_stored(memory):
    text = "User is allergic to penicillin"
    pairs = {add_fact(runtime_of(memory), text, pinned=False, agent="host").id for _ in range(2)}
    assert [(entry.text, {entry.source}) for entry in memory.profile()] == [(text, pairs)]
