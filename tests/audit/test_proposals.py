import pytest

from recallscope.errors import InputError
from tests.support.long_chats import errands, long_pairs
from tests.support.pages import button, finish_jobs, open_page, run
from tests.support.stores import add_pairs

TOLD = "Our neighbour Ottilie lent me a brass sextant for the regatta."
CAME_BACK = "How should I thank Ottilie when I return the sextant?"


@pytest.fixture
def house(memory):
    memory.configure(profile=False)
    add_pairs(memory, long_pairs([TOLD, *errands(14), CAME_BACK]), left=True)
    return memory


def test_a_later_turn_that_came_back_to_a_fact_is_a_check(house):
    first, *_, last = house.pairs()
    check = next(one for one in house.propose_checks(5, by_model=False) if one.asked_in == last.id)
    assert (check.question, check.expected, check.generated) == (
        CAME_BACK,
        (first.id,),
        "later turn",
    )
    assert house.checks() == []
    house.keep_checks([check])
    assert house.checks() == [check]
    house.add_fact("My dentist is Dr Pellow.")
    (other,) = house.propose_checks(5, by_model=False)
    assert other.question == "What did I tell you about Dr Pellow?"


def test_no_link_is_proposed_while_the_relevance_model_is_off(house):
    house.configure(rerank=False)
    house.add_fact("My dentist is Dr Pellow.")
    assert [one.generated for one in house.propose_checks(5, by_model=False)] == ["profile"]


def test_inputs_that_share_only_small_numbers_and_units_are_no_return(memory):
    told, later = "The pills are 2.5 mg, twice a day for a week.", "Is parking £5 a day, all week?"
    add_pairs(memory, long_pairs([told, *errands(14), later]), left=True)
    with pytest.raises(InputError, match="came back"):
        memory.propose_checks(by_model=False)


def test_a_model_writes_some_questions_and_they_say_so(house, model):
    model.script = lambda request: "Sure. Which room was that in?"
    written = [one for one in house.propose_checks(6, by_model=True) if one.generated == "model"]
    assert written and {one.question for one in written} == {"Which room was that in?"}


def test_a_forget_reaches_a_generated_check(house):
    proposed = house.propose_checks(5, by_model=False)
    house.keep_checks(proposed)
    house.forget(ids=house.pairs()[-1].id)
    assert all("thank" not in check.question for check in house.checks())
    with pytest.raises(InputError, match="erased since"):
        house.keep_checks(proposed)


def test_an_empty_store_has_nothing_to_propose(memory):
    with pytest.raises(InputError, match="no statement"):
        memory.propose_checks(by_model=False)


def test_the_command_runs_them_and_saves_only_on_request(house, cli):
    words = ("eval", "--generate", 4, "--json", "--store", house.path)
    house.add_fact("I live in Tromsø.")
    questions = [one["question"] for one in cli(*words).json["checks"]]
    assert questions == ["Where do I live?", CAME_BACK] and house.checks() == []
    cli(*words, "--save")
    assert [one.question for one in house.checks()] == questions


def test_the_page_proposes_and_keeps(house):
    app = open_page(house, "tuning")
    next(one for one in app.button if one.label.startswith("Propose")).click()
    finish_jobs(run(app))
    label = next(one.label for one in app.button if one.label.startswith("Keep"))
    button(app, label).click()
    run(app)
    assert (label, len(house.checks())) == ("Keep 1 check", 1)
