from threading import Event

import ollama
import openai
import pytest

from recallscope.api.base import runtime_of, snapshot_of
from recallscope.models.chat import Completion
from recallscope.records.messages import ToolCall
from recallscope_workbench.guard import Guard
from recallscope_workbench.proxy.body import MAX_BODY_BYTES
from recallscope_workbench.proxy.bypassed import bypassed
from tests.support.model_server import HANG, says
from tests.support.proxy import assistant, running_proxy, user
from tests.support.stores import add_pairs, wait_until

PATHS = ["/v1/chat/completions", "/api/chat"]
HELLO = {"model": "scripted", "messages": [user("Hello.")]}
WEIGH = {"type": "function", "function": {"name": "weigh", "parameters": {"type": "object"}}}


def complaint(response):
    """The message of an error, which must have its protocol's shape."""
    error = response.json()["error"]
    return error["message"] if response.url.path.startswith("/v1") else error + ""


def test_an_openai_client_gets_memory_with_its_own_persona_and_options(proxy, quick, model):
    add_pairs(quick, [("My cat is Biscuit.", "")], left=True)
    messages = [
        {"role": "developer", "content": "Be a pirate."},
        user([{"type": "text", "text": "My cat?"}]),
    ]
    options = {"temperature": 0, "top_p": 0.5, "seed": 4}
    answer = proxy.openai.chat.completions.create(
        model="any",
        messages=messages,
        stop="END",
        max_tokens=30,
        response_format={"type": "json_object"},
        **options,
    )
    request, trace = model.requests[-1], quick.trace()
    assert (answer.choices[0].message.content, answer.id) == ("Noted.", f"chatcmpl-{trace.id}")
    assert request.options == {**options, "stop": ["END"]}
    assert (request.reply_tokens, request.format) == (30, "json")
    assert request.messages[0].content.startswith("Be a pirate.")
    assert "Biscuit" in request.messages[-1].content
    assert trace.settings.persona == "Be a pirate." != quick.settings.persona
    assert quick.conversation is None


def test_both_protocols_stream_and_list(proxy, model):
    model.script = lambda request: Completion(text="One two", finish="length")
    usage = {"include_usage": True}
    *chunks, last = proxy.openai.chat.completions.create(**HELLO, stream=True, stream_options=usage)
    assert [chunk.choices[0].delta.content for chunk in chunks] == ["One", " two", None]
    assert (chunks[-1].choices[0].finish_reason, last.usage.completion_tokens) == ("length", 2)

    options = {"num_predict": -1, "num_ctx": 99, "mirostat": 1}
    parts = list(proxy.ollama.chat(**HELLO, stream=True, options=options))
    assert [part.message.content for part in parts] == ["One", " two", ""]
    assert (parts[-1].done, parts[-1].done_reason) == (True, "length")
    assert model.requests[-1].options == {"temperature": 0.7, "mirostat": 1}

    assert [listed.id for listed in proxy.openai.models.list()] == ["scripted"]
    assert [listed.model for listed in proxy.ollama.list().models] == ["scripted"]
    assert proxy.openai.models.retrieve("scripted").id == "scripted"
    assert proxy.ollama.show("scripted").modelinfo["recallscope.context_length"] == 8192
    assert proxy.http.get("/api/version").json()["version"]
    assert proxy.ollama.chat("scripted").done_reason == "load"
    with pytest.raises(ollama.ResponseError, match="not found"):
        proxy.ollama.show("other")


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("kind", ["openai", "ollama"])
def test_a_clients_tools_pass_through_and_the_turn_is_stored_once(
    proxy, quick, model, kind, stream
):
    calls = tuple(ToolCall(name="weigh", arguments={"crate": n}) for n in (1, 2))
    model.script = lambda request: (
        "Three kilos."
        if request.messages[-1].role == "tool"
        else Completion(text="", tool_calls=calls)
    )

    def ask(messages):
        asked = {"model": "any", "messages": messages, "tools": [WEIGH]}
        if kind == "ollama":
            answer = proxy.ollama.chat(**asked, stream=stream)
            first, *_ = answer if stream else [answer]
            return first.message.model_dump(exclude_none=True)
        if not stream:
            return proxy.openai.chat.completions.create(**asked).choices[0].message.model_dump()
        chunks = list(proxy.openai.chat.completions.create(**asked, stream=True))
        return chunks[0].choices[0].delta.model_dump()

    calling = ask([user("Weigh them.")])
    assert not quick.pairs()
    assert model.requests[-1].tools[0]["function"]["name"] == "weigh"
    results = [
        {"role": "tool", "content": f"{n} kg", "tool_call_id": call.get("id")}
        for n, call in enumerate(calling["tool_calls"], 1)
    ]
    ask([user("Weigh them."), calling, *results])
    assert [(pair.input, pair.reply) for pair in quick.pairs()] == [("Weigh them.", "Three kilos.")]
    uses = [(use.call.arguments["crate"], use.result) for use in quick.trace().tool_uses]
    assert uses == [(1, "1 kg"), (2, "2 kg")]


@pytest.mark.parametrize("path", PATHS)
def test_bad_requests_are_refused_in_the_protocols_shape(proxy, quick, path):
    for body, status, words in [
        ({"content": b"{oops"}, 400, "not valid JSON"),
        ({"content": b"[" * 100_000}, 400, "not valid JSON"),
        ({"json": []}, 400, "JSON object"),
        ({"json": {"messages": [{"role": "pirate"}]}}, 400, "messages.0.role"),
        ({"json": {"messages": [user(" ")]}}, 400, "empty"),
        ({"json": {"messages": [user("Hi"), {"role": "tool"}]}}, 400, "tool call"),
        ({"content": b" " * (MAX_BODY_BYTES + 1)}, 413, "larger than 8 MB"),
        ({"content": iter([b" " * 2**20] * 9)}, 413, "larger than 8 MB"),
    ]:
        response = proxy.http.post(path, **body)
        assert (response.status_code, words in complaint(response)) == (status, True), words
    assert complaint(proxy.http.get(path)) == "Method Not Allowed"
    assert complaint(proxy.http.get(f"{path}/more")) == "Not Found"
    assert not quick.pairs()


@pytest.mark.parametrize("path", PATHS)
def test_foreign_hosts_and_origins_are_refused(proxy, quick, path):
    for headers in (
        {"Host": "notes.example"},
        {"Host": "localhost.notes.example"},
        {"Origin": "https://notes.example"},
        {"Origin": "null"},
    ):
        response = proxy.http.post(path, json=HELLO, headers=headers)
        assert (response.status_code, bool(complaint(response))) == (403, True)
    assert not quick.pairs()
    local = {"Host": "localhost:11435", "Origin": "http://[::1]:11435"}
    assert proxy.http.post(path, json=HELLO, headers=local).status_code == 200


def test_beyond_loopback_every_route_needs_the_token(quick):
    with running_proxy(quick, Guard("0.0.0.0", "sésame")) as proxy:
        for path in ("/", "/v1/models", "/api/tags", "/api/version"):
            assert proxy.http.get(path).status_code == 401
        with pytest.raises(openai.AuthenticationError):
            proxy.openai.chat.completions.create(**HELLO)
        headers = {"Authorization": "Bearer sésame".encode(), "Host": "study:11435"}
        assert proxy.http.post("/api/chat", json=HELLO, headers=headers).status_code == 200


def test_the_model_servers_faults_reach_each_client_as_its_own_errors(reopen, server):
    memory = reopen(model=None, ollama=server.url)
    with running_proxy(memory) as proxy:
        server.answer = (404, [{"error": "model not found"}])
        with pytest.raises(openai.NotFoundError, match="ollama pull scripted"):
            proxy.openai.chat.completions.create(**HELLO, stream=True)
        server.answer = (200, says("The shed", done=None))
        with pytest.raises(openai.APIError, match="broke off"):
            list(proxy.openai.chat.completions.create(**HELLO, stream=True))
        with pytest.raises(ollama.ResponseError, match="broke off"):
            list(proxy.ollama.chat(**HELLO, stream=True))
        assert proxy.http.post(PATHS[0], json=HELLO).status_code == 502
    assert not memory.pairs()


@pytest.mark.parametrize("path", PATHS)
def test_an_aborted_stream_stops_the_model_and_is_not_remembered(reopen, server, path):
    server.answer = (200, [*says("Once upon", done=None), HANG])
    memory = reopen(model=None, ollama=server.url)
    memory.configure(expansion_weight=0)
    with running_proxy(memory) as proxy:
        with proxy.http.stream("POST", path, json={**HELLO, "stream": True}) as response:
            assert "Once upon" in next(response.iter_lines())
        assert server.hung_up.wait(30)
        wait_until(lambda: not runtime_of(memory).gate.busy())
    assert not memory.pairs()


def test_a_client_that_stops_waiting_is_not_remembered(proxy, quick, model):
    asked = Event()

    def until_dropped(request):
        asked.set()
        wait_until(request.cancelled)
        return "Too late."

    model.script = until_dropped
    with pytest.raises(openai.APITimeoutError):
        proxy.openai.chat.completions.create(**HELLO, timeout=0.3)
    wait_until(lambda: asked.is_set() and not runtime_of(quick).gate.busy())
    assert not quick.pairs()


@pytest.mark.parametrize(
    "messages",
    [
        [user("### Task:\nGenerate a concise, 3-5 word title.\n<chat_history>Hi</chat_history>")],
        [user("### Task:\nGenerate 1-3 broad tags for the themes of the chat history.")],
        [user("### Task:\nSuggest 3-5 follow-up questions.\n<chat_history>Hi</chat_history>")],
        [user("Provide a concise, 5-word-or-less title for the conversation, using title case.")],
        [user("Create a concise, 3-5 word phrase as a header for the following query: Hi")],
        [user("Hi"), assistant("Hello"), user("Generate a short title for this conversation.")],
        [user("Write a title for this chat in five words or fewer")],
        [user("Suggest a title for the conversation below\nUser: Hi")],
        [{"role": "system", "content": "Be brief. Generate a title for the chat."}, user("Hi")],
        [{"role": "system", "content": "You are a title generator."}, user("Hi")],
        [{"role": "system", "content": "Greet the user."}],
        [user("Your task is to pick an emoji for the mood.\n\nMessage: ```Hi```")],
        [user("You have been provided with a set of responses from various models to: Hi")],
        [{"role": "system", "content": "Available Tools: []"}, user("Query: Hi")],
    ],
)
def test_a_clients_own_requests_are_answered_and_not_remembered(proxy, quick, model, messages):
    assert proxy.ollama.chat("any", messages).message.content == "Noted."
    assert [m.content for m in model.requests[-1].messages] == [m["content"] for m in messages]
    assert not quick.pairs()
    assert len(bypassed(snapshot_of(quick).header.id)) == 1


def test_a_users_talk_of_titles_and_tasks_is_remembered_unless_a_header_says_no(proxy, quick):
    texts = [
        "Suggest a title for my novel.",
        "Write a headline for my blog post about the conversation I had with my father",
        "Suggest a title for the conversation between Ana and Bo in act two.",
        "Write the title tags for our chat app.",
        "Suggest a title for our conversation club at the library.",
        "Create a headline for the chat feature that we launch in May.",
        "Come up with a headline on the chat Mum had with the mayor.",
        "Title generator ideas: where do I begin?",
        "### Task: mend my CV\nMy job title is Analyst.",
        "### Task:\nFix the gate before Friday.",
        "### Task:\nRespond to the user query using the context. What is the title?",
    ]
    for text in texts:
        proxy.ollama.chat("any", [user(text)])
    assert proxy.http.post(PATHS[0], json=HELLO, headers={"X-Recallscope-Memory": "off"}).is_success
    assert [pair.input for pair in quick.pairs()] == texts
