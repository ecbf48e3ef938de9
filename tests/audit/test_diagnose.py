from datetime import timedelta

import pytest

from recallscope.api.base import snapshot_of
from recallscope.audit.diagnose.asked_for import unmentioned
from recallscope.context.pack import DOUBTFUL
from recallscope.errors import InputError
from recallscope_workbench.figures.vitals import vitals_figure
from tests.support.long_chats import errands, long_pairs
from tests.support.pages import button, finish_jobs, open_page, run, words
from tests.support.sample import sample, sample_store  # noqa: F401
from tests.support.stores import START, add_pairs

BIKE = "I keep my bicycle in the cellar of the bakery on Elm Street."
ASKED, DENIAL = "Where do I keep my bicycle?", "I'm sorry, I don't have that information."


@pytest.fixture
def house(memory):
    memory.configure(profile=False)
    add_pairs(memory, long_pairs([BIKE, *errands(8)]), left=True)
    return memory


def turn(memory, said, reply, conversation="now", **changes):
    return memory.record(memory.prepare(said, conversation=conversation, **changes), reply).trace


def kinds(memory):
    return [(problem.kind, problem.turn) for problem in memory.diagnose()]


def test_good_turns_and_a_true_denial_are_no_problem(house):
    turn(house, ASKED, "In the cellar of the bakery.")
    turn(house, "No thanks, that is all.", "Goodbye.")
    turn(house, "What is my blood group?", DENIAL)
    found = house.diagnose()
    assert found.sentence == "No problem was found in 3 turns, or in the store."
    assert [one.number for one in found.turns] == [1, 2, 3]


def test_a_denial_of_what_was_in_the_prompt_is_told_from_a_miss(house):
    ignored = turn(house, ASKED, DENIAL, "one")
    assert kinds(house) == [("ignored", ignored.id)]
    assert house.diagnose()[0].memory == house.pairs()[0].id


def test_misses_with_one_cause_are_named_once_and_the_remedy_works(house, clock):
    house.configure(n=0)
    first = turn(house, ASKED, DENIAL, "one")
    clock.now += timedelta(days=1)
    second = turn(house, "Which cellar is my bicycle in?", "I have no record of that.", "two")
    [problem] = house.diagnose()
    assert (problem.kind, problem.turns) == ("missed", (first.id, second.id))
    house.configure(**problem.changes)
    assert "Elm Street" in house.prepare(ASKED, conversation="three").memory_text
    house.configure(n=5)
    assert house.diagnose()[0].changes == {}


@pytest.mark.parametrize(
    ("then", "kind"),
    [
        ("No, it is not in the shed.", "corrected"),
        ("You've mixed that up with the mower.", "corrected"),
        ("I swear I told you last week.", "corrected"),
        ("The cellar, not the shed!", "corrected"),
        ("你记错了", "corrected"),
        ("Where is it that I keep my bicycle?", "asked_again"),
    ],
)
def test_the_users_reaction_marks_the_turn_before(house, then, kind):
    wrong = turn(house, ASKED, "In the shed.")
    turn(house, then, "In the cellar, then.")
    assert kinds(house) == [(kind, wrong.id)]


def test_a_reply_that_goes_by_a_superseded_value(house):
    add_pairs(house, [("My dentist appointment is on 12 June.", "Noted.")], conversation="a")
    later = START + timedelta(days=3)
    [moved] = add_pairs(
        house,
        [("The dentist appointment moved to 19 June.", "Noted.")],
        conversation="b",
        start=later,
    )
    stale = turn(house, "When is my dentist appointment?", "It is on 12 June.")
    [problem] = house.diagnose()
    assert (problem.kind, problem.turn, problem.memory) == ("superseded", stale.id, moved.id)


@pytest.mark.parametrize(
    ("later", "is_stale"),
    [
        ("I have spent $210 of my garden budget, and its limit is $300.", False),
        ("My garden budget went from $250 to $300, and I have spent $210.", False),
        ("My garden budget went from $300 to $450.", True),
        ("My garden budget is $450, not $300.", True),
    ],
)
def test_a_value_said_again_beside_another_number_still_holds(house, later, is_stale):
    add_pairs(house, [("My garden budget is $300.", "Noted.")], conversation="a")
    add_pairs(house, [(later, "Noted.")], conversation="b", start=START + timedelta(days=3))
    asked = turn(house, "What is my garden budget?", "It is $300.")
    assert kinds(house) == [("superseded", asked.id)] * is_stale


@pytest.mark.parametrize(
    ("told", "asked", "reply", "is_stale"),
    [
        (
            ["My budget for garden plants is $300.", "I got garden plants for $45."],
            "What is my budget for garden plants?",
            "It is $300.",
            False,
        ),
        (
            [
                "The choir rehearsal starts at 6 pm.",
                "The choir rehearsal now starts at 7 pm.",
                "I missed the start of the choir rehearsal on March 6.",
            ],
            "When does the choir rehearsal start?",
            "At 6 pm.",
            True,
        ),
        (
            ["The choir has 24 singers.", "The choir's singers met on 9 March."],
            "How many singers has the choir?",
            "It has 24.",
            False,
        ),
    ],
)
def test_a_number_of_another_sort_changes_nothing(house, told, asked, reply, is_stale):
    for day, said in enumerate(told):
        add_pairs(house, [(said, "Noted.")], conversation=said, start=START + timedelta(days=day))
    answered = turn(house, asked, reply)
    assert kinds(house) == [("superseded", answered.id)] * is_stale


def test_a_question_on_the_user_is_not_surely_answered_by_a_word_said_of_others(memory):
    add_pairs(memory, long_pairs(["My cousins live in Tromsø, and miss the sun.", *errands(8)]))
    turn(memory, "Where do I live?", DENIAL)
    [problem] = memory.diagnose()
    assert "profile has no entry" in problem.doubt


def test_turns_that_were_not_timed_get_no_empty_chart(house):
    turn(house, ASKED, "In the cellar.")
    assert "first word" not in vitals_figure(house.diagnose()).to_json()
    house.chat(ASKED)
    assert "first word" in vitals_figure(house.diagnose()).to_json()


def test_a_secret_outranks_a_wasted_prompt_and_looking_writes_nothing(house, model, cli):
    greeting = turn(house, "hi", "Hello.", preset="classic", expansion_weight=0)
    add_pairs(house, [("Use ghp_" + "a1B2c3D4e5F6" * 3, "Done.")], conversation="keys")
    before, asked = snapshot_of(house).position, len(model.requests)
    problems = cli("diagnose", "--json", "--store", house.path).json["problems"]
    assert [one["kind"] for one in problems] == ["secret", "wasted_prompt"]
    assert problems[1]["turn"] == greeting.id and "a1B2c3D4e5F6" not in str(problems)
    assert (snapshot_of(house).position, len(model.requests)) == (before, asked)
    with pytest.raises(InputError, match="1 or more"):
        house.diagnose(turns=0)


def test_the_page_lists_a_miss_and_applies_its_remedy(house):
    house.configure(n=0)
    turn(house, ASKED, DENIAL)
    app = finish_jobs(open_page(house, "diagnose"))
    assert "Missed recall" in words(app) and "Elm Street" in words(app)
    button(app, "Apply").click()
    run(app)
    assert house.settings.n > 0


def test_the_memory_that_answers_the_question_beats_one_that_matches_its_preamble(sample):  # noqa: F811
    problem = sample.diagnose(turns=5)[0]
    assert problem.kind == "missed" and "allergic" in sample.get(problem.memory).input


def test_an_entry_of_the_profile_answers_a_question_in_other_words(memory):
    add_pairs(memory, long_pairs(["I'm a dental nurse, and I need a checklist.", *errands(8)]))
    asked = turn(memory, "Remind me, what is my occupation?", DENIAL, "one")
    assert DOUBTFUL not in asked.prompt.messages[-1].content
    turn(memory, "What is the password of my work laptop?", DENIAL, "two")
    assert kinds(memory) == [("ignored", asked.id)]
    assert "dental nurse" in memory.diagnose()[0].sentence


@pytest.mark.parametrize(
    ("question", "lacking"),
    [
        ("What was the weather like when I left my bicycle in the bakery's cellar?", "weather"),
        ("Which lock or chain did I use in the cellar of the Elm Street bakery?", "lock or chain"),
        ("What is the fee charged for a bicycle in the bakery's cellar on Elm Street?", "fee"),
        ("Which street is the bakery on, in whose cellar I keep my old bicycle?", None),
        ("What time did I leave the bicycle in the bakery's cellar on Elm Street?", None),
        ("What makes my bicycle rust in the cellar of the bakery on Elm Street?", None),
        ("What vehicle do I keep there?", None),
    ],
)
def test_what_is_asked_for_is_told_from_the_subject(question, lacking):
    assert unmentioned(question, BIKE) == lacking


def test_a_denial_of_a_detail_never_given_comes_last_unless_the_user_objects(house):
    sure = turn(house, ASKED, DENIAL, "one")
    asked = "What rent do I pay to keep my bicycle in the cellar of the bakery?"
    doubtful = turn(house, asked, DENIAL, "two", n=0)
    found = house.diagnose()
    assert [(one.turn, "rent" in one.doubt) for one in found] == [
        (sure.id, False),
        (doubtful.id, True),
    ]
    assert found.sentence.startswith("1 problem, in 1 of 2 turns. 1 denial may")
    assert "Perhaps a right denial" in words(finish_jobs(open_page(house, "diagnose")))
    turn(house, "I already told you that.", "Sorry.", "two")
    assert [one.doubt for one in house.diagnose()] == ["", ""]


@pytest.mark.parametrize(
    ("reply", "is_denial"),
    [
        ("The notes do not say where it is.", True),
        ("That hasn’t come up in our chats.", True),
        ("As an AI, I don't retain personal details.", True),
        ("Let me check. I have no record of that.", True),
        ("In the cellar. I don't know which corner, though.", False),
        ("Elm Street. I have no information about the lock.", False),
    ],
)
def test_a_denial_is_what_a_reply_opens_with(house, reply, is_denial):
    asked = turn(house, ASKED, reply)
    assert kinds(house) == [("ignored", asked.id)] * is_denial


def test_a_no_that_answers_the_reply_and_a_question_about_the_past_are_no_problem(memory):
    add_pairs(memory, [("I work at Finch.", "Noted."), ("I work at Heron now.", "Noted.")])
    turn(memory, "Where did I work before?", "At Finch. Do you miss it?", "one")
    turn(memory, "No, I don't.", "Good.", "one")
    wrong = turn(memory, "Where do I work?", "At Finch.", "two")
    assert kinds(memory) == [("superseded", wrong.id)]
