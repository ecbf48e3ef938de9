import json
import re
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recallscope import Settings
from recallscope.errors import CancelledError, ModelError, ModelMissingError, ModelUnavailableError
from recallscope.models.chat import ChatRequest, complete
from recallscope.models.servers import Servers
from recallscope.models.wire import alternating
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
    path, _, body = server.requests[-1]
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
    assert (done.prompt_tokens, [one.stage for one in done.fallbacks]) == (100, ["prompt"])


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
    server.answer = lambda body: (200, trickle(empty) if "messages" in body else [{}])
    with pytest.raises(ModelError, match="timed out"):
        ask(Servers(**{kind: server.url}), Settings(timeout_seconds=1))


@pytest.mark.parametrize("status", [200, 500])
@pytest.mark.parametrize("kind", ["ollama", "openai"])
def test_json_nested_too_deeply_is_an_error_like_any_other(server, kind, status):
    server.answer = (status, ["data: " * (kind == "openai" and status == 200) + "[" * 100_000])
    with pytest.raises(ModelError):
        ask(Servers(**{kind: server.url}))


def refusing(*checks):
    """An OpenAI-compatible server that gives the first complaint that fits the body."""

    def answer(body):
        said = next((said for fits, said in checks if fits(body)), None)
        return (400, [{"error": {"message": said}}]) if said else (200, events({"content": "Yes."}))

    return answer


def test_refused_fields_are_dropped_or_renamed_once(server):
    server.answer = refusing(
        (lambda body: "max_tokens" in body, "'max_tokens' is out; use 'max_completion_tokens'"),
        (lambda body: "reasoning_effort" in body, "Extra inputs are not permitted"),
        (lambda body: "json_object" in str(body), "'response_format.type' must be 'json_schema'"),
    )
    assert ask(Servers(openai=server.url), format="json").text == "Yes."
    first, last = server.requests[0][2], server.requests[-1][2]
    assert first["chat_template_kwargs"] == {"enable_thinking": False}
    assert last["max_completion_tokens"] == 50
    assert last["response_format"]["json_schema"]["schema"] == {"type": "object"}
    server.requests.clear()
    ask(Servers(openai=server.url), format="json")
    assert len(server.requests) == 1


@pytest.mark.parametrize("status", [429, 503])
@pytest.mark.parametrize("kind", ["ollama", "openai"])
def test_a_busy_server_is_asked_again(server, kind, status):
    answers = [(200, says("Yes.") if kind == "ollama" else events({"content": "Yes."}))]
    answers.append((status, [{"error": "busy"}]))
    server.answer = lambda body: answers.pop() if "messages" in body else (200, [{}])
    assert ask(Servers(**{kind: server.url})).text == "Yes."


@pytest.mark.parametrize(
    ("template", "think"), [("{{ if .Think }}", False), ("{{ .Thinking }}<think>", True)]
)
def test_ollama_parts_the_reasoning_of_a_model_that_cannot_stop_thinking(server, template, think):
    shown = {"capabilities": ["thinking"], "template": template, "model_info": {}}
    server.answer = lambda body: (200, says("Seven.") if "messages" in body else [shown])
    ask(Servers(ollama=server.url))
    body = server.requests[-1][2]
    assert (body["think"], body["options"]["num_predict"] > 50) == (think, think)


def test_reasoning_that_uses_up_the_reply_gets_room_of_its_own(server):
    thought = {"reasoning_content": "Hmm."}
    server.answer = lambda body: (
        (200, events(thought, finish="length"))
        if body["max_tokens"] == 50
        else (200, events(thought, {"content": "Seven."}))
    )
    assert ask(Servers(openai=server.url)).text == "Seven."


def test_a_stream_may_end_with_its_closing_line_alone(server):
    server.answer = (200, [*events({"content": "Yes."}, finish=None), "data: [DONE]\n"])
    assert ask(Servers(openai=server.url)).text == "Yes."


def test_a_server_with_one_model_answers_under_any_name(server):
    server.answer = (200, [{"data": [{"id": "weights.gguf", "owned_by": "llamacpp"}]}])
    assert Servers(openai=server.url).status(Settings()).ready


@given(st.lists(st.sampled_from(["system", "user", "assistant"]), min_size=1, max_size=8))
def test_roles_are_made_to_alternate_and_no_text_is_lost_or_moved(roles):
    sent = alternating([Message(role, f"<{at}>") for at, role in enumerate(roles)])
    spoken = [message.role for message in sent[sent[0].role == "system" :]]
    assert spoken == (["user", "assistant"] * 9)[: len(spoken)]
    assert re.findall(r"<(\d)>", "".join(m.content for m in sent)) == list("01234567")[: len(roles)]


def test_a_context_error_in_mid_stream_does_not_join_two_replies(reopen, server):
    server.answer = (200, [*says("Once", done=None), {"error": "exceeds the context length"}])
    memory = reopen(model=None, ollama=server.url)
    pieces = []
    with pytest.raises(ModelError, match="too long"):
        pieces.extend(memory.stream("word " * 500))
    assert (pieces, memory.pairs()) == (["Once"], [])


def test_ollamas_embedding_models_serve_with_the_stores_prefixes(reopen, server):
    server.answer = lambda body: (
        200,
        [{"embeddings": [[1, len(t), 2] for t in body.get("input", ())]}],
    )
    options = {"embedder": "ollama:tiny:latest", "ollama": server.url}
    reopen(embedder_prefixes=("Q? ", "P& "), **options).add_fact("Ferns like shade.")
    again = reopen(**options)
    assert again.recall("Ferns?").pairs and again.embedder.startswith("ollama:tiny?query=")
    sent = [text for _, _, body in server.requests for text in body.get("input", ())]
    assert {"P& Ferns like shade.", "Q? Ferns?"} <= set(sent)


@pytest.mark.parametrize(("served", "told"), [("small.gguf", 1), ("large-2026-01", 0), (None, 0)])
def test_an_answer_from_another_model_than_was_asked_for_is_told(server, served, told):
    server.answer = (200, events({"content": "Yes."}, model=served))
    done = ask(Servers(openai=server.url), Settings(model="large"))
    assert [one.reason for one in done.fallbacks] == told * [
        "The server answered with small.gguf, and not large; choose that as the model."
    ]
