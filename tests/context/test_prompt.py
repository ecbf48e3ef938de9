from dataclasses import replace
from datetime import datetime, timedelta

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from recallscope.api.base import runtime_of, snapshot_of
from recallscope.context import slicer
from recallscope.context.draft import typed_draft
from recallscope.context.history import pair_messages, recent_pairs
from recallscope.context.pack import ANSWER_FIRST
from recallscope.context.render import build, excluded_under
from recallscope.context.window import window
from recallscope.errors import InputError
from recallscope.models.tokens import message_tokens, tool_tokens
from recallscope.records.messages import Message, ToolCall
from tests.support.stores import START, add_pairs, chores, rebuild

FILLER = "The weather stayed mild and nothing else happened that day. "


def sent(trace):
    return "\n".join(message.content for message in trace.prompt.messages)


def test_the_prompt_has_its_sections_in_order(quick):
    add_pairs(quick, [("My cat is Biscuit.", "Nice.")], left=True)
    quick.chat("Hello.", persona="Be brief.")
    trace = quick.chat("What is my cat called?", persona="Be brief.").trace
    system, *history, question = trace.prompt.messages
    assert system.content == "Be brief.\n\nToday is Wednesday, 1 April 2026."
    assert [m.content for m in history] == ["Hello.", "Noted."]
    assert question.content.split("\n\n") == [
        trace.settings.recall_instructions,
        "[2 March 2026]\nUser: My cat is Biscuit.",
        ANSWER_FIRST,
        "What is my cat called?",
    ]
    sections = ["persona", "date", "history", "instructions", "recalled", "closing", "input"]
    assert list(trace.prompt.tokens) == sections
    assert sum(trace.prompt.tokens.values()) == message_tokens(trace.prompt.messages)


def test_a_memory_is_dated_by_its_speakers_clock(quick):
    said = datetime.fromisoformat("2024-03-10T00:30+08:00")
    add_pairs(quick, [("I repotted the fern yesterday", "")], start=said, left=True)
    add_pairs(
        quick,
        [("I first repotted the fern when it was tall", "")],
        conversation="old",
        start=None,
        left=True,
    )
    prompt = sent(quick.chat("When did I repot the fern?").trace)
    assert "[10 March 2024]\nUser: I repotted the fern yesterday" in prompt
    assert "[undated]\nUser: I first repotted the fern" in prompt


def test_recalled_items_stand_in_time_order_whatever_their_rank(quick):
    later = START + timedelta(days=3)
    add_pairs(
        quick, [("Rehearsal moved to Thursday", "")], conversation="b", start=later, left=True
    )
    add_pairs(quick, [("Rehearsal is Monday", "")], conversation="a", left=True)
    prompt = sent(quick.chat("Rehearsal moved to when?").trace)
    assert prompt.index("is Monday") < prompt.index("[5 March 2026") < prompt.index("to Thursday")


@pytest.mark.parametrize(
    "text", ["The crate code is 4172. " + FILLER * 550, "蓝色钥匙放在第二个抽屉里。" * 400]
)
def test_an_input_longer_than_the_window_is_cut_by_us_and_stored_whole(quick, text):
    trace = quick.chat(text + "What is the code?", context_tokens=4096).trace
    question = trace.prompt.messages[-1].content
    assert message_tokens(trace.prompt.messages) + 1024 <= 4096
    assert question.startswith(text[:20])
    assert question.endswith("What is the code?")
    assert [(lost.section, lost.tokens > 3000) for lost in trace.prompt.left_out] == [
        ("input", True)
    ]
    assert quick.pairs()[0].input == text + "What is the code?"

    follow_up = quick.chat("And the crate code?", context_tokens=4096).trace
    assert text[:20] in sent(follow_up)
    assert [lost.section for lost in follow_up.prompt.left_out] == ["history"]
    assert follow_up.prompt.shortened == (trace.id,)


@pytest.mark.parametrize(("store", "after"), [("memory", 0), ("quick", 150)])
def test_a_long_memory_gives_the_part_that_was_asked_for(request, model, store, after):
    memory = request.getfixturevalue(store)
    reply = FILLER * (330 - after) + "In short, the valve is brass. " + FILLER * after
    model.script = lambda asked: reply if "boiler" in asked.messages[-1].content else "Brass."
    memory.chat("Tell me about the boiler.", expansion_weight=0)
    memory.start_conversation()
    trace = memory.chat("What is the valve made of?", context_tokens=2048, expansion_weight=0).trace
    assert "the valve is brass" in trace.prompt.messages[-1].content


def test_what_does_not_fit_is_listed_and_not_counted(quick):
    add_pairs(quick, [(f"Shelf {n}: {FILLER * 9}", "") for n in range(8)], left=True)
    changes = {"context_tokens": 512, "reply_tokens": 200, "n": 8, "skip_duplicates": False}
    trace = quick.chat("Which shelf?", **changes).trace
    prompt = trace.prompt
    assert prompt.cut
    assert sorted(prompt.recalled + prompt.cut) == sorted(trace.search.drawn)
    assert set(prompt.cut) <= {lost.id for lost in prompt.left_out}
    assert set(quick.retrievals()) == set(prompt.recalled)


def test_recall_after_the_history_leaves_the_prompts_start_unchanged(reopen):
    unchanged = {}
    for placement in ("system", "after_history"):
        memory = reopen(placement)
        memory.configure(recall_placement=placement, n=1, temperature=0, expansion_weight=0)
        add_pairs(memory, [("red boat sails", ""), ("green shed leaks", "")], left=True)
        assert memory.chat(FILLER * 20).trace.unchanged_tokens is None
        first, second = (memory.chat(text).trace for text in ("red boat", "green shed leaks"))
        assert first.prompt.recalled != second.prompt.recalled
        unchanged[placement] = second.unchanged_tokens
    assert unchanged["system"] < 120 < 300 < unchanged["after_history"]
    last = second.prompt.messages[-1].content
    assert "User: green shed leaks\n\n" in last and last.endswith("\n\ngreen shed leaks")
    assert memory.pairs()[-1].input == "green shed leaks"


def test_a_past_prompt_is_rebuilt_exactly_or_under_other_settings(quick, model):
    pairs = add_pairs(quick, chores(9))
    trace = quick.chat("Which bed?", memory_tools=True).trace
    quick.chat("Later.")
    then, asked = runtime_of(quick).store.snapshot(trace.search.position), len(model.requests)
    assert rebuild(quick.trace(trace.id), then) == trace.prompt
    shorter = trace.settings.changed(plugin_options={"last_n": {"n": 1}})
    assert rebuild(trace, then, settings=shorter).history == (pairs[-1].id,)
    assert excluded_under(trace, then, shorter) == (pairs[-1].id,)
    assert len(model.requests) == asked


def test_tools_that_fill_the_context_are_refused(quick):
    with pytest.raises(InputError, match="raise the setting context_tokens"):
        quick.chat("Hello.", memory_tools=True, context_tokens=512, reply_tokens=200)


TEXT = st.builds(
    lambda unit, times: unit * times,
    st.sampled_from([FILLER, "钥匙。", "4172", " \n", "x"]),
    st.sampled_from([1, 7, 60, 400]),
)


@pytest.fixture
def searched(quick):
    texts = [(FILLER * size, "钥匙。" * size) for size in (1, 200, 3, 40, 2, 90, 1, 5)]
    add_pairs(quick, texts)
    search = quick.recall("weather", n=8, skip_duplicates=False).search
    return snapshot_of(quick), search


@settings(max_examples=80, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    persona=TEXT,
    question=TEXT,
    results=st.lists(TEXT, max_size=2),
    context=st.sampled_from([512, 700, 2048, 8192]),
    share=st.sampled_from([0, 0.35, 1]),
    placement=st.sampled_from(["system", "after_history"]),
    plugin=st.sampled_from(["last_n", "agent_summariser"]),
)
def test_the_budget_always_holds(
    searched, persona, question, results, context, share, placement, plugin
):
    snapshot, search = searched
    chosen = snapshot.settings.changed(
        persona=persona,
        context_tokens=context,
        reply_tokens=200,
        recall_share=share,
        recall_placement=placement,
        plugin=plugin,
    )
    call = Message("assistant", "", (ToolCall(name="f"),))
    steps = tuple(message for text in results for message in (call, Message("tool", text)))
    pairs = recent_pairs(snapshot, "garden", chosen.history_turns)
    history = tuple(message for pair in pairs for message in pair_messages(pair))
    draft = replace(typed_draft(snapshot, chosen, question, START), history=history, steps=steps)
    built = build(draft, search)
    prompt = built.prompt
    total = message_tokens(prompt.messages) + tool_tokens(prompt.tools)
    assert total <= sum(prompt.tokens.values()) <= prompt.budget
    assert not built.fallbacks
    assert slicer.is_whole(prompt.messages)
    assert prompt.messages[-1 - len(steps)].content.endswith(question[-3:])
    assert set(window(draft).in_prompt) <= set(prompt.history)
    assert "system prompt" not in {lost.section for lost in prompt.left_out}
