"""Facts among 200 ordinary pairs, asked for as people ask."""

import json
from datetime import timedelta

import pytest

from recallscope.context.pack import NOTHING_FOUND
from tests.support.everyday import TODAY, is_sent, prompts, said
from tests.support.stores import add_pairs


def turn(memory, text, **changes):
    return memory.chat(text, conversation=f"asked {len(memory.turns())}", **changes).trace


def test_small_talk_and_general_knowledge_recall_nothing_and_the_trace_says_why(everyday):
    kinds = {
        "small_talk": "hi|thanks!|Good morning :)|ok cool, cheers|how's it going?|谢谢|Hola|👍"
        "|Thank you so much, that really helped|howdy partner|evening, all|ta, that sorted it",
        "unrelated": "What is 17 times 23?|what's 12*9|Who painted the Mona Lisa?"
        "|What is the capital of Peru?|Explain why ice floats.|Write a limerick about a goat"
        "|How many days are in a leap year?|Make up a tongue twister",
    }
    for kind, texts in kinds.items():
        for text in texts.split("|"):
            trace = turn(everyday, text)
            assert (text, trace.prompt.sent, trace.search.declined.kind) == (text, (), kind)
            assert trace.prompt.messages[-1].content == text
    assert len(everyday.recall("hi").pairs) == 4
    assert turn(everyday, "hi", skip_unneeded=False).prompt.recalled


def test_a_fact_is_found_in_other_words_and_with_no_pronoun(everyday):
    facts = {
        "The boat is moored at the north pier.": "Where is my ship docked?",
        "My sister moved to Lisbon last spring.": "Which city does my sibling live in?",
        "I can't eat peanuts, they make my throat swell.": "Which food gives me a bad reaction?",
        "The allotment gate code is 4172.": "allotment gate code?",
        "Grandad turns ninety in October.": "Hi! When is Grandad's birthday?",
        "蓝色钥匙放在第二个抽屉里。": "钥匙在哪里？",
    }
    for days, fact in enumerate(facts, 30):
        said(everyday, days, fact)
    assert [
        asked for fact, asked in facts.items() if fact not in prompts(everyday, asked, 1)[0]
    ] == []


@pytest.mark.parametrize(
    "text", ["What is my blood type?", "What did I tell you about my pottery course?"]
)
def test_a_question_about_the_past_that_finds_nothing_tells_the_model_so(everyday, text):
    trace = turn(everyday, text)
    assert NOTHING_FOUND in trace.prompt.messages[-1].content
    assert (trace.prompt.sent, trace.search.declined.kind) == ((), "nothing_found")


def test_the_model_is_not_told_that_nothing_is_known_when_its_history_has_it(everyday):
    everyday.chat("My blood type is O negative.", conversation="now")
    trace = everyday.chat("What is my blood type?", conversation="now").trace
    assert NOTHING_FOUND not in trace.prompt.messages[-1].content


def test_a_miss_never_feeds_itself(everyday):
    (fact,) = said(everyday, 60, "We named our new dog Biscuit")
    misses = [
        ("What is my dog's name?", "I don't know your dog's name."),
        ("what's the dog called", "You haven't told me what the dog is called."),
        ("Do you remember the name of our dog?", "Sorry, I have no record of your dog's name."),
        ("Remind me what we called the dog.", "I'm not sure what you called the dog."),
        ("my dog's name?", "I can't recall your dog's name."),
        ("Hey, what did we name the dog?", "Unfortunately I do not have that information."),
    ]
    for days, miss in enumerate(misses, 10):
        said(everyday, days, miss)
    assert is_sent(everyday, "What is my dog's name?", "Biscuit")
    assert everyday.recall("What is my dog's name?", n=1, temperature=0).pairs == [fact]
    assert not any(reply in prompts(everyday, "dog's name?", 1)[0] for _, reply in misses)


def test_a_change_is_sent_dated_and_after_the_old_fact_whatever_repeated_that(everyday):
    said(everyday, 90, "My dentist is Dr Okafor")
    asks = [
        "Who is my dentist?",
        "Who's the dentist?",
        "Dentist's name?",
        "Which dentist do I see?",
    ]
    for days, ask in enumerate([*asks, "Remind me who my dentist is"], 50):
        said(everyday, days, (ask, "Your dentist is Dr Okafor."))
    said(everyday, 20, "I've switched dentists. I see Dr Lindqvist now")
    for prompt in prompts(everyday, "Who is my dentist?"):
        assert prompt.rindex("Okafor") < prompt.index("[27 May 2026") < prompt.rindex("Lindqvist")
    best = everyday.recall("Who is my dentist?", n=2, temperature=0).pairs
    assert {pair.reply for pair in best} == {"Noted."}


@pytest.mark.parametrize("amounts", [(20, 25, 30, 35), (20, 20, 20, 20)])
def test_the_same_kind_of_event_on_four_dates_is_four_events(everyday, amounts):
    for at, amount in enumerate(amounts, 1):
        said(everyday, 30 * at, f"I paid the window cleaner {amount} euros today")
    for prompt in prompts(everyday, "How much have I paid the window cleaner in total?"):
        assert prompt.count("User: I paid the window cleaner") >= 4


def test_last_time_is_the_latest_conversation_that_had_a_subject(everyday):
    said(everyday, 1, "I want to build a garden shed.", "The roof should be cedar shingles.")
    turn(everyday, "hello")
    missed = []
    for text in (
        "Where did we leave off?",
        "What was the topic when we last spoke?",
        "Let's pick up where we left off",
        "Remind me what our previous chat was about",
        "where were we?",
    ):
        if not is_sent(everyday, text, "garden shed"):
            missed.append(text)
        turn(everyday, text)
    assert missed == []


def test_a_pair_is_found_by_the_day_that_it_speaks_of(everyday):
    said(everyday, 40, "The piano tuner comes on 17 June")
    said(everyday, 1, "The vet will see Miso tomorrow")
    said(everyday, 4, "Plumber is booked for next Friday")
    assert is_sent(everyday, "What do I have on tomorrow?", "piano tuner")
    assert is_sent(everyday, "What do I have on today?", "The vet")
    assert is_sent(everyday, "Anything planned for Friday?", "Plumber")
    assert "vet" not in everyday.recall("What's on tomorrow?", n=1, temperature=0).pairs[0].input


def test_pasted_logs_do_not_bury_a_short_fact(everyday):
    said(everyday, 50, "For billing we settled on CockroachDB")
    for day in range(6):
        lines = (f"12:{n:02} WARN billing database pool {day}-{n} is slow" for n in range(25))
        said(
            everyday, 10 + day, ("\n".join(lines), "The billing database is short of connections.")
        )
    assert is_sent(everyday, "Which database do we use for billing?", "CockroachDB")


def test_a_rare_word_is_found_across_a_typo(everyday):
    said(everyday, 50, "The wifi password is on the fridge")
    said(everyday, 40, "Mrs Featherstonehaugh has the spare key")
    assert is_sent(everyday, "wheres the wfii pasword", "on the fridge")
    assert is_sent(everyday, "Who is Fetherstonhaugh?", "spare key")
    assert everyday.recall("wheres the wfii pasword").search.respelt == ("wfii", "pasword")
    assert everyday.recall("my goat and my load").search.respelt == ()


@pytest.mark.parametrize("text", ["Summarise what we did in July", "Recap last July for me"])
def test_a_month_is_answered_by_a_timeline_through_its_summaries(everyday, text):
    talk = [(f"On the canal trip we passed lock {n} at noon.", "Good going.") for n in range(25)]
    add_pairs(everyday, talk, conversation="canal", start=TODAY - timedelta(days=340), left=True)
    everyday.summarise()
    july = [one for one in everyday.summaries() if one.conversation == "canal"]
    trace = turn(everyday, text)
    assert len(july) == 3 and {one.id for one in july} <= set(trace.search.path)
    assert all(set(one.sources) & set(trace.prompt.sent) for one in july)
    assert {everyday.get(id).conversation for id in trace.prompt.sent} == {"canal"}


def test_a_question_about_everything_is_answered_from_every_month(everyday):
    trace = turn(everyday, "Give me an overview of everything we have talked about")
    sent = [everyday.get(id) for id in trace.prompt.sent]
    assert "megasummary" in {everyday.get(id).kind for id in trace.search.path}
    assert {one.time.month for one in sent} >= {1, 2, 3, 4, 5}
    assert everyday.why_not(memory=sent[0].id).verdict == "recalled"


def test_yesterday_is_understood_in_other_languages(everyday):
    said(everyday, 1, "I want to build a garden shed.")
    for text in (
        "Worüber haben wir gestern gesprochen?",
        "¿De qué hablamos ayer?",
        "О чём мы говорили вчера?",
        "昨日は何について話しましたか？",
        "De quoi avons-nous parlé hier ?",
        "Was war gestern unser Thema?",
        "¿Qué te conté ayer?",
        "Что я тебе вчера рассказывал?",
    ):
        assert is_sent(everyday, text, "garden shed"), text


def test_within_a_conversation_arrival_decides_the_order(everyday):
    add_pairs(everyday, [("The locker code is 4172.", "")], conversation="gym", start=TODAY)
    earlier = TODAY - timedelta(days=2)
    add_pairs(everyday, [("No, the locker code is 9981.", "")], conversation="gym", start=earlier)
    (prompt,) = prompts(everyday, "What is my locker code?", 1)
    assert prompt.index("4172") < prompt.index("9981")


def test_only_an_imported_answer_about_the_past_can_be_evidence_of_its_own(everyday, tmp_path):
    asked, reply = "What is my tortoise called?", "Your tortoise is called Gustav."
    (tmp_path / "old.jsonl").write_text(json.dumps({"input": asked, "reply": reply}))
    everyday.import_file(tmp_path / "old.jsonl")
    imported = everyday.pairs()[-1]
    made_up = everyday.record(everyday.prepare(asked), "I believe that it is Horace.").trace
    found = everyday.recall(asked, skip_duplicates=False).search.candidates
    penalties = {one.id: one.parts["weak"] for one in found}
    assert penalties[imported.id] == 0 > penalties[made_up.id]
