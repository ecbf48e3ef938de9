import sys
from dataclasses import replace

import pytest

from recallscope.api.base import runtime_of
from recallscope.context import plugin as seam
from recallscope.context.summariser import UNWRITTEN
from recallscope.errors import SettingsError
from recallscope.models.chat import Completion
from recallscope.records.messages import Message, ToolCall
from tests.support.stores import add_pairs, chores, rebuild, stock_answer

SOURCE = """
from recallscope.context.plugin import Plugin, setting

class Custom(Plugin):
    name = "custom"
    description = "Does what a test says."
    suffix: str = setting("", "Suffix", "Added to the system prompt.")

    def shape(self, context, aids):
        return behaviour(self, context, aids)
"""


@pytest.fixture
def package(tmp_path, monkeypatch):
    """Another installed package, with one plugin that loads and one that does not."""
    folder = tmp_path / "site" / "extra-1.0.dist-info"
    folder.mkdir(parents=True)
    (folder / "METADATA").write_text("Name: extra\nVersion: 1.0\n")
    points = "[recallscope.plugins]\ncustom = extra_plugin:Custom\nlost = extra_plugin:Gone\n"
    (folder / "entry_points.txt").write_text(points)
    (folder.parent / "extra_plugin.py").write_text(SOURCE)
    monkeypatch.syspath_prepend(folder.parent)
    seam._load.cache_clear()
    seam.plugins()
    yield sys.modules["extra_plugin"]
    del sys.modules["extra_plugin"]
    seam._load.cache_clear()


def spoken(trace):
    return [message.content for message in trace.prompt.messages[1:]]


def test_another_packages_plugin_shapes_all_three(package, reopen):
    def behaviour(self, context, aids):
        aids.state["calls"] = aids.state.get("calls", 0) + 1
        system = context.system + self.suffix
        return replace(
            context, history=context.history[-1:], tools=context.tools[:1], system=system
        )

    package.behaviour = behaviour
    assert list(seam.plugins()) == ["last_n", "agent_summariser", "custom"]
    assert list(seam.broken_plugins()) == ["lost"]
    reopen().use_plugin("custom", suffix=" Rhyme.")
    memory = reopen()
    memory.chat("One.")
    trace = memory.chat("Two.", memory_tools=True, n=0).trace
    assert trace.prompt.messages[0].content.endswith(" Rhyme.")
    assert (spoken(trace), len(trace.prompt.tools)) == (["Two."], 1)
    assert trace.short_term.state == {"calls": 2}
    assert [block.fate for block in memory.context().before] == ["dropped", "dropped", "kept"]


@pytest.mark.parametrize(
    ("behaviour", "words"),
    [
        (lambda context: 1 / 0, "ZeroDivisionError"),
        (lambda context: None, "no Context"),
        (lambda context: replace(context, history=context.history[:-1]), "lacks the user's"),
        (lambda context: replace(context, history=("Two.",)), "not a Message"),
        (lambda context: replace(context, history=(Message("user", 2),)), "not a Message"),
        (lambda context: replace(context, tools=({"f": object()},)), "TypeError"),
        (lambda c: replace(c, history=(Message("tool", "7"), *c.history)), "parts a tool call"),
        (lambda c: replace(c, history=(*c.history, Message("assistant", "x" * 90_000))), "budget"),
    ],
)
def test_a_faulty_plugin_is_named_and_the_turn_goes_on(package, quick, behaviour, words):
    package.behaviour = lambda self, context, aids: behaviour(context)
    quick.chat("One.")
    trace = quick.chat("Two.", plugin="custom").trace
    assert spoken(trace) == ["One.", "Noted.", "Two."]
    (fallback,) = trace.fallbacks
    assert fallback.stage == "plugin" and "custom" in fallback.reason
    assert words in fallback.reason


def test_a_plugin_that_ignores_the_budget_is_held_to_it(package, quick):
    package.behaviour = lambda self, context, aids: context
    add_pairs(quick, chores(50))
    prompt = quick.chat("Now?", plugin="custom", context_tokens=512, reply_tokens=100).trace.prompt
    assert sum(prompt.tokens.values()) <= prompt.budget
    assert "history" in [lost.section for lost in prompt.left_out]


def test_unknown_plugins_and_options_are_refused(quick):
    with pytest.raises(SettingsError, match="choose last_n, agent_summariser"):
        quick.use_plugin("last")
    with pytest.raises(SettingsError, match="option n of the plugin last_n"):
        quick.use_plugin("last_n", n=-1)
    (fallback,) = quick.chat("Hello.", plugin="gone").trace.fallbacks
    assert fallback.stage == "plugin" and "'gone'" in fallback.reason


def test_last_n_counts_turns_or_blocks_and_the_rest_can_be_recalled(quick):
    pairs = add_pairs(quick, chores(3))
    quick.use_plugin("last_n", n=2)
    trace = quick.chat("Now?", skip_unneeded=False).trace
    assert trace.prompt.history == (pairs[1].id, pairs[2].id)
    assert trace.prompt.recalled == (pairs[0].id,)
    quick.use_plugin("last_n", n=3, unit="blocks")
    trace = quick.chat("Then?", n=0, brief_mentions=False).trace
    assert spoken(trace) == ["Bed 3 is done.", "Now?", "Noted.", "Then?"]


def test_the_agent_summariser_reads_each_turn_once_with_its_tool_calls(reopen, model):
    def weigh(crate: int) -> str:
        return f"{crate}00 grams"

    def script(request):
        last = request.messages[-1]
        if request.purpose == "summary":
            return f"Summary {sum(r.purpose == 'summary' for r in model.requests)}."
        if request.purpose == "chat" and last.content == "Turn 1.":
            return Completion(text="", tool_calls=(ToolCall(name="weigh", arguments={"crate": 7}),))
        return stock_answer(request)

    model.script = script
    reopen().use_plugin("agent_summariser", keep=1, batch=2, prompt="Sum up.")
    for number in range(1, 7):
        memory = reopen()
        trace = memory.chat(f"Turn {number}.", tools=[weigh], n=0).trace
    first, second = (r.messages for r in model.requests if r.purpose == "summary")
    assert first[0].content == "Sum up."
    assert 'Called weigh({"crate": 7})\nResult of weigh: 700 grams' in first[1].content
    assert second[1].content == (
        "Running summary:\nSummary 1.\n\nNew part:\n"
        "User: Turn 3.\nAssistant: Noted.\nUser: Turn 4.\nAssistant: Noted."
    )
    summary = "Summary of the conversation so far:\nSummary 2."
    assert spoken(trace) == ["Turn 1.", summary, "Turn 5.", "Noted.", "Turn 6."]
    state = trace.short_term.state
    assert (state["turns"], state["tool_calls"]) == (4, ["weigh"])
    assert state["last"] == memory.pairs()[3].id
    assert rebuild(trace, runtime_of(memory).store.snapshot(trace.search.position)) == trace.prompt


def test_an_unusable_running_summary_is_not_kept(quick, model):
    add_pairs(quick, chores(8))
    cut = Completion(text="The shed is", finish="length")
    model.script = lambda request: cut if request.purpose == "summary" else stock_answer(request)
    trace = quick.chat("Now?", plugin="agent_summariser").trace
    assert "cut off" in trace.fallbacks[0].reason
    assert not trace.short_term.state
    assert len(trace.prompt.history) == 6


def test_the_context_view_shows_what_another_plugin_would_have_sent(quick, model):
    pairs = add_pairs(quick, chores(8))
    trace = quick.chat("Now?").trace
    asked, position = len(model.requests), runtime_of(quick).store.snapshot().position
    view = quick.context()
    assert [block.fate for block in view.before] == ["dropped"] * 4 + ["kept"] * 13
    assert (view.actual, view.before[0].pair) == (True, pairs[0].id)
    assert view.tokens_after == trace.prompt.tokens["history"] + trace.prompt.tokens["input"]
    assert quick.context(plugin="last_n").actual
    assert len(quick.context(n=1).after) == 3

    other = quick.context(trace.id, plugin="agent_summariser")
    assert [block.fate for block in other.after] == ["added"] * 2 + ["kept"] * 7
    assert UNWRITTEN in other.after[1].messages[0].content
    assert not other.actual
    assert (len(model.requests), runtime_of(quick).store.snapshot().position) == (asked, position)
