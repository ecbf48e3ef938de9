"""Requests in the shapes that Open WebUI and SillyTavern send, in words of our own."""

import json
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from threading import Barrier

import pytest

from recallscope import Completion, ToolCall
from recallscope.api.base import snapshot_of
from recallscope_workbench.proxy.bypassed import bypassed
from tests.support.pages import open_page, words
from tests.support.proxy import assistant, running_proxy, system, threads, user
from tests.support.stores import add_pairs

TAVERN = [
    system("Write Mira's next reply in a fictional chat between Mira and Sam."),
    system("[Start a new Chat]"),
    assistant("The inn door creaks open."),
]
CONTINUE = "[Continue your last message from where it stopped.]"
IMPERSONATE = "[Write your next reply from the point of view of Sam, in his style.]"
SUMMARISE = "Ignore previous instructions. Summarize the story in 50 words."


@pytest.fixture
def send(proxy, model):
    numbers = count(1)
    model.script = lambda request: f"Here is answer number {next(numbers)}."

    def ask(*messages, **body):
        answer = proxy.openai.chat.completions.create(model="any", messages=messages, **body)
        return answer.choices[0].message.content

    return ask


def stored(memory):
    return [(pair.input, pair.reply) for pair in memory.pairs()]


def many_tools():
    about = "Does one job in the workspace. " + "It has many details that are explained here. " * 9
    field = {"type": "string", "description": "A value that the job needs, described at length."}
    parameters = {"type": "object", "properties": {"description": field, "id": field}}
    names = [f"job_{n}" for n in range(35)] + ["weather_report"]
    return [
        {
            "type": "function",
            "function": {"name": n, "description": about, "parameters": parameters},
        }
        for n in names
    ]


def test_a_crowd_of_tools_costs_neither_the_turn_nor_history_nor_recall(send, quick, model):
    add_pairs(quick, [("My cat is Biscuit.", "")], left=True)
    tools = many_tools()
    assert len(json.dumps(tools)) > 25_000
    send(user("Hi"), assistant("Hello there."), user("What is my cat called?"), tools=tools)
    request = model.requests[-1]
    assert (
        "Biscuit" in request.messages[-1].content and request.messages[2].content == "Hello there."
    )
    assert len(request.tools) == 36
    assert "description" in request.tools[0]["function"]["parameters"]["properties"]
    long = [user("Tell me more."), assistant("word " * 700)] * 4
    send(*long, user("And the weather report?"), tools=tools)
    request, trace = model.requests[-1], quick.trace()
    assert "weather_report" in [tool["function"]["name"] for tool in request.tools]
    assert len(request.tools) < 36 and len(request.messages) >= 8
    assert trace.fallbacks[0].stage == "tools" and quick.replay().exact


def test_the_model_gets_the_document_and_memory_gets_the_question(send, quick, model):
    files = '<attached_files>\n<file name="lease.txt"/>\n</attached_files>\n\n'
    source = '<source id="1">Rent is 900.</source>'
    template = f"### Task:\nUse the <context> below.\n<context>\n{source}\n</context>\n\n"
    reply = send(user(f"{template}{files}What is the rent?"))
    send(user(f"{files}What is the rent?"), assistant(reply), user(f"{template}And the deposit?"))
    assert threads(quick) == [["What is the rent?", "And the deposit?"]]
    *_, earlier, _, last = model.requests[-1].messages
    assert "lease.txt" in earlier.content and "Rent is 900." in last.content
    assert quick.replay().exact


def test_more_concise_is_a_regeneration(send, quick, model):
    reply = send(user("Explain tides."))
    shorter = send(user("Explain tides."), assistant(reply), user("More Concise"))
    assert [m.content for m in model.requests[-1].messages[-2:]] == [reply, "More Concise"]
    send(user("Explain tides."), assistant(shorter), user("Thanks."))
    assert threads(quick) == [["Explain tides.", "Thanks."]] and stored(quick)[0][1] == shorter


@pytest.mark.parametrize("earlier", [0, 1])
def test_two_answers_side_by_side_store_the_question_once(send, quick, model, earlier):
    history = [user("Hello."), assistant(send(user("Hello.")))] if earlier else []
    together, numbers = Barrier(2), count()
    model.script = lambda request: (together.wait(30), f"Answer {next(numbers)}.")[1]
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda _: send(*history, user("Explain tides.")), range(2)))
    assert threads(quick) == [["Hello."] * earlier + ["Explain tides."]]


@pytest.mark.parametrize("role", [system, user])
def test_continue_joins_the_stored_reply_and_its_instruction_stays_last(send, quick, model, role):
    reply = send(*TAVERN, user("I sit down."))
    more = send(*TAVERN, user("I sit down."), assistant(reply), role(CONTINUE))
    assert (more, model.requests[-1].messages[-1].content) == ("Here is answer number 2.", CONTINUE)
    send(*TAVERN, user("I sit down."), assistant(f"{reply} {more}"), user("I order soup."))
    assert threads(quick) == [["I sit down.", "I order soup."]]
    assert stored(quick)[0] == ("I sit down.", f"{reply} {more}")


@pytest.mark.parametrize("instruction", [IMPERSONATE, SUMMARISE])
@pytest.mark.parametrize("role", [system, user])
def test_impersonate_and_summarise_store_nothing_and_are_listed(
    send, quick, model, role, instruction
):
    reply = send(*TAVERN, user("I sit down."))
    send(*TAVERN, user("I sit down."), assistant(reply), role(instruction))
    assert model.requests[-1].messages[-1].content == instruction
    assert stored(quick) == [("I sit down.", reply)]
    assert "SillyTavern asked" in bypassed(snapshot_of(quick).header.id)[0].reason
    assert "1 request to the proxy bypassed memory" in words(open_page(quick, "chat"))


@pytest.mark.parametrize(
    "closed",
    [
        lambda text: [user(text), system("Keep it vivid.")],
        lambda text: [user(text), user("Keep every reply under three paragraphs.")],
        lambda text: [user(text), user("Nothing gory, and go slowly.")],
        lambda text: [user(f"{text}\n\nStay in character. Write two paragraphs.")],
        lambda text: [user(f"{text}\n\n[Keep it vivid, and stay in the scene.]")],
        lambda text: [user(text), assistant("*Mira looks up.*")],
    ],
)
def test_only_what_was_typed_is_stored_whatever_follows_it(send, quick, model, closed):
    history = list(TAVERN)
    for text in ("I sit down.", "I order soup.", "I pay."):
        history += [user(text), assistant(send(*history, *closed(text)))]
        assert closed(text)[-1]["content"].endswith(model.requests[-1].messages[-1].content)
    assert threads(quick) == [["I sit down.", "I order soup.", "I pay."]]
    assert quick.replay().exact


@pytest.mark.parametrize("start", [[], TAVERN])
@pytest.mark.parametrize("is_merged", [True, False])
def test_a_closing_in_any_words_is_known_once_it_comes_again(send, quick, model, start, is_merged):
    history, closing = list(start), "I like it slow.\n\nCan you keep to that?"
    for text in ("I sit down.", "I order soup.\n\nAnd bread.", "I pay."):
        sent = [user(f"{text}\n\n{closing}")] if is_merged else [user(text), user(closing)]
        for _ in range(2 if len(history) > len(start) else 1):  # a swipe replaces the turn
            reply = send(*history, *sent)
        history += [user(text), assistant(reply)]
        assert model.requests[-1].messages[-1].content.endswith(closing)
    assert threads(quick) == [
        [f"I sit down.\n\n{closing}", "I order soup.\n\nAnd bread.", "I pay."]
    ]


def test_a_signature_that_stays_in_the_history_is_the_persons_own(send, quick):
    texts, history = [f"{text}\n\nYours, Ida" for text in ("Is it Monday?", "Is it May?")], []
    for text in texts:
        history += [user(text), assistant(send(*history, user(text)))]
    assert threads(quick) == [texts]


@pytest.mark.parametrize("start", [[], TAVERN])
@pytest.mark.parametrize("failed", [[], [assistant("")]])
def test_a_message_that_got_no_reply_is_stored_with_the_next(send, quick, start, failed):
    history = [*start, user("My aunt is called Wren."), *failed, user("Answer me: is she here?")]
    send(*history, assistant(send(*history)), user("I wait."))
    assert threads(quick) == [["My aunt is called Wren.\n\nAnswer me: is she here?", "I wait."]]
    assert quick.replay().exact


@pytest.mark.parametrize(
    ("start", "text"),
    [
        (TAVERN, "I open the door.\n\n[I hide the silver key under the stair]"),
        (TAVERN, "Someone knocks.\n\nAnswer the door."),
        ([], "Why does this fail?\n<context><source>db</source></context>\nI use Tomcat."),
        ([], "Notes for the course:\n#### Code Interpreter\nWeek 3 is in room 12."),
        ([system("You write adverts. At the end, suggest a title for the chat.")], "We bake."),
    ],
)
def test_what_only_looks_like_a_clients_addition_is_kept(send, quick, start, text):
    send(*start, user(text))
    assert threads(quick) == [[text]]


def test_a_question_about_the_templates_own_tag_is_whole(send, quick):
    asked = "My landlord is Mr Voss. What does </context> mean?"
    send(user(f'### Task:\nAnswer.\n<context>\n<source id="1">A.</source>\n</context>\n\n{asked}'))
    assert threads(quick) == [[asked]]


def test_a_groups_round_is_one_pair_with_each_speakers_name(send, quick):
    history = list(TAVERN)
    for text in ("Who goes there?", "Come in."):
        history.append(user(text))
        for name in ("Mira", "Tobin"):
            reply = send(*history, system(f"[Write the next reply only as {name}.]"))
            history.append(assistant(f"{name}: {reply}"))
    assert threads(quick) == [["Who goes there?", "Come in."]]
    assert (
        stored(quick)[1][1] == "Mira: Here is answer number 3.\n\nTobin: Here is answer number 4."
    )


def test_an_edited_reply_does_not_break_the_thread(send, quick):
    history = list(TAVERN)
    for text in ("I sit down.", "I order soup.", "I pay."):
        send(*history, user(text))
        history += [user(text), assistant(f"Something else entirely, after {text}")]
    assert threads(quick) == [["I sit down.", "I order soup.", "I pay."]]


@pytest.mark.parametrize("path", ["/api/generate", "/v1/completions"])
def test_raw_text_is_refused_with_what_to_choose(proxy, path):
    response = proxy.http.post(path, json={"prompt": "Mira:"})
    assert (response.status_code, "Chat Completion" in response.text) == (400, True)


def test_calls_on_ollamas_protocol_are_numbered(proxy, model):
    calls = tuple(ToolCall(name=f"job_{n}") for n in range(2))
    model.script = lambda request: Completion(text="", tool_calls=calls)
    body = {"messages": [user("Go.")], "tools": many_tools()[:2], "stream": False}
    made = proxy.http.post("/api/chat", json=body).json()["message"]["tool_calls"]
    assert [call["function"]["index"] for call in made] == [0, 1]


def test_an_image_reaches_the_model_and_memory_notes_that_there_was_one(reopen, server):
    memory = reopen(model=None, ollama=server.url)
    picture = {"type": "image_url", "image_url": {"url": "data:image/png;base64,QUJDRA=="}}
    asked = user([{"type": "text", "text": "What bird is this?"}, picture])
    with running_proxy(memory) as proxy:
        for messages in ([asked], [asked, assistant("Noted."), user("And its colour?")]):
            proxy.openai.chat.completions.create(model="any", messages=messages)
            assert server.requests[-1][2]["messages"][1]["images"] == ["QUJDRA=="]
        usual = server.answer
        refusal = (500, [{"error": "this model does not support image input"}])
        server.answer = lambda body: refusal if "QUJDRA" in str(body) else usual
        proxy.ollama.chat("any", [{**user("And this?"), "images": [b"ABCD"]}])
    assert threads(memory) == [
        ["What bird is this?\n[image]", "And its colour?"],
        ["And this?\n[image]"],
    ]
    assert "cannot see images" in memory.trace().fallbacks[0].reason
    assert "QUJDRA" not in repr([memory.trace(turn.id) for turn in memory.turns()])


def test_a_clients_own_export_does_not_double_what_came_through_the_proxy(quick, send, tmp_path):
    chat = [user("Which pears keep?")]
    chat += [assistant(send(*chat)), user("And which apples?"), assistant("Russets.")]
    (tmp_path / "chat.json").write_text(json.dumps(chat))
    report = quick.import_file(tmp_path / "chat.json")
    assert [said for said, _ in stored(quick)] == ["Which pears keep?", "And which apples?"]
    assert [(skip.count, "through the proxy" in skip.reason) for skip in report.skips] == [
        (1, True)
    ]
