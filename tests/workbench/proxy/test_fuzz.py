import json
from contextlib import suppress

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from recallscope.context import slicer
from recallscope.errors import InputError
from recallscope_workbench.proxy import clients
from recallscope_workbench.proxy.request import parse_ollama, parse_openai
from tests.support.proxy import assistant, user

ODD = [None, True, -1, 2**70, 1e308, float("nan"), "", " ", "\ud800", "\0", "{", "tool", [], {}]
VALUES = st.recursive(
    st.sampled_from(ODD),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from("ab"), inner),
    max_leaves=3,
)
CALL = {"id": "a", "function": {"name": "weigh", "arguments": '{"crate": 1}'}}
SOUND = {
    "model": "any",
    "stream": False,
    "messages": [
        {"role": "system", "content": [{"type": "text", "text": "Be brief."}]},
        user("Hello."),
        assistant("Hi."),
        {**user("Weigh it."), "images": []},
        {"role": "assistant", "content": None, "tool_calls": [CALL]},
        {"role": "tool", "tool_call_id": "a", "name": "weigh", "content": "1 kg"},
    ],
    "tools": [{"type": "function", "function": {"name": "weigh", "parameters": {}}}],
    "options": {"temperature": 1, "stop": ["END"], "num_predict": 9, "mirostat": 0},
    "response_format": {"type": "json_schema", "json_schema": {"schema": {"type": "object"}}},
    "stream_options": {"include_usage": True},
    **{"format": "json", "max_tokens": 9, "seed": 1, "stop": "END", "user": "me", "n": 1},
}


def places(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


@st.composite
def damaged(draw):
    body = json.loads(json.dumps(SOUND))
    for _ in range(draw(st.integers(1, 2))):
        found = list(places(body))
        holder, key = found[draw(st.integers(0, len(found) - 1))]
        if draw(st.integers(0, 3)):
            holder[key] = json.loads(json.dumps(draw(VALUES)))
        else:
            del holder[key]
    return json.dumps(body).encode()


def test_any_body_is_refused_or_becomes_a_sound_request():
    accepting = set()

    @settings(max_examples=400)
    @given(damaged() | st.binary(max_size=20), st.sampled_from([parse_openai, parse_ollama]))
    def read(raw, parse):
        with suppress(InputError):
            check(parse(raw))
            accepting.add(parse)

    def check(request):
        assert slicer.is_whole(request.messages)
        texts = [
            clients.read(request, clients.InputSuffixes()).typed,
            request.options,
            *(m.content for m in request.messages),
        ]
        json.dumps(texts, ensure_ascii=False, allow_nan=False).encode()

    read()
    assert accepting == {parse_openai, parse_ollama}


def test_no_body_fails_the_server_or_damages_the_store(proxy, quick):
    statuses = set()

    @settings(max_examples=120, suppress_health_check=list(HealthCheck))
    @given(damaged(), st.sampled_from(["/v1/chat/completions", "/api/chat"]))
    def send(raw, path):
        response = proxy.http.post(path, content=raw)
        assert response.status_code in (200, 400), response.text
        statuses.add(response.status_code)

    send()
    assert statuses == {200, 400}
    assert quick.check().ok
