"""Words that the user rejected or corrected in the profile reach the model by no other way."""

import pytest


def everything_sent(memory, text, **options):
    return "\n".join(message["content"] for message in memory.prepare(text, **options).messages)


@pytest.fixture
def told(memory, model):
    """A claim, a reply that repeats it, an echo in another chat, and summaries of them."""
    model.script = lambda request: "Lidl is a good employer. How can I help?"
    memory.chat("I work at Lidl. My bike is green.", conversation="first")
    model.script = lambda request: "At Lidl, you said."
    memory.chat("Where do I work?", conversation="second")
    model.script = lambda request: "The user is employed by Lidl. They have a green bike."
    memory.start_conversation()
    memory.summarise()
    assert all("Lidl" in one.text for one in memory.summaries()) and memory.summaries()
    return memory


@pytest.mark.parametrize("conversation", ["first", "second", "new"])
@pytest.mark.parametrize("changes", [{}, {"skip_unneeded": False}, {"preset": "classic"}])
def test_rejected_words_are_not_sent(told, conversation, changes):
    options = {"conversation": conversation, "expansion_weight": 0, **changes}
    assert "Lidl" in everything_sent(told, "Who do I work for?", **options)
    told.update_entry(told.profile()[0].id, state="rejected")
    assert "Lidl" not in everything_sent(told, "Who do I work for?", **options)
    assert "My bike is green." in everything_sent(told, "What colour is my bike?", **options)


def test_corrected_words_are_sent_in_their_new_form_alone(told):
    told.update_entry(told.profile()[0].id, text="I work at Aldi.")
    sent = everything_sent(told, "Do I work at Lidl or somewhere else?", conversation="new")
    assert "I work at Aldi." in sent and sent.count("Lidl") == 1


def test_taking_a_rejection_back_restores_the_words(told):
    entry = told.profile()[0]
    told.update_entry(entry.id, state="rejected")
    told.update_entry(entry.id, state="found")
    assert "I work at Lidl." in everything_sent(told, "Where do I work?", conversation="new")
    assert told.pairs()[0].input == "I work at Lidl. My bike is green."


def test_the_model_is_told_that_nothing_was_found_when_all_of_it_was_rejected(memory):
    memory.chat("I live in Utrecht.", conversation="first")
    memory.update_entry(memory.profile()[0].id, state="rejected")
    trace = memory.chat("Where do I live?", conversation="new").trace
    assert trace.prompt.sent == () and trace.search.declined.kind == "nothing_found"
    assert memory.replay().exact


def test_a_regenerated_turn_keeps_the_words_that_were_typed(memory):
    memory.chat("I hate olives. What pasta is good?")
    memory.update_entry(memory.profile()[0].id, state="rejected")
    assert memory.regenerate().trace.input == "I hate olives. What pasta is good?"
