import json
import subprocess
import sys
import time

import ollama as ollama_client
import openai
import pytest

from recallscope import Memory, Settings
from recallscope.errors import CancelledError, ModelError, ModelMissingError
from recallscope.models.chat import ChatRequest, PromptTooLongError, complete
from recallscope.models.servers import Servers
from recallscope.models.tokens import message_tokens
from recallscope.records.messages import Message
from tests.support.ollama import MODEL_WITH_TOOLS, running_ollama
from tests.support.proxy import assistant, running_proxy, user
from tests.support.stores import add_pairs

pytestmark = pytest.mark.ollama
# One context size for all, so that the model is loaded once.
BRIEF = {"context_tokens": 1024, "reply_tokens": 12, "reply_temperature": 0, "expansion_weight": 0}


def request(text, **fields):
    return ChatRequest(
        messages=[Message("user", text)], context_tokens=1024, reply_tokens=4, **fields
    )


@pytest.fixture
def real(ollama, reopen):
    memory = reopen(model=ollama.model, ollama=ollama.url)
    memory.configure(**BRIEF)
    return memory


@pytest.mark.parametrize("kind", ["ollama", "openai"])
def test_a_real_model_answers_from_a_recalled_line(ollama, tmp_path, kind):
    address = {kind: ollama.url}
    with Memory.open(tmp_path, model=ollama.model, background=False, **address) as memory:
        add_pairs(memory, [("My cat is called Biscuit.", "Biscuit is a fine name.")], left=True)
        stream = memory.stream("What is my cat called?", memory_tools=True, **BRIEF)
        pieces, trace = list(stream), stream.turn.trace
        with pytest.raises(ModelMissingError):
            complete(Servers(**address).model(Settings(model="absent")), request("Hi"))
    assert len(pieces) > 1
    assert "Biscuit" in "".join(pieces)
    assert trace.server_tokens <= sum(trace.prompt.tokens.values()) <= 1.5 * trace.server_tokens
    assert "cannot call tools" in trace.fallbacks[0].reason
    assert Servers(**address).status(Settings(model=ollama.model)).ready


def test_the_server_refuses_rather_than_cuts_and_the_budget_spares_it_that(ollama, real):
    text = "蓝色钥匙放在第二个抽屉里。" * 400
    with pytest.raises(PromptTooLongError):
        complete(Servers(ollama=ollama.url).model(Settings(model=ollama.model)), request(text))
    trace = real.chat(text, reply_tokens=4, context_tokens=512).trace
    assert "prompt" not in [fallback.stage for fallback in trace.fallbacks]
    assert 250 < trace.server_tokens <= message_tokens(trace.prompt.messages)


def test_a_request_is_dropped_before_its_first_word_and_the_server_goes_on(ollama):
    model = Servers(ollama=ollama.url).model(Settings(model=ollama.model))
    complete(model, request("Hi"))
    start = time.monotonic()
    text = "Sum up: " + "1234567890" * 90
    long = request(text, purpose="summary", cancelled=lambda: time.monotonic() > start + 0.1)
    with pytest.raises(CancelledError):
        next(model.stream(long))
    assert complete(model, request("Hi")).text


def test_both_official_clients_chat_through_the_serve_command(ollama, tmp_path):
    with Memory.open(tmp_path / "store", background=False) as watching:
        watching.configure(**BRIEF)
        words = ["serve", "--port", "0", "--json", "--store", watching.path, "--ollama", ollama.url]
        command = [sys.executable, "-m", "recallscope_workbench", *words]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            try:
                urls = json.loads(process.stdout.readline())
                replies = converse(urls, ollama.model)
            finally:
                process.terminate()
        pairs = watching.pairs()
        assert [pair.reply for pair in pairs] == [reply.strip() for reply in replies]
        assert pairs[0].conversation == pairs[1].conversation != pairs[2].conversation
        assert pairs[0].id in watching.trace().prompt.recalled


def converse(urls, name):
    history = [user("My cat is called Biscuit.")]
    with openai.OpenAI(base_url=urls["openai"], api_key="none") as client:
        assert f"{name}:latest" in [model.id for model in client.models.list()]
        first = client.chat.completions.create(model=name, messages=history)
        history += [assistant(first.choices[0].message.content), user("Say hello.")]
        chunks = client.chat.completions.create(model=name, messages=history, stream=True)
        second = "".join(chunk.choices[0].delta.content or "" for chunk in chunks)
    with ollama_client.Client(urls["ollama"]) as client:
        assert "completion" in client.show(name).capabilities
        parts = client.chat(name, [user("What is my cat called?")], stream=True)
        third = "".join(part.message.content for part in parts)
    return [history[1]["content"], second, third]


@pytest.mark.parametrize("kind", ["ollama", "openai"])
def test_a_real_server_accepts_a_clients_tool_round_trip(ollama, reopen, kind):
    memory = reopen(model=MODEL_WITH_TOOLS, **{kind: ollama.url})
    memory.configure(**BRIEF | {"reply_tokens": 3})
    call = {"function": {"name": "weigh", "arguments": {"crate": 7}}}
    messages = [
        user("Weigh crate 7."),
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "content": "700 grams"},
    ]
    tools = [{"type": "function", "function": {"name": "weigh"}}]
    with running_proxy(memory) as proxy:
        assert proxy.ollama.chat("any", messages, tools=tools).message.content
    trace = memory.trace()
    assert [use.result for use in trace.tool_uses] == ["700 grams"]
    assert trace.server_tokens <= sum(trace.prompt.tokens.values())
    assert trace.prompt.tools


def test_doctor_compares_the_context_size_with_the_models(ollama, cli, memory):
    words = ("doctor", "--store", memory.path, "--ollama", ollama.url, "--model", ollama.model)
    assert {check["verdict"] for check in cli(*words, "--json").json["checks"]} == {"ok"}
    memory.configure(context_tokens=9000)
    assert "`recallscope settings context_tokens=8192`" in cli(*words).out


def test_ollama_killed_in_mid_reply_loses_nothing(reopen):
    with running_ollama() as doomed:
        memory = reopen(model=doomed.model, ollama=doomed.url)
        kept = add_pairs(memory, [("Hello.", "Hello.")])
        stream = memory.stream("Write a long story.", **BRIEF | {"reply_tokens": 700})
        next(stream)
        doomed.kill()
        with pytest.raises(ModelError, match="broke off in mid-reply"):
            list(stream)
    assert memory.pairs() == kept
    assert memory.check().ok
