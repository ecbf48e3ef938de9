from datetime import timedelta

import pytest

from recallscope.api.base import snapshot_of
from recallscope.context.pack import DOUBTFUL
from recallscope.errors import InputError
from recallscope.models.reranker import Reranker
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
    assert (found.problems, found.imports) == ((), 9)
    assert [one.number for one in found.turns] == [1, 2, 3]


def test_a_denial_of_what_was_in_the_prompt_is_told_from_a_miss(house):
    ignored = turn(house, ASKED, DENIAL, "one")
    assert kinds(house) == [("ignored", ignored.id)]
    assert house.diagnose()[0].memory == house.pairs()[0].id


@pytest.mark.parametrize("off", [{"rerank": False}, {"answer_checker": ""}])
def test_a_model_that_is_turned_off_is_not_used_and_the_problem_says_so(house, monkeypatch, off):
    house.configure(**off)
    turn(house, ASKED, DENIAL)
    used, logits = set(), Reranker.logits
    monkeypatch.setattr(Reranker, "logits", lambda m, *texts: used.add(m.name) or logits(m, *texts))
    [problem] = house.diagnose()
    assert (problem.kind, bool(problem.doubt)) == ("ignored", True)
    assert used <= ({house.settings.reranker} if house.settings.rerank else set())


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


def test_a_question_on_the_user_is_not_answered_by_a_word_said_of_others(memory):
    add_pairs(memory, long_pairs(["My cousins live in Tromsø, and miss the sun.", *errands(8)]))
    turn(memory, "Where do I live?", DENIAL)
    assert kinds(memory) == []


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
    "asked",
    [
        "What was the weather like when I left my bicycle in the bakery's cellar?",
        "Which lock or chain did I use in the cellar of the Elm Street bakery?",
        "What rent do I pay to keep my bicycle in the cellar of the bakery?",
    ],
)
def test_a_denial_of_a_detail_never_given_is_no_problem_unless_the_user_objects(house, asked):
    denied = turn(house, asked, DENIAL)
    assert kinds(house) == []
    turn(house, "I already told you that.", "Sorry.")
    assert kinds(house) == [("corrected", denied.id)]


def test_a_statement_about_another_thing_supersedes_nothing(memory):
    for said in ("Job 0 is the gutter", "Job 1 is the fence"):
        turn(memory, said, "Noted.", said)
    turn(memory, "Which job is the gutter?", "That is job 0.", "one")
    turn(memory, "What is job 0?", "Job 0 is the gutter.", "two")
    assert kinds(memory) == []


def test_to_disagree_with_an_opinion_is_no_correction_unless_it_admits_a_mistake(house):
    turn(house, "Is a steel frame better than carbon?", "Steel lasts longer.", "one")
    turn(house, "I don't agree.", "I see why, but I still think so.", "one")
    wrong = turn(house, "Give me the capital of Australia.", "Sydney.", "two")
    turn(house, "No, that's wrong.", "Sorry, I slipped up. It is Canberra.", "two")
    assert kinds(house) == [("corrected", wrong.id)]


def test_an_import_is_examined_against_memory_as_it_stood_at_each_input(memory):
    shed = "The key to the shed hangs behind the water butt."
    history = [
        (ASKED, DENIAL),
        (BIKE, "Noted."),
        ("My dentist appointment is on 12 June.", "Noted."),
        (ASKED, DENIAL),
        ("The dentist appointment moved to 19 June.", "Noted."),
        ("Where is the key to the shed?", DENIAL),
        ("When is my dentist appointment?", "It is on 12 June."),
        (shed, "Noted."),
    ]
    pairs = [
        add_pairs(memory, [one], conversation=f"day {day}", start=START + timedelta(days=day))[0]
        for day, one in enumerate(history)
    ]
    found = memory.diagnose()
    assert [(one.kind, one.imported, one.memory, one.would_send) for one in found] == [
        ("forgot", pairs[3].id, pairs[1].id, True),
        ("superseded", pairs[6].id, pairs[4].id, True),
    ]
    ids = [pair.id for pair in pairs]
    assert found.imports == 8 and any(one.sent for one in found.tried)
    assert all(ids.index(id) < ids.index(one.pair) for one in found.tried for id in one.sent)
    assert memory.diagnose() is found
    assert "Elm Street" in words(finish_jobs(open_page(memory, "diagnose")))


def test_opposite_answers_to_one_question_are_a_problem(memory):
    asked = "Is it safe to refreeze thawed fish?"
    replies = ("It is safe to refreeze thawed fish.", "It is never safe to refreeze thawed fish.")
    for day, reply in enumerate(replies):
        turn(memory, asked, reply, f"day {day}")
    assert [one.kind for one in memory.diagnose()] == ["contradicted"]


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
