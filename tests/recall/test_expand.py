"""Expansion, and its visible fallbacks."""

import pytest

from recallscope.errors import CancelledError, ModelUnavailableError
from recallscope.models.chat import Completion
from recallscope.models.embedder import DEFAULT_EMBEDDER, shared_embedder
from recallscope.models.scripted import ScriptedModel
from recallscope.reading.read import Reader
from recallscope.recall.expand import Expansion, expand
from recallscope.records.memory import Pair
from recallscope.records.recall import Reading
from recallscope.settings import Settings
from recallscope.text.tokens import count_tokens

READER = Reader(shared_embedder(DEFAULT_EMBEDDER))
EXPANDING = Settings(expansion_weight=0.3)
FACT = Reading(kind="fact", confidence=1)
LAST = Pair(id="last", conversation="pets", input="My cat is Pebble.", reply="A fine name.")


def expanded(answer):
    return expand(
        ScriptedModel(lambda request: answer), READER, EXPANDING, "How old is she?", FACT, LAST
    )


def failing(error):
    def script(request):
        raise error

    return ScriptedModel(script)


def test_the_model_is_given_the_last_pair_the_input_and_the_instruction(model):
    expand(model, READER, EXPANDING, "How old is she?", FACT, LAST)
    (request,) = model.requests
    assert request.messages[0].content == (
        "User: My cat is Pebble.\nAssistant: A fine name.\nUser: How old is she?\n\n"
        "Create three short sentences that accurately describe the topic, content, and if "
        "mentioned the date and time that are present in the current conversation"
    )
    assert request.context_tokens == Settings().context_tokens


def test_no_model_is_asked_when_expansion_is_off(model):
    assert expand(model, READER, Settings(expansion_weight=0), "Who?", FACT, None) == Expansion()
    assert (
        expand(model, READER, EXPANDING, "Hello!", Reading(kind="small_talk", confidence=1), LAST)
        == Expansion()
    )
    assert not model.requests


def test_a_long_exchange_is_cut_to_fit_the_smallest_context(model):
    long = Pair(id="long", conversation="pets", input="word " * 9000, reply="钥匙" * 9000)
    expand(
        model,
        READER,
        EXPANDING.changed(context_tokens=512, reply_tokens=64),
        "again " * 9000,
        FACT,
        long,
    )
    (request,) = model.requests
    assert count_tokens(request.messages[0].content) + request.reply_tokens < 512


@pytest.mark.parametrize(
    "sentences",
    [
        ("Pebble is a cat.", "Dr. Lee saw her.", "She weighs 3.5 kg."),
        ("The user is sorry about missing the dentist.", "They cannot remember the day."),
        ("用户有一只猫。", "猫叫小石。"),
    ],
)
def test_clean_sentences_are_used_with_no_note(sentences):
    assert expanded(" ".join(sentences)) == Expansion(sentences)


@pytest.mark.parametrize(
    ("answer", "flaw"),
    [
        ("Here they are:\n1. Pebble is a cat.\n2) Her age is asked.", "came as a list"),
        ("- **Pebble** is a cat.\n- Her age is asked.", "came as a list"),
        ("1. Pebble is a cat. 2. Her age is asked.", "came as a list"),
        ("Pebble is a cat. Pebble is a cat. Her age is asked.", "repeats"),
        ("Pebble is a cat. Her age is asked. No date or time is mentioned.", "filler"),
        (Completion(text="Pebble is a cat. Her age is asked. The", finish="length"), "cut off"),
    ],
)
def test_whole_sentences_are_saved_from_flawed_output_and_that_shows(answer, flaw):
    expansion = expanded(answer)
    assert expansion.sentences == ("Pebble is a cat.", "Her age is asked.")
    (fallback,) = expansion.fallbacks
    assert fallback.stage == "expansion"
    assert flaw in fallback.reason


@pytest.mark.parametrize(
    "answer",
    [
        "",
        "1.\n2.\n3.",
        "...",
        "I’m sorry, but I can’t help with that.",
        "I apologise, but there is too little to go on.",
        "That isn't something I can do.",
        "Es tut mir leid, dabei kann ich nicht helfen.",
        "抱歉，我无法完成这个请求。",
        Settings().expansion_prompt + ".",
        "cat " * 200,
        Completion(text="The shed is", finish="length"),
    ],
)
def test_unusable_output_is_dropped_and_that_shows(answer):
    expansion = expanded(answer)
    assert expansion.sentences == ()
    assert [fallback.stage for fallback in expansion.fallbacks] == ["expansion"]


def test_a_failing_model_costs_only_the_expansion():
    expansion = expand(
        failing(ModelUnavailableError("Nothing answers.")), READER, EXPANDING, "Who?", FACT, None
    )
    assert expansion.sentences == ()
    assert "Nothing answers" in expansion.fallbacks[0].reason


def test_cancelling_is_not_mistaken_for_a_failure():
    with pytest.raises(CancelledError):
        expand(failing(CancelledError("Stopped.")), READER, EXPANDING, "Who?", FACT, None)
