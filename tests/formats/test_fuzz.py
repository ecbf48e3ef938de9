"""Whatever a file holds, it is read into sound records or refused in one sentence."""

import copy
import io
import os
import random

import pandas
import pytest

from recallscope.errors import FormatError
from recallscope.formats.first_pass import read_history
from recallscope.store.entries import Header, Put, decode, encode
from tests.support.exports import EPOCH, diary, gpt_chat, lines, named, zipped

ROUNDS = int(os.environ.get("RECALLSCOPE_FUZZ_ROUNDS", 300))
_TURN = {"role": "assistant", "content": [{"type": "text", "text": "A"}], "timestamp": EPOCH}
_OUTPUT = {"role": "assistant", "parentId": "a", "output": [{"type": "message", "content": "B"}]}
_CLAUDE = {"uuid": "a", "parent_message_uuid": "r", "sender": "human", "created_at": "2025-01-01"}
_OURS = {"kind": "pair", "id": "p", "fingerprint": "f", "origin": "chat", "title": "T"}
_ABOVE = {"kind": "summary", "id": "s", "text": "S", "sources": ["p"], "method": "model"}
SEEDS = {
    "chatgpt": [gpt_chat("Q", "A", "Q2")],
    "claude": [{"uuid": "c", "name": "N", "chat_messages": [{**_CLAUDE, **_TURN, "text": "Q"}]}],
    "webui": [{"chat": {"history": {"messages": {"a": _TURN, "b": _OUTPUT}, "currentId": "b"}}}],
    "tavern": [{"mes": "Q", "is_user": True, "send_date": EPOCH, "swipes": [], "extra": {}}],
    "openai": [{"messages": [_TURN]}, _TURN, [_TURN]],
    "sharegpt": [{"conversations": [{"from": "human", "value": "Q"}]}],
    "ours": [{**diary(1)[0], **_OURS}, {**_ABOVE, "source_tokens": 3, "start": "2024-01-01"}],
}
ODD = [
    *(None, True, 0, -1, 1e308, 10**30, float("nan"), float("inf"), [], {}, [[]], [None], [1, "a"]),
    *({"text": {}}, {"type": []}, [{}], "", " ", "\ud800", "\0", "m0", "a", "b", "[", "9" * 400),
    *("2199-12-31T23:59-23:59", "1900-01-01T00:00Z", "1/2/3", "2024-01-01T00:00+00:00:01", "1e999"),
    *("2024-01-01 10:00 +99:00", "summary", "megasummary", "<think>", "٢٠٢٤"),
]


def read_or_refuse(file):
    try:
        history = read_history(file, timezone="Pacific/Kiritimati")
    except FormatError as error:
        assert str(error).encode().startswith(file.name.encode()) and "\n" not in str(error)
        return False
    for item in [d.pair for d in history.pairs] + [d.summary for d in history.summaries]:
        assert (
            item.text.strip()
            and decode(encode(1, Put(item)), Header(id="", embedder="", dimension=1)).item == item
        )
    return True


def slots(value):
    keys = value if isinstance(value, dict) else range(len(value) if isinstance(value, list) else 0)
    for key in keys:
        yield value, key
        yield from slots(value[key])


@pytest.mark.parametrize("format", SEEDS)
def test_any_value_in_any_place(format):
    chance, outcomes = random.Random(format), set()
    assert read_or_refuse(named(SEEDS[format]))
    for _ in range(ROUNDS):
        data = copy.deepcopy(SEEDS[format])
        for holder, key in chance.sample(list(slots(data)), chance.randint(1, 3)):
            holder[key] = copy.deepcopy(chance.choice(ODD))
            if isinstance(holder, dict) and chance.random() < 0.2:
                del holder[key]
        outcomes.add(read_or_refuse(named(data)))
    assert outcomes == {True, False}


def _parquet():
    file = io.BytesIO()
    pandas.DataFrame(diary(3)).to_parquet(file)
    return file.getvalue()


@pytest.mark.parametrize(
    "make",
    [
        lambda: lines(*SEEDS["ours"]).encode(),
        lambda: 'Title\ntime;input;reply\n25/03/2024 9:00;"é ""Q""";A\n'.encode(),
        lambda: "input,reply\nQ,A\n".encode("utf-16"),
        lambda: zipped({"conversations.json": SEEDS["chatgpt"]}).getvalue(),
        _parquet,
    ],
    ids=["jsonl", "csv", "utf-16", "zip", "parquet"],
)
def test_any_damage_to_the_bytes(make):
    chance, outcomes, sound = random.Random(0), set(), make()
    for _ in range(ROUNDS):
        data = bytearray(sound)
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(data) + 1)
            size = chance.choice([1, 1, 1, 4])
            data[at : at + chance.choice([size, size, size, 0, 999])] = chance.randbytes(size)
        outcomes.add(read_or_refuse(named(bytes(data), "file")))
    assert outcomes == {True, False}
