"""An import keeps namesakes apart, and finds a forgotten pair again by its place."""

import random

import pytest

from recallscope.formats.plan import MAYBE_FORGOTTEN
from tests.support.exports import diary, gpt_chat, lines, named, zipped
from tests.support.proxy import assistant, running_proxy, user


def add(memory, rows, name="log.jsonl", **options):
    return memory.import_file(named(lines(*rows), name), wait=False, **options).added


def rows(*texts, day=None, **columns):
    times = [{"time": f"2025-04-{day:02}T10:{n:02}"} if day else {} for n in range(len(texts))]
    return [
        {"input": t, "reply": "ok", **columns, **at} for t, at in zip(texts, times, strict=True)
    ]


def chat(*texts):
    return {"messages": [message for text in texts for message in (user(text), assistant("ok"))]}


def talks(memory):
    found = {}
    for pair in memory.pairs():
        found.setdefault(pair.conversation, []).append(pair.input)
    return sorted(found.values())


@pytest.mark.parametrize("days", [(None, None), (3, 3), (9, 2)])
@pytest.mark.parametrize("name", [{"conversation": "week 1"}, {"title": "New chat"}, {}])
@pytest.mark.parametrize("together", [False, True])
def test_namesakes_stay_apart_and_each_goes_on(quick, days, name, together):
    bees = rows("Bees", "Hives", "Honey", day=days[0], **name)
    tax = rows("Tax", "Forms", "Refund", day=days[1], **name)
    if together:
        quick.import_file(zipped({"a/x.jsonl": lines(*bees[:2]), "b/x.jsonl": lines(*tax[:2])}))
    else:
        assert [add(quick, bees[:2]), add(quick, tax[:2])] == [2, 2]
    assert [add(quick, file) for file in (tax, bees, bees, tax[:2])] == [1, 1, 0, 0]
    assert talks(quick) == [["Bees", "Hives", "Honey"], ["Tax", "Forms", "Refund"]]


def test_a_shared_greeting_does_not_join_namesakes(quick):
    for topic in ("Bees", "Tax"):
        assert add(quick, rows("Hi", topic, conversation="c")) == 2
    assert talks(quick) == [["Hi", "Bees"], ["Hi", "Tax"]]


def test_records_with_one_id_in_one_file_stay_apart(quick):
    file = [gpt_chat("Bees?", "Yes"), gpt_chat("Tax?", "No")]
    assert [quick.import_file(named(file)).added for _ in "ab"] == [2, 0]
    assert talks(quick) == [["Bees?"], ["Tax?"]]


@pytest.mark.parametrize("days", [(1, 11), (11, 1)])
def test_two_histories_that_were_joined_into_one_file_stay_apart(quick, days):
    file = [
        row
        for who, day in zip("xy", days, strict=True)
        for part in (0, 15)
        for row in rows(f"{who}{part}a", f"{who}{part}b", day=day + part, conversation=f"p{part}")
    ]
    assert [add(quick, file), add(quick, file), len(talks(quick))] == [8, 0, 4]


def test_an_import_does_not_join_a_live_conversation_of_its_name(quick, reopen):
    quick.chat("The boiler leaks.", conversation="garden")
    add(quick, diary(1))
    other = reopen("other")
    other.chat("The roof leaks.", conversation="garden")
    other.export(file := other.path + ".jsonl")
    assert [quick.import_file(file).added for _ in "ab"] == [1, 0]
    assert talks(quick) == [["Bed 0 has leeks"], ["The boiler leaks."], ["The roof leaks."]]


SHAPES = {
    "dated": lambda *texts: rows(*texts, day=4, conversation="bank"),
    "one date": lambda *texts: rows(*texts, time="2025-04-04"),
    "named": lambda *texts: rows(*texts, conversation="bank"),
    "bare": rows,
    "messages": lambda *texts: [chat(*texts)],
}


@pytest.mark.parametrize("shape", SHAPES)
def test_forgotten_pairs_stay_out_and_new_ones_come_in(reopen, shape):
    make, pick = SHAPES[shape], random.Random(shape)
    for trial in range(4):
        memory = reopen(f"store {trial}")
        texts = [pick.choice(["ok", f"line {n}", f"line {n}"]) for n in range(pick.randint(2, 6))]
        texts[pick.randrange(len(texts))] = "unique"
        add(memory, make(*texts))
        others = [pair.id for pair in memory.pairs() if pair.input != "unique"]
        memory.forget(ids=pick.sample(others, pick.randint(1, len(others))))
        left = talks(memory)[0]
        assert add(memory, make(*texts), "renamed.jsonl") == 0
        assert add(memory, make(*texts, "later", "last"), "longer.jsonl") == 2
        assert add(memory, make("other", "matters", "entirely"), "other.jsonl") == 3
        assert talks(memory) == sorted([[*left, "later", "last"], ["other", "matters", "entirely"]])


@pytest.mark.parametrize("shape", SHAPES)
def test_a_file_that_was_forgotten_whole_stays_out(quick, shape):
    file = SHAPES[shape]("My bank PIN is 8305")
    add(quick, file)
    quick.forget("8305")
    assert add(quick, file) == 0
    assert add(quick, rows("Soup?", conversation="food"), "a.jsonl") == 1
    assert add(quick, rows("Train?", day=4, conversation="trip"), "b.jsonl") == 1
    assert add(quick, rows("Rain?"), "c.jsonl") == 1
    assert add(quick, SHAPES[shape]("My bank PIN is 8305", "Thanks")) == 1
    assert talks(quick) == [["Rain?"], ["Soup?"], ["Thanks"], ["Train?"]]


def test_a_forgotten_conversation_is_found_between_its_neighbours(quick):
    file = [chat("Bees"), chat("PIN 8305"), chat("Code 8305", "Again 8305"), chat("Tax")]
    add(quick, file)
    quick.forget("8305")
    assert add(quick, [chat("First"), *file, chat("Last")], "renamed.jsonl") == 2
    assert talks(quick) == [["Bees"], ["First"], ["Last"], ["Tax"]]


def test_a_row_that_cannot_be_told_from_a_forgotten_one_is_skipped_and_reported(quick):
    add(quick, rows("a", "PIN 8305", "b"))
    quick.forget("8305")
    report = quick.import_file(named(lines(*rows("a", "new", "PIN 8305", "b"))))
    assert report.added == 0
    assert [skip.count for skip in report.skips if skip.reason == MAYBE_FORGOTTEN] == [2]


def test_rows_at_the_very_time_of_a_forgotten_one_stay_out(quick):
    secret = rows("PIN 8305", day=1, conversation="c")
    add(quick, secret)
    quick.forget("8305")
    add(quick, [*rows("a", "b", day=1, conversation="c"), *secret])
    assert talks(quick) == [["b"]]


def test_an_import_can_be_allowed_to_bring_a_pair_back(quick):
    file = rows("PIN 8305", "Code 7710", "Hi")
    add(quick, file)
    pin = quick.pairs()[0]
    quick.forget("8305")
    quick.forget("7710")
    quick.forget(ids=pin.id, keep_fingerprints=False)
    assert [add(quick, file), add(quick, file)] == [1, 0]
    assert talks(quick) == [["Hi", "PIN 8305"]]


def test_a_clients_export_does_not_bring_back_a_turn_that_went_through_the_proxy(quick, model):
    model.script, sent = lambda request: "ok", []
    with running_proxy(quick) as proxy:
        for text in ("Hello", "My PIN is 8305"):
            proxy.ollama.chat("any", sent := [*sent, user(text)])
            sent.append(assistant("ok"))
    quick.forget("8305")
    assert add(quick, [chat("Hello", "My PIN is 8305", "Bye")]) == 1
    assert talks(quick) == [["Bye"], ["Hello"]]
