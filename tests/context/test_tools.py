from datetime import timedelta
from typing import Literal

import pytest

from recallscope.context.tools import Tool, run_tool
from recallscope.errors import InputError
from recallscope.models.chat import Completion
from recallscope.records.messages import ToolCall
from tests.support.stores import START, add_pairs, chores


def divide(a: float, json: float = 1, mode: Literal["exact", "round"] = "exact") -> dict:
    """Divide two numbers."""
    return {"answer": a / json}


def calling(*calls):
    """A model that makes these calls together, then answers."""
    made = tuple(ToolCall(name=name, arguments=arguments) for name, arguments in calls)
    return lambda request: (
        Completion(text="", tool_calls=made)
        if request.tools and request.messages[-1].role == "user"
        else "Done with that."
    )


def test_a_typed_function_describes_itself():
    described = Tool.of(divide).schema["function"]
    assert (described["name"], described["description"]) == ("divide", "Divide two numbers.")
    assert described["parameters"]["required"] == ["a"]
    assert described["parameters"]["properties"]["mode"]["enum"] == ["exact", "round"]


@pytest.mark.parametrize("function", [lambda: 1, "divide", print])
def test_what_cannot_be_a_tool_is_refused(function):
    with pytest.raises(InputError):
        Tool.of(function)


def test_results_and_failures_go_back_to_the_model_and_into_the_trace(quick, model):
    model.script = calling(
        ("divide", {"a": "6", "json": 4}),
        ("divide", {"a": 1, "json": 0}),
        ("divide", {"b": 1}),
        ("multiply", {}),
    )
    turn = quick.chat("Work it out.", tools=[divide])
    uses = quick.trace().tool_uses
    assert [use.failed for use in uses] == [False, True, True, True]
    for use, words in zip(uses, ['"answer": 1.5', "ZeroDiv", "a: Field", "no tool"], strict=True):
        assert words in use.result
    followed = model.requests[-1].messages
    assert followed == turn.trace.follow_ups[0].messages
    assert [(m.tool_call_id, m.content) for m in followed[-4:]] == [
        (use.call.id, use.result) for use in uses
    ]
    assert [pair.reply for pair in quick.pairs()] == ["Done with that."]
    roles = [message.role for message in quick.chat("Thanks.").trace.prompt.messages]
    assert roles == ["system", "user", "assistant", *["tool"] * 4, "assistant", "user"]


def test_at_the_step_limit_the_model_must_answer(quick, model):
    again = Completion(text="Hm.", tool_calls=(ToolCall(name="current_time"),))
    model.script = lambda request: again if request.tools else "It is morning."
    stream = quick.stream("Time?", memory_tools=True, tool_steps=2, expansion_weight=0)
    assert "".join(stream) == stream.turn.reply == "Hm.\n\nHm.\n\nIt is morning."
    assert [use.step for use in stream.tool_uses] == [0, 1]
    assert stream.tool_uses[0].result == "Wednesday, 1 April 2026, 09:00 (UTC+0100)"
    assert [one.stage for one in stream.turn.trace.fallbacks] == ["tools"]


def test_memory_is_searched_by_text_and_dates_without_counting(memory, model):
    old = add_pairs(memory, [("The boat is red.", "")], left=True)
    later = START + timedelta(days=9)
    new = add_pairs(memory, [("The boat is blue.", "")], conversation="b", start=later, left=True)
    model.script = calling(
        ("search_memory", {"text": "boat", "until": "2026-03-02"}),
        ("search_memory", {"since": "2026-03-03"}),
        ("search_memory", {"text": "boat", "since": "2027-01-01"}),
        ("search_memory", {"since": "March"}),
    )
    before, after, never, bad = memory.chat("Boat?", memory_tools=True, n=0).trace.tool_uses
    assert (before.memories, after.memories) == ((old[0].id,), (new[0].id,))
    assert before.result == "[2 March 2026, 09:00]\nUser: The boat is red."
    assert never.result == "Nothing found."
    assert "YYYY-MM-DD" in bad.result
    assert not memory.retrievals()


def test_a_summary_opens_to_its_sources_and_forgetting_reaches_the_result(quick, model):
    pairs = add_pairs(quick, chores(10), left=True)
    quick.summarise(extractive=True)
    (summary,) = quick.summaries()
    model.script = calling(("search_memory", {"text": "bed"}), ("open_summary", {"id": summary.id}))
    found, opened = quick.chat("Beds?", memory_tools=True).trace.tool_uses
    assert summary.id in found.result
    assert opened.memories == tuple(pair.id for pair in pairs)
    quick.forget("bed 7")
    later = quick.chat("And now?").trace
    assert not any("bed 7" in message.content.lower() for message in later.prompt.messages)


def test_null_leaves_out_a_parameter_unless_it_may_be_none():
    def book(room: str, nights: int = 2, note: str | None = "none given") -> list:
        return [room, nights, note]

    call = ToolCall(name="book", arguments={"room": "A", "nights": None, "note": None})
    assert run_tool({"book": Tool.of(book)}, call, step=0, tokens=99).result == '["A", 2, null]'
