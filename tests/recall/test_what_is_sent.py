"""Only what is relevant is sent, whatever the wording, on the real embedder and cross-encoder."""

from datetime import timedelta
from itertools import product

import pytest

from recallscope import Memory
from recallscope.context.pack import ANSWER_FIRST, DOUBTFUL, NOTHING_FOUND, UNANSWERED
from recallscope.context.packers.notes import ASSOCIATIONS
from tests.support.everyday import TODAY, said
from tests.support.long_chats import errands, long_pairs
from tests.support.stores import Clock, add_pairs

GREETINGS = ("Hey there!", "Hi, can you hear me?", "Could you keep me company?", "Talk soon, then.")
PROFILE = (
    "I love Georgian food",
    "I'm allergic to cashews",
    "I suffer from gout",
    "I really enjoy films about polar expeditions",
    "I live in Tartu",
    "Always name the translator when I ask about foreign novels.",
    "Always show the gradient when I ask about cycling routes.",
)


def sent(memory, text, **changes):
    return memory.prepare(text, conversation="asked", seed=0, **changes).memory_text


@pytest.fixture
def known(everyday):
    for days, fact in enumerate(PROFILE, 20):
        said(everyday, days, fact)
    for days, (opening, ending) in enumerate(product(GREETINGS, ("", " How are you?")), 2):
        said(everyday, days, (opening + ending, "Is there anything I can suggest for you today?"))
    return everyday


def test_a_request_for_advice_gets_the_taste_and_no_greeting(known):
    for text in ("Could you suggest a film for me?", "what movie should i put on"):
        memory_text = sent(known, text)
        assert "polar expeditions" in memory_text and "gout" not in memory_text
        assert not any(greeting in memory_text for greeting in GREETINGS)


def test_a_request_that_stands_by_itself_gets_nothing(known):
    requests = (
        "how long do you steam broccoli",
        "I get ValueError: too many values to unpack. What does that mean?",
        "sql to find duplicate rows?",
        "whats the largest lake in africa",
        "Turn this into the passive voice: The dog bit the postman.",
        "hey, how are you?",
    )
    assert {text: sent(known, text) for text in requests} == dict.fromkeys(requests, "")


def test_a_conditional_rule_is_sent_only_when_its_condition_holds(known):
    memory_text = sent(known, "Find me a good bike ride for Sunday")
    assert "gradient" in memory_text and "translator" not in memory_text
    assert "translator" in sent(known, "Recommend a Japanese novel")


def test_a_constraint_reaches_a_request_that_shares_no_word_with_it(known):
    assert "cashews" in sent(known, "How do I make a korma?")
    assert "gout" in sent(known, "Which painkiller should I buy?")
    for text in ("Write a bio for my work profile.", "Recommend a board game"):
        assert "gout" not in sent(known, text)


def test_wording_never_overrules_a_strong_match(everyday):
    facts = {
        "The 2x4 for the fence is in the van.": "Is the 2x4 still in the van?",
        "Ty is in Hull until the 16th.": "Is Ty back today?",
        "We hiked across Iceland one summer.": "Where did I go trekking?",
        "Wojciechowski quoted 640 for the drains": "how much was wojciechowki's",
    }
    for days, fact in enumerate(facts, 30):
        said(everyday, days, fact)
    assert [asked for fact, asked in facts.items() if fact not in sent(everyday, asked)] == []


@pytest.mark.parametrize("day", ["on Wednesday next week", "next week on Wednesday"])
def test_an_appointment_is_sent_with_its_day_worked_out(everyday, day):
    said(everyday, 8, f"The optician is {day} at 11")
    memory_text = sent(everyday, "Am I busy tomorrow?")
    assert "The optician" in memory_text and "Wednesday 17 June 2026" in memory_text
    assert NOTHING_FOUND not in memory_text and DOUBTFUL not in memory_text


def test_the_last_chat_is_found_in_new_words(everyday):
    said(everyday, 1, "I want to build a garden shed.")
    for text in ("Can we carry on from where we were?", "right, let's get on with it again"):
        assert "garden shed" in sent(everyday, text), text


def test_interleaved_imports_stand_in_date_order(everyday):
    for name, days in (("one", (50, 30)), ("two", (40, 20))):
        for ago in days:
            exchange = (f"The kayak rack now holds {ago} paddles.", "Noted.")
            add_pairs(everyday, [exchange], conversation=name, start=TODAY - timedelta(ago))
    memory_text = sent(everyday, "How many paddles does the kayak rack hold?")
    places = [memory_text.index(f"{ago} paddles") for ago in (50, 40, 30, 20)]
    assert places == sorted(places)


def test_a_note_comes_with_its_later_version(everyday):
    said(everyday, 20, "ines set the warehouse audit deadline for 3 march")
    said(everyday, 14, "ines pushed it back, now its 21 april")
    said(everyday, 9, "The shed padlock code is 4172.", "sorry, I meant 4712")
    assert "21 april" in sent(everyday, "when is the audit due", n=1, brief_mentions=False)
    assert "4712" in sent(everyday, "What is the padlock code?", n=1, brief_mentions=False)


@pytest.mark.parametrize("temperature", [0.3, 1])
@pytest.mark.parametrize("asked", ["when is the audit due", "Write a warehouse audit reminder"])
def test_a_later_version_is_never_passed_off_as_a_loose_association(everyday, asked, temperature):
    said(everyday, 20, "Ines set the warehouse audit deadline for 3 March.")
    said(everyday, 14, "Ines pushed it back, now it is 21 April.")
    assert "21 April" in sent(everyday, asked, temperature=temperature).partition(ASSOCIATIONS)[0]


@pytest.mark.parametrize(
    ("first", "later", "asked", "value"),
    [
        (
            "dave moved the kafka migration deadline to jan 15",
            "dave pushed it again, now its feb 2",
            "whens the migration due again",
            "feb 2",
        ),
        (
            "Quillon invoice came to 480",
            "turns out Quillon wants 515",
            "how much was the invoice",
            "515",
        ),
    ],
)
def test_an_update_that_shares_only_a_name_is_sent(everyday, first, later, asked, value):
    said(everyday, 20, first)
    said(everyday, 14, later)
    assert value in sent(everyday, asked).partition(ASSOCIATIONS)[0]


@pytest.mark.parametrize(
    ("request_made", "reply", "asked"),
    [
        (
            "translate 'good harvest' into Welsh",
            "Cynhaeaf da.",
            "remind me of the Welsh translation",
        ),
        ("draft a slogan for my kayak club", "Paddle far.", "what slogan did we pick for the club"),
    ],
)
def test_a_request_is_sent_with_the_reply_that_met_it(everyday, request_made, reply, asked):
    said(everyday, 20, (request_made, reply))
    assert reply in sent(everyday, asked)


def test_a_short_answer_is_sent_with_the_question_that_it_answered(everyday):
    said(everyday, 20, ("I want to sort my savings out", "Who is your pension provider?"), "Aviva")
    assert "Aviva" in sent(everyday, "who is my pension provider")


def test_the_pair_closest_in_meaning_is_sent_when_none_is_rated_relevant(everyday):
    said(everyday, 20, "Had a root canal done.")
    assert "root canal" in sent(everyday, "what did the dentist do")


def test_a_rare_word_deep_in_a_long_reply_is_found(everyday):
    (asked, reply), *others = long_pairs(errands(12))
    said(everyday, 20, (asked, f"{reply}\n\nTry Vellacott's method."), *others)
    assert "Vellacott" in sent(everyday, "remind me about Vellacott")
    (best,) = everyday.recall("Vellacott", n=1, temperature=0).search.candidates[:1]
    lighter = everyday.recall("Vellacott", n=1, temperature=0, said_weight=0).search.candidates[0]
    assert best.id == lighter.id and best.parts["keywords"] > 0.7 * lighter.parts["keywords"]


def test_a_rule_is_not_sent_again_as_a_note(everyday):
    said(everyday, 20, rule := "Always give the altitude when I ask about mountain huts.")
    assert sent(everyday, "recommend a mountain hut near Chamonix").count(rule) == 1


@pytest.mark.parametrize(
    "asked",
    [
        "which gym did i join",
        "where does my sister live now",
        "whens the report due",
        "when did i start at acme",
    ],
)
def test_a_question_without_its_mark_makes_no_entry_and_asks_about_the_past(memory, asked):
    assert memory.chat(asked).trace.search.reading.kind == "fact"
    assert memory.profile() == []


def test_a_claim_is_sent_with_the_reply_that_corrected_it(everyday):
    claim = "Bats are blind, so I hang nothing near the loft window."
    said(everyday, 30, (claim, "That is not so. Bats see quite well."))
    said(everyday, 29, ("My loft window faces the church.", "What a lovely view to have."))
    memory_text = sent(everyday, "What did I say about the loft window?")
    assert "Bats see quite well" in memory_text and "lovely view" not in memory_text


def test_a_total_gets_every_item_and_a_simple_question_few(everyday):
    amounts = [f"{31 + day}.{10 + 3 * day}" for day in range(18)]
    for day, amount in enumerate(amounts, 2):
        said(everyday, day, f"Busy one again. I spent £{amount} on diesel.")
    memory_text = sent(everyday, "What have I spent on diesel altogether?")
    assert [amount for amount in amounts if amount not in memory_text] == []
    said(everyday, 40, "The allotment gate code is 4172.")
    assert 1 <= sent(everyday, "What is the gate code?").count("User: ") <= 3


def test_a_warm_draw_reaches_below_the_bar(everyday):
    def reached(temperature):
        text = "Any advice on the rear brake?"
        drafts = (everyday.prepare(text, seed=s, temperature=temperature) for s in range(12))
        return {line for draft in drafts for line in draft.memory_text.split("\n")}

    assert reached(0) == reached(0.3) < reached(2)


@pytest.mark.parametrize(
    ("things", "form", "fact", "question"),
    [
        (
            "Fahrrad Küche Garten Drucker Heizung Treppe Lampe Fenster Keller Dach",
            ("Heute habe ich {} geputzt.", "{} macht mir Sorgen.", "Wer repariert {}?"),
            "Mein Reisepass liegt im blauen Ordner.",
            "Wo liegt eigentlich mein Reisepass?",
        ),
        (
            "велосипед кухня сад принтер котёл лестница лампа окно подвал крыша",
            ("Сегодня {} в порядке.", "Меня беспокоит {}.", "Кто чинит {}?"),
            "Мой паспорт лежит в синей папке.",
            "Где лежит мой паспорт?",
        ),
    ],
    ids=["German", "Russian"],
)
def test_another_language_is_neither_vetoed_nor_sent_whole(memory, things, form, fact, question):
    talk = [(one.format(thing), "Ok.") for thing in things.split() for one in form]
    add_pairs(memory, [*talk[:15], (fact, "Ok."), *talk[15:]], left=True)
    trace = memory.chat(question).trace
    assert fact in trace.prompt.messages[-1].content and len(trace.prompt.sent) <= 4


def test_without_its_cross_encoder_recall_works_and_says_so(everyday, tmp_path):
    said(everyday, 30, "The allotment gate code is 4172.")
    trace = everyday.chat("What is the gate code?", reranker=str(tmp_path)).trace
    assert "4172" in trace.prompt.messages[-1].content and len(trace.prompt.sent) <= 3
    assert [one.stage for one in trace.fallbacks] == ["rerank"]
    assert sent(everyday, "Who wrote Emma?", reranker=str(tmp_path)) == ""


def test_memory_text_is_all_that_memory_adds(known, tmp_path):
    known.add_fact("Always be brief.")
    with Memory.open(tmp_path / "bare", clock=Clock(TODAY), background=False) as bare:
        for text in ("Where do I live?", "Recommend a Japanese novel", "What is my blood type?"):
            draft, plain = known.prepare(text), bare.prepare(text, skip_unneeded=False)
            whole, rest = ("\n\n".join(m["content"] for m in d.messages) for d in (draft, plain))
            added = [part for part in whole.split("\n\n") if part not in rest.split("\n\n")]
            assert added and added == draft.memory_text.split("\n\n")


def test_a_regenerated_turn_is_told_again_that_nothing_was_found(known):
    first = known.chat("What is my parrot called?", conversation="asked").trace
    again = known.regenerate(conversation="asked").trace
    assert first.search.declined or first.search.doubtful
    assert again.prompt.messages[-1].content == first.prompt.messages[-1].content


def test_a_standing_rule_keeps_its_place_when_the_profile_is_asked_for(known):
    said(known, 12, "Always answer in British English.")
    openings = [known.prepare(text).messages[0] for text in ("hi", "What do you know about me?")]
    assert "British" in openings[0]["content"] and openings[0] == openings[1]


def test_a_forget_leaves_no_score_that_an_entry_had_from_the_one_it_replaced(known):
    said(known, 1, "I moved to Graz.")
    tartu, graz = (entry for entry in known.profile() if entry.conflicts)
    known.settle_conflict(graz.id, tartu.id)
    trace = known.chat("Is Tartu nice in winter?").trace
    [heir] = [one for one in trace.search.entries if one.inherited]
    known.forget("I live in Tartu")
    after = known.trace(trace.id)
    assert heir.score > 0 and [e.score for e in after.search.entries if e.id == heir.id] == [0]
    assert [bool(one.score) for one in after.prompt.profile if one.id == heir.id] == [False]


@pytest.mark.parametrize(
    "text",
    [
        "landlord wants the inventory by the 18th",
        "the audit got pushed to the 22nd",
        "I live in Hull. how would i say that in dutch?",
    ],
)
def test_what_asks_nothing_of_memory_is_not_told_that_nothing_was_found(known, text):
    memory_text, warnings = sent(known, text), (NOTHING_FOUND, DOUBTFUL, UNANSWERED, ANSWER_FIRST)
    assert [warning for warning in warnings if warning in memory_text] == []


def test_the_model_is_told_when_the_notes_on_a_subject_lack_the_detail(known, tmp_path):
    said(known, 3, "We held the leaving dinner for Ines at the Copper Pot on 9 June.")
    lacking = sent(known, "What speech did the chef give at the leaving dinner for Ines?")
    assert "Copper Pot" in lacking and UNANSWERED in lacking
    assert UNANSWERED not in sent(known, "Where did we hold the leaving dinner for Ines?")
    unchecked = known.chat("What did the leaving dinner cost?", answer_checker=str(tmp_path)).trace
    assert [one.stage for one in unchecked.fallbacks] == ["answer check"]
