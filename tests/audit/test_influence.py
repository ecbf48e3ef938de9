import pytest

from recallscope import Memory
from recallscope.errors import CancelledError, InputError
from tests.support.ollama import ollama  # noqa: F401
from tests.support.stores import add_pairs, everything

OPENINGS = ("Well,", "As I recall,", "Let me think:", "Right,")


def reader(request):
    knows = "Miso" in everything(request)
    opening = OPENINGS[request.options.get("seed", 0) % 4]
    return f"{opening} {'your cat is Miso.' if knows else 'I cannot say.'}"


@pytest.fixture
def turn(home_life, model):
    model.script = reader
    home_life.edit(home_life.summaries()[0].id, text="They talked of home.")
    return home_life.chat("What is my cat called?", temperature=0, skip_unneeded=False).trace


def test_a_memory_that_the_reply_uses_mattered(home_life, turn, ids, model):
    model.requests.clear()
    found = home_life.influence(ids["cat"])
    assert (found.mattered, found.borrowed) == (True, ("Miso",))
    assert found.p_value == pytest.approx(2 / 70)
    assert min(found.between) > 0
    assert [request.options["seed"] for request in model.requests] == [0, 1, 2, 3] * 2
    assert model.requests[0].messages == turn.prompt.messages


def test_a_memory_that_the_reply_ignores_did_not(home_life, turn):
    found = home_life.influence(turn.search.drawn[-1])
    assert found.with_memory == found.without_memory
    assert (found.mattered, found.borrowed) == (False, ())
    assert min(found.within) > 0
    assert len(found.with_memory) == 4 and found.p_value > 0.5


def test_it_can_be_stopped_in_the_middle_of_a_reply(home_life, turn, ids, model):
    model.requests.clear()

    def stop(progress):
        if model.requests:
            raise CancelledError("Stopped.")

    with pytest.raises(CancelledError):
        home_life.influence(ids["cat"], progress=stop)
    assert len(model.requests) == 1


def test_only_a_recalled_memory_can_be_taken_away(home_life, turn, ids):
    absent = next(pair for pair in home_life.pairs() if pair.id not in turn.prompt.sent)
    with pytest.raises(InputError, match="not recalled"):
        home_life.influence(absent.id)
    with pytest.raises(InputError, match="from 2 to 8"):
        home_life.influence(ids["cat"], seeds=1)


@pytest.mark.ollama
def test_a_real_model_names_the_cat_only_with_the_memory(ollama, tmp_path):  # noqa: F811
    options = {"model": ollama.model, "ollama": ollama.url, "background": False}
    with Memory.open(tmp_path / "store", **options) as memory:
        (cat,) = add_pairs(memory, [("My cat is called Miso.", "Your cat is called Miso.")])
        memory.start_conversation()
        memory.configure(expansion_weight=0, reply_tokens=24, reply_temperature=0)
        memory.chat("What is my cat called?")
        found = memory.influence(cat.id, seeds=2)
    assert found.mattered
    assert "Miso" in found.borrowed
