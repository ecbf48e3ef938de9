"""A first reading links an update to what it changes. Only a close reading or the user replaces."""

import json
from datetime import date, timedelta

import pytest

from recallscope.profile.expiry import last_day
from tests.support.residue import places_holding
from tests.support.stores import START, add_pairs, stock_answer

UPDATES = [
    ("I live in Leeds", "We moved to Porto on Sunday"),
    ("I'm 28 and living in Ely", "I moved to Leeds last week"),
    ("My dentist is Dr Okafor", "I've switched dentists."),
    ("im vegetarian", "started eating fish again"),
    ("I'm vegetarian.", "I'm no longer vegetarian."),
    ("I love coffee.", "I don't like coffee any more."),
    ("I prefer tea to coffee.", "I prefer coffee to tea."),
    ("I work at Initech.", "I started a new job at Globex."),
    ("Always answer in French.", "From now on, reply in German."),
    ("My flat is in Gdańsk.", "We relocated to Bremen in the spring."),
    ("I drive a Fiat Panda.", "I traded the Panda in for a Skoda."),
    ("I'm a cashier at Aldi.", "I've been taken on as a porter at the infirmary."),
    ("我住在北京。", "我上个月搬到上海了。"),
    ("dave moved the kafka migration deadline to jan 15", "dave pushed it again, now its feb 2"),
    ("I need to descale the boiler.", "I've finished descaling the boiler, so cross it off."),
]


def say(memory, *inputs):
    add_pairs(memory, [(text, "Noted.") for text in inputs])
    return memory.profile(expired=True)


def reads_as(model, answers):
    """The scripted model's close reading of each message: a verdict, and facts."""

    def answer(request):
        if request.purpose != "profile":
            return stock_answer(request)
        verdict, *facts = answers.get(request.messages[-1].content.split("Message: ")[-1], ["chat"])
        usual = {"kind": "fact", "about": "user", "note": "", "changes": 0}
        return json.dumps({"is": verdict, "facts": [usual | fact for fact in facts]})

    model.script = answer


@pytest.mark.parametrize(("old", "new"), UPDATES)
def test_a_first_reading_links_an_update_and_supersedes_nothing(memory, old, new):
    first, second = say(memory, old, new)
    assert (first.conflicts, second.conflicts) == ((second.id,), (first.id,))
    assert first.superseded_by is None


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("I'm allergic to kiwi fruit.", "I'm allergic to wasps."),
        ("I'm a nurse.", "I'm an avid birdwatcher."),
        ("I live in Leeds.", "My godfather lives in Valparaíso."),
        ("I love bluegrass.", "I hate opera."),
        ("My favourite painter is Turner.", "My favourite book is Emma."),
        ("Always give prices in euros.", "Always answer in French."),
        ("I live in Leeds.", "I work at Initech."),
    ],
)
def test_statements_on_other_matters_both_stand(memory, one, other):
    states = [(entry.state, entry.conflicts) for entry in say(memory, one, other)]
    assert states == [("found", ())] * 2


@pytest.mark.parametrize("both", [False, True])
def test_in_doubt_both_are_kept_until_the_user_settles_it(memory, both):
    old, new = say(memory, "I work at the library.", "I work at a climbing gym.")
    assert (old.conflicts, new.conflicts) == ((new.id,), (old.id,))
    memory.settle_conflict(old.id, new.id, both=both)
    settled = [(entry.state, entry.conflicts) for entry in memory.profile()]
    assert settled == [("found", ()), ("found" if both else "superseded", ())]


def test_a_fact_is_never_sent_without_its_update(memory, clock):
    memory.chat("dave moved the kafka migration deadline to june 15", conversation="one")
    clock.now += timedelta(days=6)
    memory.chat("dave pushed it again, now its july 2", conversation="two")
    for seed in range(3):
        sent = memory.prepare("whens the migration due again", conversation="c", seed=seed, n=1)
        assert sent.memory_text.index("june 15") < sent.memory_text.index("july 2")


def test_a_finished_task_is_not_listed_as_open(memory):
    for text in ("I need to descale the boiler.", "I still have to renew my passport."):
        memory.chat(text, conversation=text)
    memory.chat("I've finished descaling the boiler, so cross it off.", conversation="done")
    sent = memory.prepare("What is left on my list?", conversation="asked").memory_text
    assert "passport" in sent and ("to descale" not in sent or "finished descaling" in sent)


@pytest.fixture
def moved(memory, model):
    note = {"quote": "I moved to Leeds", "note": "Lives in Leeds, after Ely", "changes": 1}
    halves = [{"quote": "I'm 28", "note": "Is 28"}, {"quote": "living in Ely"}]
    reads_as(
        model,
        {
            "I'm 28 and living in Ely": ["real life", *halves],
            "I moved to Leeds last week": ["real life", note],
        },
    )
    for text in ("I'm 28 and living in Ely", "I moved to Leeds last week"):
        memory.chat(text, conversation=text)
    return memory


def test_a_close_reading_replaces_the_old_fact_and_only_that(moved, model):
    assert moved.pending().readings == 2
    for _ in range(2):
        moved.summarise()
    assert [request.purpose for request in model.requests].count("profile") == 2
    age, ely, leeds = moved.profile()
    assert (age.text, age.state, age.conflicts) == ("Is 28", "found", ())
    assert (ely.state, leeds.supersedes) == ("superseded", (ely.id,))
    assert (leeds.quote, leeds.found_by) == ("I moved to Leeds last week", "model")
    assert moved.reading(leeds.source).verdict == "real life" and moved.check().ok


def test_what_the_user_vouched_for_is_not_silently_replaced(memory, model):
    reads_as(model, {"I moved to Porto.": ["real life", {"quote": "I moved", "changes": 1}]})
    memory.add_fact("I live in Leeds.")
    memory.chat("I moved to Porto.")
    memory.summarise()
    assert [(e.state, len(e.conflicts)) for e in memory.profile()] == [("pinned", 1), ("found", 1)]


def test_a_close_reading_leaves_a_settled_conflict_as_it_is(memory, model):
    reads_as(model, {"I moved to Porto.": ["real life", {"quote": "I moved", "changes": 1}]})
    for text in ("I live in Leeds.", "I moved to Porto."):
        memory.chat(text)
    memory.settle_conflict(*(entry.id for entry in memory.profile()), both=True)
    memory.summarise()
    assert [(entry.state, entry.conflicts) for entry in memory.profile()] == [("found", ())] * 2


def test_a_replacement_that_only_the_model_sees_displaces_nothing(memory, model):
    wasps = "I'm allergic to wasps."
    reads_as(model, {wasps: ["real life", {"quote": wasps, "changes": 1}]})
    for text in ("I'm allergic to peanuts.", wasps):
        memory.chat(text)
    memory.summarise()
    assert "1. I'm allergic to peanuts." in model.requests[-1].messages[-1].content
    assert [entry.state for entry in memory.profile()] == ["found", "found"]


@pytest.mark.parametrize("by", ["text", "pair"])
def test_a_forget_reaches_the_wording_that_took_up_its_words(moved, by):
    moved.summarise()
    first = moved.profile()[0].source
    assert "after Ely" in moved.chat("Where do I live?", n=0).trace.prompt.messages[-1].content
    moved.forget("Ely") if by == "text" else moved.forget(ids=first)
    assert [entry.text for entry in moved.profile()] == ["I moved to Leeds last week"]
    assert places_holding(moved.path, "after ely") == [] and moved.check().ok


@pytest.mark.parametrize(
    ("reading", "texts"),
    [
        (["real life", {"quote": "I own a yacht"}], ["I keep two ferrets"]),
        (["real life", {"quote": "i keep", "note": "Keeps 3 ferrets"}], ["I keep two ferrets"]),
        (
            ["real life", {"quote": "I keep", "note": "Has two pet ferrets"}],
            ["Has two pet ferrets"],
        ),
        (["joke"], ["I keep two ferrets"]),
        (["no such verdict"], ["I keep two ferrets"]),
        (["pretend"], []),
    ],
)
def test_the_models_answer_is_checked(memory, model, reading, texts):
    reads_as(model, {"I keep two ferrets": reading})
    memory.chat("I keep two ferrets")
    memory.summarise()
    assert [entry.text for entry in memory.profile()] == texts and not memory.pending().readings


def test_a_sentence_is_not_cut_into_pieces_that_mean_nothing_alone(memory, model):
    said = "cant do dairy, it wrecks me"
    reads_as(model, {said: ["real life", {"quote": "cant do dairy"}, {"quote": "it wrecks me"}]})
    memory.chat(said)
    memory.summarise()
    assert [(entry.text, entry.found_by) for entry in memory.profile()] == [(said, "model")]


def test_an_empty_message_costs_no_request(memory, model):
    for text in ("thanks, bye", "how long do u boil an egg"):
        memory.chat(text)
    memory.summarise()
    assert {request.purpose for request in model.requests} == {"chat"}


def test_an_import_is_read_closely_only_on_request_and_newest_first(memory, model, tmp_path):
    reads_as(model, {})
    said = ["I keep two ferrets", "hello there", "I live in Leeds"]
    lines = (
        json.dumps({"input": text, "reply": "OK", "time": f"2026-01-0{day}T10:00:00Z"})
        for day, text in enumerate(said, 1)
    )
    (tmp_path / "log.jsonl").write_text("\n".join(lines))
    memory.import_file(tmp_path / "log.jsonl")
    memory.summarise()
    assert len(memory.profile()) == 2 and not model.requests
    assert (memory.reading_estimate().pairs, memory.reading_estimate().seconds) == (2, None)
    assert memory.read_imports(1) == 1
    assert model.requests[0].messages[-1].content.endswith("Message: I live in Leeds")
    assert memory.reading_estimate().pairs == 1 and memory.reading_estimate().seconds is not None


def test_an_older_chat_that_is_imported_later_comes_before_its_update(memory):
    say(memory, "I live in Porto.")
    long_ago = START - timedelta(days=900)
    add_pairs(memory, [("I live in Leeds.", "")], conversation="old", start=long_ago)
    leeds, porto = memory.profile()
    assert (leeds.text, leeds.conflicts) == ("I live in Leeds.", (porto.id,))


@pytest.mark.parametrize(
    ("quote", "kind", "day"),
    [
        ("I'm staying in Hull until March", "fact", date(2026, 3, 31)),
        ("on crutches til friday", "fact", date(2026, 3, 6)),
        ("I'm off caffeine for two weeks", "fact", date(2026, 3, 16)),
        ("no sugar for a fortnight", "fact", date(2026, 3, 16)),
        ("ik woon tot eind april in Gent", "fact", date(2026, 4, 30)),
        ("fico no Porto até dezembro", "fact", date(2026, 12, 31)),
        ("I never ate mayo", "preference", None),
        ("I'm vegan for the month of April", "fact", date(2026, 4, 30)),
        ("Ich wohne bis Ende April in Köln", "fact", date(2026, 4, 30)),
        ("Estoy sin coche hasta finales de junio", "fact", date(2026, 6, 30)),
        ("Je suis à Lyon pour trois semaines", "fact", date(2026, 3, 23)),
        ("Sono a dieta per due mesi", "fact", date(2026, 5, 2)),
        ("dentist on Thursday next week at 3pm", "plan", date(2026, 3, 12)),
        ("the report got pushed to the 1st", "plan", date(2026, 4, 1)),
        ("meeting on the 3rd floor", "plan", None),
        ("I've been vegan for two weeks", "fact", None),
        ("I work until Friday every week", "fact", None),
        ("My birthday is on 9 May", "fact", None),
        ("I need to renew my passport", "plan", None),
    ],
)
def test_the_last_day_is_worked_out_from_the_day_of_speaking(quote, kind, day):
    assert last_day(quote, kind, START, day_first=False) == day


@pytest.mark.parametrize(
    ("quote", "day"),
    [
        ("I'm writing up the panel on March 14", date(2024, 3, 14)),
        ("The wedding is on March 14, 2025", date(2025, 3, 14)),
        ("The report is due on May 2, after the panel on March 14", date(2024, 5, 2)),
        ("We fly on January 10", date(2025, 1, 10)),
    ],
)
def test_a_day_of_last_month_is_no_plan_for_next_year(quote, day):
    said = START.replace(year=2024, month=4, day=3)
    assert last_day(quote, "plan", said, day_first=False) == day


def test_an_entry_is_sent_with_its_last_day_and_not_after_it(memory, clock):
    memory.chat("I'm vegan for the next two weeks.", conversation="one")
    about_me = {"text": "What do you know about me?", "conversation": "two", "n": 0}
    assert "(until Wednesday 15 April 2026)" in memory.prepare(**about_me).memory_text
    clock.now += timedelta(days=15)
    assert "vegan" not in memory.prepare(**about_me).memory_text and memory.profile() == []
    assert [entry.state for entry in memory.profile(expired=True)] == ["expired"]
