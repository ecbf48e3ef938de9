"""Browsers, editors and the routes that are only passed on."""

import re
import time
from pathlib import Path

import pytest

from recallscope import Memory
from recallscope.models.chat import ModelTimeoutError
from recallscope.models.ollama_encoder import OllamaEncoder
from tests.support.browser import chromium, new_tab
from tests.support.embedders import HashEmbedder
from tests.support.model_server import Unended, running_model_server, says
from tests.support.proxy import assistant, running_proxy, threads, user

PREFLIGHT = {
    "access-control-request-method": "POST",
    "access-control-request-headers": "authorization, content-type",
}


@pytest.fixture
def served(tmp_path):
    """A proxy in front of a stand-in for Ollama."""
    with running_model_server() as server:
        options = {"embedder": HashEmbedder(), "ollama": server.url, "background": False}
        with Memory.open(tmp_path / "store", **options) as memory, running_proxy(memory) as proxy:
            yield server, memory, proxy


def chats(server):
    return [body for path, _, body in server.requests if path == "/api/chat"]


def test_local_apps_may_call_and_sites_may_not(proxy):
    local = ("http://localhost:3000", "app://obsidian.md", "vscode-webview://1a2b")
    for origin in (*local, "https://example.com", "null", "http://localhost.example.com", "app"):
        asked = proxy.http.options("/api/chat", headers={"origin": origin, **PREFLIGHT})
        answer = proxy.http.get("/api/version", headers={"origin": origin})
        allowed = [one.headers.get("access-control-allow-origin") for one in (asked, answer)]
        wanted = ([origin] * 2, 200) if origin in local else ([None] * 2, 403)
        assert (allowed, answer.status_code) == wanted, origin


@pytest.mark.browser
def test_a_local_page_chats_in_chromium_and_a_sandboxed_frame_cannot(proxy, quick):
    script = """([url, content]) => fetch(url + '/api/chat', {
        method: 'POST', headers: {'content-type': 'application/json'},
        body: JSON.stringify({stream: false, messages: [{role: 'user', content}]}),
    }).then(answer => answer.json()).then(body => body.done, () => 'refused')"""
    with running_model_server() as site, chromium() as browser:
        tab = new_tab(browser)
        site.answer = (200, ['<html><iframe sandbox="allow-scripts" srcdoc="x"></iframe></html>'])
        tab.goto(site.url)
        assert tab.evaluate(script, [proxy.url, "From the page."]) is True
        assert tab.frames[1].evaluate(script, [proxy.url, "From the frame."]) == "refused"
    assert [pair.input for pair in quick.pairs()] == ["From the page."]


@pytest.mark.parametrize("body", ["x = 1", "# Notes\n\n```sh\nmake\n```\n\nDone."])
def test_continue_chats_and_only_its_questions_are_stored(proxy, quick, model, body):
    files = f"```src/app.py\n{body}\n```\n\n```md notes.md (1-4)\ny = 2\n```\n\n"
    messages = [user(f"{files}Why is x one?")]
    reply = proxy.http.post("/api/chat", json={"messages": messages, "stream": False}).json()
    assert body in model.requests[-1].messages[-1].content
    thought = {"role": "thinking", "content": "Let me see."}
    messages += [thought, assistant(reply["message"]["content"]), user("And y?")]
    assert proxy.http.post("/api/chat", json={"messages": messages}).status_code == 200
    assert threads(quick) == [["Why is x one?", "And y?"]]


def test_code_that_the_user_pasted_before_a_question_is_kept(proxy, quick):
    typed = "```python\nx = 1\n```\n\nWhy is x one?"
    proxy.http.post("/api/chat", json={"messages": [user(typed)]})
    assert quick.pairs()[0].input == typed


def test_a_summary_is_asked_for_as_the_client_loaded_the_model(served):
    server, memory, proxy = served
    asked = {"messages": [user("Hello.")], "keep_alive": -1, "options": {"num_gpu": 7, "seed": 1}}
    proxy.http.post("/api/chat", json=asked)
    memory.leave_conversation(memory.pairs()[0].conversation)
    memory.configure(profile_by_model=False)
    assert memory.summarise() == 1
    assert {(one["keep_alive"], one["options"]["num_gpu"]) for one in chats(server)} == {(-1, 7)}
    assert "seed" not in chats(server)[-1]["options"]
    assert "keep_alive" not in chats(server)[0]["options"]


@pytest.mark.parametrize("path", ["/api/embed", "/api/embeddings", "/v1/embeddings", "/api/show"])
def test_other_routes_get_the_servers_own_answer(served, path):
    server, memory, proxy = served
    server.answer = (404, [{"error": "its own words"}])
    body = {"model": "any", "input": "text"}
    answer = proxy.http.post(path, json=body, headers={"authorization": "Bearer secret"})
    assert (answer.status_code, answer.json()) == (404, {"error": "its own words"})
    sent_to, headers, sent = server.requests[-1]
    assert (sent_to, sent, headers["authorization"], memory.pairs()) == (path, body, None, [])


def test_an_api_that_is_not_served_names_the_route_to_use(proxy):
    responses, messages = (
        proxy.http.post(f"/v1/{x}", json={}).json() for x in ("responses", "messages")
    )
    assert responses["error"]["type"] == "invalid_request_error"
    assert (messages["type"], messages["error"]["type"]) == ("error", "not_found_error")
    assert all("/v1/chat/completions" in one["error"]["message"] for one in (responses, messages))


def test_a_model_that_thinks_unasked_is_given_room_from_its_first_reply(served):
    server, memory, _ = served
    thought = {"message": {"role": "assistant", "content": "", "thinking": "Hmm."}}

    def answer(body):
        has_room = body.get("options", {}).get("num_predict", 0) > memory.settings.reply_tokens
        return 200, [thought, *(says("Four.") if has_room else says(done="length"))]

    server.answer = answer
    assert [memory.chat(text).reply for text in ("2 + 2?", "3 + 1?")] == ["Four."] * 2
    assert len(chats(server)) == 3


@pytest.mark.parametrize("drip", ["", says(" ", done=None)[0]])
def test_a_server_that_drips_spaces_times_out(served, drip):
    server, memory, _ = served

    def dripping():
        for _ in range(100):
            time.sleep(0.1)
            yield drip or Unended(" ")

    server.answer = lambda body: (200, dripping() if "messages" in body else [{}])
    with pytest.raises(ModelTimeoutError):
        memory.chat("Hello?", timeout_seconds=1)


@pytest.mark.parametrize(
    ("name", "prefix", "parameters", "window"),
    [
        ("embeddinggemma:300m", "task: search result", "", 400),
        ("qwen3-embedding", "Instruct: ", "", 400),
        ("all-minilm", "", "num_ctx                        256", 256),
    ],
)
def test_an_ollama_embedder_gets_its_prompt_and_its_window(name, prefix, parameters, window):
    facts = {"general.architecture": "bert", "bert.context_length": 512}
    shown = {"parameters": parameters, "model_info": facts}
    with running_model_server() as server:
        server.answer = lambda body: (200, [{"embeddings": [[1, 0]]} if "input" in body else shown])
        encoder = OllamaEncoder(f"ollama:{name}", server.url)
    assert encoder.query_prefix.startswith(prefix) and bool(encoder.query_prefix) == bool(prefix)
    assert encoder.window == window


def test_the_manuals_chat_loop_keeps_users_apart(proxy, model, monkeypatch, tmp_path):
    manual = (Path(__file__).parents[3] / "docs" / "agents.md").read_text()
    monkeypatch.chdir(tmp_path)
    code = re.search(r"(?s)```py\n(from functools.*?)```", manual)[1]
    exec(re.sub(r"http://[\d.:]+", proxy.url, code), loop := {})
    assert str(loop["client"].base_url).startswith(proxy.url)
    loop["client"] = loop["client"].with_options(default_headers={"X-Recallscope-Memory": "off"})
    loop["answer"]("one", "a", "My locker number is 5521.")
    for name in ("one", "two"):
        loop["answer"](name, "b", "What is my locker number?")
        assert ("5521" in str(model.requests[-1].messages)) == (name == "one")
        loop["memory_of"](name).close()
