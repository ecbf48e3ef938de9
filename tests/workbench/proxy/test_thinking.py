"""A model's reasoning reaches a client that asks for it, and never the store."""

import json

import pytest

from tests.support.model_server import says
from tests.support.proxy import running_proxy, user

SHOWN = {"capabilities": ["thinking"], "template": "{{ if .Think }}", "model_info": {}}
THOUGHTS = ["Three, ", "and four more."]


def answer(body):
    if "messages" not in body:
        return 200, [SHOWN]
    if "think" in body:
        thoughts = [{"message": {"role": "assistant", "thinking": one}} for one in THOUGHTS]
        return 200, thoughts * body["think"] + says("Seven.")
    thinks = body["chat_template_kwargs"]["enable_thinking"]
    deltas = [{"reasoning_content": one} for one in THOUGHTS] * thinks + [{"content": "Seven."}]
    chunks = [{"delta": one} for one in deltas] + [{"delta": {}, "finish_reason": "stop"}]
    return 200, [f"data: {json.dumps({'choices': [one]})}\n" for one in chunks]


@pytest.fixture(params=["ollama", "openai"])
def thinker(request, reopen, server):
    server.answer = answer
    return reopen(model=None, **{request.param: server.url})


def test_a_client_that_asks_for_reasoning_gets_it_apart_from_the_reply(thinker):
    with running_proxy(thinker) as proxy:
        parts = [
            one.message for one in proxy.ollama.chat("m", [user("a")], think=True, stream=True)
        ]
        assert [part.thinking for part in parts if part.thinking] == THOUGHTS
        assert "".join(part.content for part in parts) == "Seven."
        assert proxy.ollama.chat("m", [user("b")], think="low").message.thinking == "".join(
            THOUGHTS
        )
        assert proxy.ollama.chat("m", [user("c")]).message.thinking is None

        create = proxy.openai.chat.completions.create
        whole = create(model="m", messages=[user("d")], reasoning_effort="low").choices[0].message
        assert (whole.reasoning_content, whole.content) == ("".join(THOUGHTS), "Seven.")
    assert [pair.reply for pair in thinker.pairs()] == ["Seven."] * 4


def test_a_stream_holds_the_reasoning_and_the_trace_does_not(thinker):
    with thinker.stream("What are three and four?", think=True) as stream:
        assert (list(stream), stream.reasoning) == (["Seven."], "".join(THOUGHTS))
        assert THOUGHTS[1] not in repr(stream.turn.trace)
