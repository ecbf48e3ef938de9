from threading import Event

import pytest

from recallscope import Memory
from recallscope.errors import ModelUnavailableError
from recallscope.models.chat import Completion
from recallscope.records.messages import ToolCall
from tests.support.exports import lines
from tests.support.model_server import running_model_server
from tests.support.pages import button, control, finish_jobs, open_page, run, until, words
from tests.support.stores import add_pairs, chores, stock_answer


def say(app, message):
    app.chat_input[0].set_value(message)
    return finish_jobs(run(app))


def broken(request):
    raise ModelUnavailableError("Nothing answers there.")


def answer_with(model, reply):
    model.script = lambda ask: reply(ask) if ask.purpose == "chat" else stock_answer(ask)


def test_a_reply_shows_its_model_what_was_recalled_and_a_link_to_its_trace(memory):
    add_pairs(memory, [("My cat is called Miso.", "A fine name.")])
    app = say(open_page(memory, "chat"), "What is my cat called?")
    shown = words(app)
    assert "Noted." in shown and "Chat · scripted" in shown
    assert "Recalled 1 pair" in shown and "My cat is called Miso." in shown
    trace = next(link for link in app.get("page_link") if link.proto.label == "Trace")
    assert f"turn={memory.trace().id}" in trace.proto.query_string


def test_a_reply_says_that_its_turn_pruned(quick):
    add_pairs(quick, chores(10))
    quick.configure(max_pairs=10, prune_batch=3, keep_recent=0)
    quick.summarise()
    assert "pruned 3 pairs to the trash" in words(say(open_page(quick, "chat"), "Hello."))


def test_a_failed_turn_keeps_what_was_typed_through_a_reload(memory, model):
    answer_with(model, broken)
    first = say(open_page(memory, "chat"), "Do not lose this.")
    app = open_page(memory, "chat", **first.query_params)
    assert "Nothing answers there." in words(app) and not memory.pairs()
    assert app.main.text_area[0].value == "Do not lose this."
    model.script = stock_answer
    button(app, "Send again").click()
    assert "Nothing answers" not in words(finish_jobs(run(app)))
    assert [pair.input for pair in memory.pairs()] == ["Do not lose this."]


@pytest.fixture
def slow_turn(memory, model):
    """A page whose reply waits until the event is set."""
    release = Event()
    answer_with(model, lambda request: release.wait(60) and "At last.")
    app = open_page(memory, "chat")
    app.chat_input[0].set_value("Take your time.")
    yield run(app), release
    release.set()


def test_a_reply_outlives_reruns_and_a_second_message_is_not_lost(memory, slow_turn):
    app, release = slow_turn
    app.chat_input[0].set_value("And another thing.")
    assert run(app).chat_input[0].proto.value == "And another thing."
    release.set()
    assert "At last." in words(finish_jobs(app))
    assert [pair.input for pair in memory.pairs()] == ["Take your time."]


def test_stop_stores_nothing(memory, slow_turn):
    app, release = slow_turn
    button(app, "Stop").click()
    run(app)
    release.set()
    assert "nothing was stored" in words(finish_jobs(app)) and not memory.pairs()


def test_regenerating_and_editing_leave_one_pair(memory, model):
    app = say(open_page(memory, "chat"), "Name my boat.")
    answer_with(model, lambda request: "Call it Pebble.")
    button(app, "Regenerate").click()
    finish_jobs(run(app))
    assert [pair.text for pair in memory.pairs()] == ["Name my boat.\nCall it Pebble."]
    app.main.text_area[0].set_value("Name my dog.")
    button(app, "Send again").click()
    finish_jobs(run(app))
    assert [pair.input for pair in memory.pairs()] == ["Name my dog."]


@pytest.fixture
def failed(quick, model):
    """A chat of two turns, after an edit and then a regeneration of the second have failed."""

    app = say(say(open_page(quick, "chat"), "Hello there."), "Name my boat.")
    answer_with(model, broken)
    app.main.text_area[0].set_value("Name my dog.")
    press(app, "Send again")
    press(app, "Regenerate")
    model.script = stock_answer
    return app


def press(app, label, place=0):
    [one for one in app.button if one.label == label][place].click()
    return finish_jobs(run(app))


def inputs(memory):
    return [pair.input for pair in memory.pairs()]


@pytest.mark.parametrize(("first", "stands"), [(0, "Name my boat."), (1, "Name my dog.")])
def test_each_retry_replaces_the_turn_that_it_was_meant_to(quick, failed, first, stands):
    assert words(failed).count("It replaces the turn “Name my boat.”") == 2
    press(press(failed, "Send again", first), "Send again")
    assert inputs(quick) == ["Hello there.", stands]


def test_a_late_retry_replaces_its_own_turn_and_not_a_later_one(quick, failed):
    press(say(failed, "Is it raining?"), "Send again")
    assert inputs(quick) == ["Hello there.", "Is it raining?", "Name my dog."]


def test_a_tab_that_is_behind_regenerates_the_turn_that_it_shows(quick):
    app = say(open_page(quick, "chat"), "Name my boat.")
    quick.chat("Said in another tab.")
    press(app, "Regenerate")
    assert inputs(quick) == ["Said in another tab.", "Name my boat."]


def test_a_failed_regeneration_is_forgotten_with_its_turn(quick, failed):
    quick.forget(ids=quick.trace().id)
    assert [box.value for box in run(failed).main.text_area] == ["Name my dog.", "Hello there."]
    press(failed, "Send again")
    assert inputs(quick) == ["Hello there.", "Name my dog."]


def test_a_retry_keeps_the_temperature_that_was_asked_for(quick, model):
    add_pairs(quick, [("My boat is red.", "Nice.")], left=True)
    app = say(open_page(quick, "chat", conversation="new"), "What colour is my boat?")
    answer_with(model, broken)
    app.select_slider[0].set_value(2.0)
    press(run(app), "Answer again at 2")
    model.script = stock_answer
    press(app, "Send again")
    assert (quick.trace().settings.temperature, len(quick.pairs())) == (2, 2)


def test_new_leaves_the_conversation_and_the_old_one_can_be_chosen_again(memory):
    app = say(open_page(memory, "chat"), "About bread.")
    button(app, "New").click()
    say(run(app), "About bicycles.")
    bread, bicycles = memory.conversations()
    assert bread.left and not bicycles.left
    control(app, "chat.conversation").set_value(bread.id)
    assert [link.proto.label for link in run(app).get("page_link")].count("Trace") == 1
    assert "The latest turn is in “About bicycles.”" in words(app)


def test_sidebar_settings_apply_to_the_next_turn(memory):
    app = open_page(memory, "chat")
    app.text_area("chat.persona").set_value("You keep a lighthouse.")
    app.number_input("chat.n").set_value(2)
    app.selectbox("chat.plugin").set_value("agent_summariser")
    say(run(app), "Hello.")
    trace = memory.trace()
    assert trace.prompt.messages[0].content.startswith("You keep a lighthouse.")
    assert (trace.settings.n, trace.settings.plugin) == (2, "agent_summariser")


def test_tool_calls_are_shown_with_their_results(memory, model):
    def depth(lake: str) -> str:
        """How deep a lake is."""
        return "41 metres"

    call = Completion(text="", tool_calls=(ToolCall(name="depth", arguments={"lake": "Eye"}),))
    answer_with(model, lambda ask: "Deep." if ask.messages[-1].role == "tool" else call)
    memory.chat("How deep is it?", tools=[depth])
    shown = words(open_page(memory, "chat"))
    assert "Called depth" in shown and '"lake": "Eye"' in shown and "41 metres" in shown


def test_with_no_ollama_it_says_how_to_get_it_and_offers_the_built_in_model(tmp_path, dead_url):
    with Memory.open(tmp_path / "store", ollama=dead_url, background=False) as memory:
        app = until(open_page(memory, "chat"), "no server")
        assert "Get Ollama" in words(app) and "Use the built-in model" in words(app)
        assert app.chat_input[0].placeholder == "Message qwen3:4b-instruct"


def test_installed_models_are_listed_and_a_missing_one_is_pulled_with_progress(tmp_path):
    installed = [{"name": "other:1b", "model": "other:1b"}]
    release = Event()

    class Pull(list):
        def __iter__(self):
            yield {"status": "pulling", "digest": "a", "total": 25 * 10**8, "completed": 10**9}
            release.wait(60)
            installed.append({"model": "qwen3:4b-instruct"})
            yield {"status": "success"}

    with (
        running_model_server() as server,
        Memory.open(tmp_path / "store", ollama=server.url, background=False) as memory,
    ):
        server.answer = lambda body: (200, Pull() if body else [{"models": installed}])
        app = until(open_page(memory, "chat"), "not installed")
        assert control(app, "strip.model").options == ["other:1b", "qwen3:4b-instruct"]
        app.button("chat.pull.ollama").click()
        until(run(app), "1,000 of 2,500 MB")
        release.set()
        assert "not installed" not in words(finish_jobs(app))


def test_a_failed_message_waits_through_later_ones_and_other_conversations(quick, model):
    answer_with(model, broken)
    app = say(open_page(quick, "chat"), "The first of a new conversation.")
    model.script = stock_answer
    assert say(app, "Another.").main.text_area[0].value == "The first of a new conversation."
    button(app, "New").click()
    assert "(in another conversation)" in words(run(app))
    button(app, "Discard").click()
    assert "which was not stored" not in words(run(app))
    assert [pair.input for pair in quick.pairs()] == ["Another."]


def test_every_conversation_is_listed_by_date(quick, tmp_path):
    add_pairs(quick, [("The newest, stored first.", "Yes.")], conversation="today")
    rows = (
        {
            "conversation": f"c{n}",
            "time": f"2023-05-01T09:{n % 60:02}",
            "input": f"Old {n}",
            "reply": "Ok",
        }
        for n in range(520)
    )
    (tmp_path / "old.jsonl").write_text(lines(*rows))
    quick.import_file(tmp_path / "old.jsonl", wait=False)
    app = open_page(quick, "chat", conversation="today")
    listed = control(app, "chat.conversation").options
    assert len(listed) == 521 and "2026" in listed[0] and "2023" in listed[1]


def test_messages_follow_a_server_that_starts_and_a_new_store_takes_its_model(
    tmp_path, monkeypatch
):
    monkeypatch.setattr("recallscope_workbench.ui.model._FRESH_SECONDS", 0)
    with (
        running_model_server() as server,
        Memory.open(tmp_path / "store", ollama=server.url, background=False) as memory,
    ):
        memory.configure(model="other:1b")
        server.answer = lambda body: (
            (404, [{"error": "no model"}]) if body else (200, [{"models": []}])
        )
        app = say(open_page(memory, "chat"), "Is anyone there?")
        assert "does not have the model" in app.error[0].value
        server.answer = (200, [{"models": [{"model": "other:1b"}]}])
        assert not until(app, "The model is ready now").error

        app.text_input("strip.name").set_value("work")
        button(app, "Open or create").click()
        assert "**work** · 0 pairs" in words(run(app))
        assert next(box for box in app.selectbox if box.label == "Model").value == "other:1b"


def test_compare_marks_what_is_new_and_keeps_one_reply_with_its_temperature(everyday, model):
    model.script = lambda request: "Call it " + ("Spokes" if "Loose" in str(request) else "Notes")
    everyday.chat("help me come up with a name for my new blog", conversation="ideas")
    app = open_page(everyday, "chat")
    button(app, "Compare").click()
    finish_jobs(run(app))
    assert any("<mark>Spokes</mark>" in node.proto.body for node in app.get("html"))
    assert ":green-badge[new]" in words(app) and len(everyday.turns()) == 1
    app.button(key="compare.1").click()
    run(app)
    assert [pair.reply for pair in everyday.pairs(conversation="ideas")] == ["Call it Spokes"]
    assert everyday.settings.temperature == 1 and "Temperature 0.5" not in words(app)


def test_a_plain_choice_saves_its_preset_and_moves_the_slider(everyday):
    everyday.chat("help me come up with a name for my new blog", conversation="ideas")
    app = open_page(everyday, "chat")
    assert "none was sent" in words(app)
    control(app, "chat.choice").set_value("rubber-duck")
    run(app)
    assert (everyday.settings.preset, app.select_slider[0].value) == ("rubber-duck", 1)
    assert "loose associations)" in words(app)


def test_a_check_is_saved_from_the_last_reply(quick):
    quick.chat("Where is the spare key?")
    app = open_page(quick, "chat")
    next(box for box in app.text_input if box.label.startswith("What it should")).input("the shed")
    button(app, "Save as a check").click()
    run(app)
    assert [(c.question, c.fact) for c in quick.checks()] == [
        ("Where is the spare key?", "the shed")
    ]
