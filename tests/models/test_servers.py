import json
import time

import pytest

from recallscope import Settings
from recallscope.errors import CancelledError, ModelError, ModelMissingError, ModelUnavailableError
from recallscope.models.chat import ChatRequest, complete
from recallscope.models.servers import Servers
from recallscope.records.messages import Message, ToolCall
from tests.support.model_server import HANG, says

KEY = "sk-quince-58"


def ask(servers, settings=None, **fields):
    fields = {"messages": [Message("user", "How many?")], **fields}
    request = ChatRequest(context_tokens=4096, reply_tokens=50, **fields)
    return complete(servers.model(settings or Settings()), request)


def events(*deltas, finish="stop", **last):
    chunks = [{"choices": [{"delta": delta}]} for delta in deltas]
    chunks += [{"choices": [{"delta": {}, "finish_reason": finish}], **last}] if finish else []
    return [f"data: {json.dumps(chunk, ensure_ascii=False)}\n" for chunk in chunks]


def test_ollama_is_told_the_limits_and_never_to_cut(server):
    server.answer = (200, says("<thi", "nk>maybe 9</th", "ink>Sev", "en."))
    tool = {"type": "function", "function": {"name": "f", "parameters": {"anyOf": [{}]}}}
    done = ask(Servers(ollama=server.url), options={"seed": 3, "num_ctx": 9}, tools=[tool])
    path, _, body = server.requests[0]
    assert (done.text, path, body["model"]) == ("Seven.", "/api/chat", "qwen3:4b-instruct")
    assert body["options"] == {"seed": 3, "num_ctx": 4096, "num_predict": 50}
    assert (body["truncate"], body["think"], body["tools"]) == (False, False, [tool])


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ((200, says("The shed", done=None)), "broke off"),
        ((200, [*says("The", done=None), {"error": "out of memory"}]), "out of memory"),
        ((200, ["<html>Welcome</html>"]), "cannot be read"),
        ((200, ["[1]"]), "cannot be read"),
        ((500, [{"error": "runner died"}]), "runner died"),
        ((404, [{"error": "model 'x' not found"}]), "ollama pull qwen3:4b-instruct"),
        ((200, [HANG]), "timed out"),
    ],
)
def test_each_fault_of_ollama_is_one_sentence(server, answer, words):
    server.answer = answer
    with pytest.raises(ModelError, match=words) as raised:
        ask(Servers(ollama=server.url), Settings(timeout_seconds=1 if HANG in answer[1] else 60))
    assert "\n" not in str(raised.value)


@pytest.mark.parametrize("kind", ["ollama", "openai"])
def test_a_dead_server_is_named_without_its_password(dead_url, kind):
    servers = Servers(**{kind: dead_url.replace("//", f"//me:{KEY}@")})
    with pytest.raises(ModelUnavailableError, match=dead_url) as raised:
        ask(servers)
    status = servers.status(Settings())
    assert (status.reachable, status.advice) == (False, str(raised.value))
    assert KEY not in repr(status)


def test_a_malformed_address_is_refused():
    with pytest.raises(ModelUnavailableError, match="not a usable address"):
        ask(Servers(ollama="http://127.0.0.1:port"))


@pytest.mark.parametrize("kind", ["ollama", "openai"])
def test_a_request_is_dropped_while_the_server_is_silent(server, kind):
    server.answer = (200, [HANG])
    with pytest.raises(CancelledError):
        ask(Servers(**{kind: server.url}), cancelled=lambda: bool(server.requests))
    assert server.hung_up.wait(30)


@pytest.mark.parametrize(
    ("milliseconds", "caches", "requests"), [(5, True, 5), (5, False, 2), (0.1, True, 1)]
)
def test_a_slow_server_reads_a_summarys_prompt_in_steps(server, milliseconds, caches, requests):
    def answer(body):
        if "prompt" in body:
            took = int(milliseconds * 1e6) * 50
            return 200, [{"response": "", "prompt_eval_count": 50, "prompt_eval_duration": took}]
        *pieces, last = says("Done.")
        return 200, [*pieces, {**last, "prompt_eval_duration": 10**9 * (1 if caches else 9)}]

    server.answer, text = answer, "word " * 2000
    settings = Settings(model=f"model-{milliseconds}")
    fields = {"messages": [Message("user", text)], "purpose": "summary", "cancelled": lambda: False}
    assert ask(Servers(ollama=server.url), settings, **fields).text == "Done."
    *ahead, whole = (body for path, _, body in server.requests if path == "/api/chat")
    assert (len(ahead) + 1, whole["messages"][0]["content"]) == (requests, text)
    for body in ahead:
        assert text.startswith(body["messages"][0]["content"])
        assert body["options"] == {"num_ctx": 4096, "num_predict": 1}


def test_an_http_proxy_is_not_shown_local_prompts(server, dead_url, monkeypatch):
    monkeypatch.setenv("http_proxy", dead_url)
    monkeypatch.setenv("no_proxy", "")
    assert ask(Servers(ollama=server.url)).text == "Noted."


def test_status_lists_models_and_says_how_to_get_a_missing_one(server):
    server.answer = (200, [{"models": [{"model": "smol:latest"}]}])
    servers = Servers(ollama=server.url)
    assert servers.status(Settings(model="smol")).ready
    missing = servers.status(Settings())
    assert (missing.reachable, missing.ready, missing.installed) == (True, False, ("smol:latest",))
    assert "ollama pull qwen3:4b-instruct" in missing.advice


def test_a_pull_sums_its_layers_and_must_end_in_success(server):
    lines = [
        {"status": "pulling manifest"},
        {"status": "pulling", "digest": "a", "total": 100},
        {"status": "pulling", "digest": "a", "total": 100, "completed": 100},
        {"status": "pulling", "digest": "b", "total": 10, "completed": 5},
    ]
    server.answer, seen = (200, [*lines, {"status": "success"}]), []
    Servers(ollama=server.url).pull(Settings(), seen.append)
    assert [(step.done, step.total) for step in seen][-3:] == [(0, 100), (100, 100), (105, 110)]
    server.answer = (200, lines)
    with pytest.raises(ModelError, match="broke off"):
        Servers(ollama=server.url).pull(Settings())


def test_openai_tool_calls_are_gathered_from_their_fragments(server):
    def fragment(index, arguments, **first):
        function = {"arguments": arguments, "name": first.pop("name", None)}
        return {"tool_calls": [{"index": index, "function": function, **first}]}

    lines = events(
        {"content": "One\u2028moment."},
        fragment(0, '{"a"', id="x", name="add"),
        fragment(1, "{oops", id="y", name="sub"),
        fragment(0, ": 1}"),
    )
    server.answer = (200, [": keep-alive", *lines])
    done = ask(Servers(openai=server.url, api_key=KEY))
    path, headers, _ = server.requests[0]
    assert (path, headers["authorization"]) == ("/v1/chat/completions", f"Bearer {KEY}")
    assert done.text == "One\u2028moment."
    assert done.tool_calls == (
        ToolCall(name="add", arguments={"a": 1}, id="x"),
        ToolCall(name="sub", arguments={"unreadable_arguments": "{oops"}, id="y"),
    )


@pytest.mark.parametrize(
    ("answer", "kind", "words"),
    [
        ((200, events({"content": "The"}, finish=None)), ModelError, "broke off"),
        ((401, [{"error": {"message": f"Bad key {KEY}"}}]), ModelError, "refused the key"),
        ((500, [{"error": {"message": f"No quota for {KEY}"}}]), ModelError, "No quota"),
        ((404, [{"error": {"message": "No such model"}}]), ModelMissingError, "does not have"),
    ],
)
def test_openai_faults_never_quote_the_key(server, answer, kind, words):
    server.answer = answer
    with pytest.raises(kind, match=words) as raised:
        ask(Servers(openai=server.url, api_key=KEY))
    assert KEY not in str(raised.value)


def test_a_cut_by_an_openai_server_shows(server):
    server.answer = (200, events({"content": "Yes."}, usage={"prompt_tokens": 100}))
    assert not ask(Servers(openai=server.url)).fallbacks
    done = ask(Servers(openai=server.url), messages=[Message("user", "word " * 300)])
    assert "read only 100 tokens" in done.fallbacks[0].reason


def trickle(line):
    for _ in range(100):
        time.sleep(0.1)
        yield line


@pytest.mark.parametrize(
    ("kind", "empty"),
    [
        ("ollama", says("", done=None)[0]),
        ("openai", events({}, finish=None)[0]),
        ("openai", ": ping"),
    ],
)
def test_a_server_that_trickles_empty_chunks_times_out(server, kind, empty):
    server.answer = (200, trickle(empty))
    with pytest.raises(ModelError, match="timed out"):
        ask(Servers(**{kind: server.url}), Settings(timeout_seconds=1))


@pytest.mark.parametrize("status", [200, 500])
@pytest.mark.parametrize("kind", ["ollama", "openai"])
def test_json_nested_too_deeply_is_an_error_like_any_other(server, kind, status):
    server.answer = (status, ["data: " * (kind == "openai" and status == 200) + "[" * 100_000])
    with pytest.raises(ModelError):
        ask(Servers(**{kind: server.url}))
