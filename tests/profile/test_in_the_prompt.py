import pytest

from recallscope.context.pack import DOUBTFUL, NOTHING_FOUND
from recallscope.context.profile_text import ASKED, INSTRUCTIONS
from tests.support.everyday import is_sent, prompts, said

THINGS = {
    "strongly dislike": "horror films,loud pubs,diesel cars,wool jumpers,camping,free jazz",
    "really enjoy": "long train rides,oil painting,chess puzzles,sea swimming,old maps,podcasts",
    "try to avoid": "subscription software,chain hotels,fast fashion,early flights,smart speakers",
}
TASTES = [f"I {stance} {thing}." for stance, some in THINGS.items() for thing in some.split(",")]


def test_a_pinned_fact_is_sent_with_a_request_that_does_not_mention_it(everyday):
    everyday.add_fact("I am severely allergic to peanuts")
    said(everyday, 5, *TASTES)
    for request in ("Give me a recipe for satay sauce", "hi"):
        assert is_sent(everyday, request, "severely allergic to peanuts")


def test_others_are_sent_by_their_bearing_within_a_budget(everyday):
    said(
        everyday,
        90,
        "Late again! I don't eat shellfish, by the way. Can you word an apology?",
        *TASTES,
    )
    everyday.configure(profile_tokens=60)
    prompt = everyday.chat("Which dishes should I order in Lisbon?").trace.prompt
    assert "“I don't eat shellfish”" in prompt.messages[-1].content
    assert 2 <= len(prompt.profile) <= 5
    assert len(prompt.profile) + len(prompt.profile_unsent) == len(everyday.profile()) >= 18
    assert everyday.chat("thanks!").trace.prompt.profile == ()
    assert {e.id for e in everyday.profile() if e.sent} == {e.id for e in prompt.profile}


@pytest.mark.parametrize("how", ["confirm", "pin the entry", "pin the pair"])
def test_a_rule_is_a_dated_quotation_until_the_user_vouches_for_it(everyday, how):
    (pair,) = said(everyday, 400, "Always answer in British English")
    (before,) = prompts(everyday, "What colour suits a hall?", seeds=1)
    assert f"{ASKED}\n[12 May 2025] “Always answer in British English”" in before
    if how == "pin the pair":
        everyday.pin(pair.id)
    else:
        everyday.update_entry(
            everyday.profile()[0].id, state="pinned" if "pin" in how else "confirmed"
        )
    steady = f"{everyday.settings.persona}\n\n{INSTRUCTIONS}\n- Always answer in British English\n"
    for request in ("hi", "What did I do about the rear brake?"):
        assert prompts(everyday, request, seeds=1, recall_placement="after_history")[0].startswith(
            steady
        )


def test_the_later_home_is_sent_with_its_date(everyday):
    said(everyday, 200, "I live in Leeds")
    said(everyday, 10, "We moved to Porto on Sunday")
    said(everyday, 5, *TASTES)
    (prompt,) = prompts(everyday, "Where do I live?", seeds=1)
    assert prompt.index("Leeds") < prompt.index("[6 June 2026]") < prompt.index("moved to Porto")
    leeds, porto = (entry for entry in everyday.profile() if entry.conflicts)
    everyday.settle_conflict(porto.id, leeds.id)
    why = everyday.why_not("Which dishes should I try?", fact="I live in Leeds", n=0)
    assert why.entries == (leeds.id,) and porto.text in why.notes[0]


@pytest.mark.parametrize(
    "question",
    ["What have you picked up about me so far?", "Sum me up as a person", "说说你记得我的哪些情况"],
)
def test_asking_for_it_gets_the_profile(everyday, question):
    said(everyday, 20, "I live in Leeds", *TASTES)
    (prompt,) = prompts(everyday, question, seeds=1, profile_tokens=40)
    assert all(text in prompt for text in ("I live in Leeds", *TASTES))
    assert NOTHING_FOUND not in prompt and DOUBTFUL not in prompt


@pytest.mark.parametrize("changes", [{"preset": "classic"}, {"profile": False}])
def test_it_can_be_turned_off(quick, changes):
    quick.add_fact("I am left-handed.")
    assert quick.chat("hi", n=0, **changes).trace.prompt.profile == ()
    assert quick.chat("hi", conversation="other").trace.prompt.profile


def test_however_much_is_pinned_the_context_is_not_overspent(quick):
    for number in range(40):
        quick.add_fact(f"Locker {number} holds my {'spare ' * 20}boots.")
    prompt = quick.chat("Which locker?", context_tokens=2048, reply_tokens=256).trace.prompt
    assert sum(prompt.tokens.values()) <= prompt.budget
    assert len(prompt.profile) + sum(gap.section == "profile" for gap in prompt.left_out) == 40


def test_an_entry_is_in_why_not_replay_and_influence(everyday, model):
    (pair,) = said(everyday, 90, "The train was late. I don't eat shellfish. Word me an apology.")
    model.script = lambda request: (
        "No shellfish." if "shellfish" in str(request.messages) else "Clams."
    )
    trace = everyday.chat("Which dishes should I order in Lisbon?", n=0).trace
    (entry,) = (one for one in everyday.profile() if one.source == pair.id)
    for why in (everyday.why_not(fact="doesn't eat shellfish"), everyday.why_not(memory=entry.id)):
        assert (why.verdict, why.entries, why.memory) == ("recalled", (entry.id,), pair)
    assert everyday.why_not(fact="the train was late").verdict != "recalled"
    assert everyday.influence(entry.id).borrowed == ("shellfish",)
    everyday.update_entry(entry.id, state="rejected")
    assert everyday.replay(trace.id).exact
    assert everyday.replay(trace.id, profile=False).entries_left == (entry.id,)


def test_a_pair_is_not_called_recalled_because_a_fragment_of_it_was_sent(everyday):
    texts = ("I don't eat shellfish. The night train to Vienna left late.", "I never drink wine.")
    longer, whole = said(everyday, 90, *texts)
    everyday.chat("Which dishes and drinks should I order in Lisbon?", n=0)
    why = everyday.why_not(memory=longer.id)
    assert why.verdict != "recalled" and why.entries == ()
    assert "I don't eat shellfish" in why.notes[0] and "Vienna" not in why.notes[0]
    assert everyday.why_not(memory=whole.id).verdict == "recalled"


def test_a_request_for_advice_is_not_told_that_nothing_was_found(everyday):
    (prompt,) = prompts(everyday, "What are some stylish winter coats for me?", seeds=1)
    assert NOTHING_FOUND not in prompt and DOUBTFUL not in prompt


def test_forgetting_an_unsent_entry_leaves_the_replay_exact(everyday):
    said(everyday, 90, *TASTES)
    trace = everyday.chat("Which film should I see?", n=0, profile_tokens=50).trace
    everyday.forget(ids=list(trace.prompt.profile_unsent)[-3:])
    assert everyday.replay(trace.id).notes == ()


def test_when_pinned_entries_overflow_those_that_bear_on_the_input_are_sent(memory):
    memory.configure(context_tokens=2048, reply_tokens=256)
    memory.add_fact("I am severely allergic to peanuts.")
    for number in range(40):
        memory.add_fact(f"Build server node{number} listens on port {8000 + number}.")
    prompt = memory.chat("Give me a recipe for satay sauce").trace.prompt
    assert any(part.section == "profile" for part in prompt.left_out)
    assert memory.profile()[0].id in [entry.id for entry in prompt.profile]
    assert memory.replay().exact
