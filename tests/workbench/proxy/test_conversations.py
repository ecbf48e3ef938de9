from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from itertools import count
from threading import Barrier

import ollama
import pytest

from recallscope.api.base import runtime_of
from recallscope.store.entries import to_json
from tests.support.proxy import assistant, running_proxy, threads, user
from tests.support.stores import rebuild


@pytest.fixture
def say(proxy, model):
    """Sends a history and a message, and returns the history that the client then has."""
    numbers = count(1)
    model.script = lambda request: f"This is reply number {next(numbers)}. Anything else?"

    def send(history, text):
        messages = [*history, user(text)]
        return [*messages, assistant(proxy.ollama.chat("any", messages).message.content)]

    return send


def test_only_the_new_pair_is_stored_and_interleaved_chats_stay_apart(say, quick):
    ferns, boats = say([], "Ferns."), say([], "Boats.")
    ferns, boats = say(ferns, "More."), say(boats, "More.")
    say(ferns, "Fronds.")
    assert threads(quick) == [["Ferns.", "More.", "Fronds."], ["Boats.", "More."]]
    trace = quick.trace()
    assert {quick.get(id).conversation for id in trace.prompt.history} == {trace.conversation}
    assert trace.short_term.history == trace.prompt.history == trace.search.excluded


def test_a_history_that_memory_never_saw_is_sent_but_not_stored(say, quick):
    history = say([assistant("Welcome!"), user("Old."), assistant("Older.")], "New.")
    say(history, "Newer.")
    trace = quick.trace()
    assert threads(quick) == [["New.", "Newer."]]
    assert [m.content for m in trace.prompt.messages[1:3]] == ["Welcome!", "Old."]
    assert rebuild(trace, runtime_of(quick).store.snapshot(trace.search.position)) == trace.prompt


@pytest.mark.parametrize("again", ["Name my dog.", "Name my cat."])
def test_a_regenerated_or_edited_last_turn_replaces_it(say, quick, model, again):
    start = say([], "Hello.")
    say(start, "Name my dog.")
    say(start, again)
    assert threads(quick) == [["Hello.", again]]
    assert "number 2" not in repr(model.requests[-1].messages)


def test_retries_of_a_failed_edit_and_regeneration_leave_one_pair(say, quick, model):
    start, working = say([], "Hello."), model.script
    say(start, "Name my dog.")
    model.script = lambda request: ""
    for text in ("Name my cat.", "Name my dog."):
        with pytest.raises(ollama.ResponseError):
            say(start, text)
    model.script = working
    for text in ("Name my cat.", "Name my dog."):
        say(start, text)
        assert threads(quick) == [["Hello.", text]]


def test_a_repeated_opening_branches_and_does_not_recall_the_first_try(say, quick, clock):
    say([], "Plan my week.")
    say([], "Plan my week.")
    first, _ = quick.pairs()
    assert threads(quick) == [["Plan my week."]] * 2
    assert first.id in quick.trace().search.excluded
    clock.now += timedelta(days=1)
    say([], "Plan my week.")
    assert quick.trace().search.excluded == ()


def test_an_opening_is_replaced_where_the_client_names_the_chat(proxy, quick):
    for chat, text in (("a", "Ferns."), ("b", "Ferns."), ("a", "Boats.")):
        body, headers = {"messages": [user(text)]}, {"X-OpenWebUI-Chat-Id": chat}
        assert proxy.http.post("/api/chat", json=body, headers=headers).is_success
    assert threads(quick) == [["Ferns."], ["Boats."]]


@pytest.mark.parametrize("before", [0, 1])
def test_an_abandoned_branch_is_not_recalled_into_its_successor(say, quick, model, before):
    start = say([], "Hello.") if before else []
    say(say(start, "I live in Lisbon now."), "What shall I see in Lisbon?")
    model.requests.clear()
    say(say(start, "I live in Tallinn now."), "Where do I live, did I tell you?")
    assert "Lisbon" not in repr(model.requests)
    assert quick.replay().exact
    assert "branch" in quick.why_not(memory=quick.pairs()[before].id).sentence
    assert sum("Lisbon" in pair.input for pair in quick.pairs()) == 2


def test_an_input_that_was_edited_in_place_is_not_recalled(say, quick, model):
    history = say(say([], "I live in Lisbon now."), "It is sunny.")
    history[0] = user("I live in Tallinn now.")
    say(history, "Where do I live, did I tell you?")
    assert "Lisbon" not in repr(model.requests[-1]) and len(threads(quick)) == 1


def test_two_chats_that_open_alike_both_survive(say, quick):
    first, second = say([], "Hello."), say([], "Hello.")
    say(first, "Ferns.")
    say(second, "Boats.")
    assert sorted(threads(quick)) == [["Hello.", "Boats."], ["Hello.", "Ferns."]]
    assert quick.check().ok


def test_clients_that_open_alike_at_the_same_moment_lose_no_turn(proxy, quick, model):
    together = Barrier(4)
    model.script = lambda request: (together.wait(30), "Noted.")[1]

    def talk(client):
        history = []
        for text in ("Hello.", f"I am {client}.", f"Still {client}.", f"Bye from {client}."):
            history += [user(text), assistant("Noted.")]
            proxy.ollama.chat("any", history[:-1])

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(talk, "abcd"))
    assert sorted(thread[-3:] for thread in threads(quick) if len(thread) > 1) == [
        [f"I am {client}.", f"Still {client}.", f"Bye from {client}."] for client in "abcd"
    ]


def test_a_huge_history_makes_no_huge_trace(say, quick):
    say([user("Read this."), assistant("word " * 20_000)] * 40, "Well?")
    assert len(to_json(quick.trace())) < 150_000
    assert quick.trace().prompt.left_out[0].section == "history"


def test_going_back_to_an_earlier_reply_brings_it_back(say, quick):
    start = say([], "Hello.")
    preferred = say(start, "Name my dog.")
    say(start, "Name my dog.")
    say(preferred, "Thanks.")
    assert [pair.reply[:22] for pair in quick.pairs()] == [
        f"This is reply number {n}" for n in (1, 2, 4)
    ]


def test_a_branch_from_further_back_hides_nothing(say, quick):
    start = say([], "Hello.")
    say(say(start, "Ferns."), "Fronds.")
    say(start, "Boats.")
    assert threads(quick) == [["Hello.", "Ferns.", "Fronds."], ["Boats."]]


def test_trimmed_rewritten_and_aborted_replies_do_not_break_the_thread(say, quick):
    history = say([], "One.")
    history[-1] = assistant("This is reply number 1.")
    history = say(history, "Two.")
    history[-1] = assistant("Something else entirely.")
    history = say(history, "Three.")
    history = say([*history, user("Aborted."), assistant("This")], "Four.")
    say(history[-2:], "Five.")
    assert threads(quick) == [["One.", "Two.", "Three.", "Four.", "Five."]]


def test_a_chat_that_only_shares_one_exchange_replaces_nothing(say, quick, model):
    model.script = lambda request: "Noted."
    say(say(say([], "Ferns."), "ok"), "Fronds.")
    say([user("Boats."), assistant("Noted."), user("ok"), assistant("Noted.")], "Sails.")
    assert threads(quick) == [["Ferns.", "ok", "Fronds."], ["Sails."]]


def test_eight_clients_lose_and_double_nothing(reopen, model):
    memory, watching = reopen(background=True), reopen()
    memory.configure(window_size=4, window_overlap=1)
    expected = [[f"Client {c} waters bed {n}." for n in range(5)] for c in range(8)]

    def talk(texts):
        history = []
        for number, text in enumerate(texts):
            history.append(user(text))
            if number % 2:
                chunks = proxy.openai.chat.completions.create(
                    model="any", messages=history, stream=True
                )
                reply = "".join(chunk.choices[0].delta.content or "" for chunk in chunks)
            else:
                reply = proxy.ollama.chat("any", history).message.content
            history.append(assistant(reply))
            assert text in [pair.input for pair in watching.pairs()]

    with running_proxy(memory) as proxy, ThreadPoolExecutor(8) as pool:
        list(pool.map(talk, expected))
    watching.summarise()
    assert sorted(threads(watching)) == expected
    assert (len(watching.turns()), len(watching.summaries())) == (40, 8)
    assert watching.check().ok


def test_a_client_never_replaces_a_turn_that_was_typed_here(say, proxy, quick):
    history = say([], "One.")
    quick.chat("Typed here.", conversation=quick.conversations()[0].id)
    say(history, "Two.")
    say(history, "Two.")
    assert threads(quick) == [["One.", "Typed here.", "Two."]]
