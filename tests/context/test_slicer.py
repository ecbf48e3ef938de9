from collections import Counter

import ollama
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recallscope.context import slicer
from recallscope.records.messages import Message, ToolCall


def said(role):
    return {"role": role, "content": "…"}


def calls(names, ids=True):
    made = [{"function": {"name": n, "arguments": {}}, **({"id": n} if ids else {})} for n in names]
    return {"role": "assistant", "tool_calls": made}


def result(name, ids=True):
    return {"role": "tool", "content": name, "tool_call_id" if ids else "tool_name": name}


def exchange(ids):
    return [said("user"), calls("ab", ids), result("b", ids), result("a", ids), said("assistant")]


OWN = [
    Message("user", "…"),
    Message("assistant", "", (ToolCall(name="a"), ToolCall(name="b"))),
    Message("tool", "1"),
    Message("tool", "2"),
    Message("assistant", "…"),
]
SHAPES = [exchange(True), exchange(False), OWN, [ollama.Message(**m) for m in exchange(False)]]


@pytest.mark.parametrize("history", SHAPES)
def test_a_round_trip_stays_or_goes_whole_for_every_n(history):
    assert list(map(slicer.kind, history)) == ["alone", "call", "result", "result", "alone"]
    assert slicer.blocks(history) == [history[:1], history[1:4], history[4:]]
    slices = [slicer.last_blocks(history, n) for n in range(5)]
    assert slices == [history[:1], [history[0], history[4]], history, history, history]


@pytest.mark.parametrize("ids", [True, False])
def test_results_find_their_calls_out_of_order(ids):
    matched = slicer.calls_with_results(exchange(ids)[1:4])
    assert [(call["function"]["name"], got["content"]) for call, got in matched] == [
        ("b", "b"),
        ("a", "a"),
    ]


def test_a_summary_replaces_only_the_middle():
    history, summary = [*exchange(True), said("user")], said("system")
    assert slicer.first_summary_tail(history, summary, 2) == [history[0], summary, *history[4:]]
    assert slicer.first_summary_tail(history, summary, 3) == history


def any_history(ids):
    names = st.sampled_from("abc")
    message = st.one_of(
        st.sampled_from(["system", "user", "assistant"]).map(said),
        st.lists(names, min_size=1, max_size=3).map(lambda chosen: calls(chosen, ids)),
        names.map(lambda name: result(name, ids)),
    )
    return st.lists(message, max_size=14)


def assert_no_orphans(messages):
    waiting = Counter()
    for message in messages:
        if message["role"] == "tool":
            key = message.get("tool_call_id")
            assert waiting[key] > 0
            waiting[key] -= 1
        else:
            assert not waiting.total()
            waiting.update(call.get("id") for call in message.get("tool_calls", ()))
    assert not waiting.total()


@given(st.booleans().flatmap(any_history), st.integers(-1, 15))
def test_no_slice_of_any_history_has_an_orphan_or_loses_the_question(history, n):
    questions = [message for message in history if message["role"] == "user"]
    for kept in (
        slicer.last_blocks(history, n),
        slicer.first_summary_tail(history, said("system"), n),
        [message for turn in slicer.turns(history)[-max(n, 1) :] for message in turn],
    ):
        assert_no_orphans(kept)
        assert not questions or any(message is questions[-1] for message in kept)
