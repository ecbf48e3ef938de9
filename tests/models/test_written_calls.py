import pytest

from recallscope.models.chat import ChatRequest, answer
from recallscope.models.servers import Servers
from recallscope.records.messages import Message
from recallscope.settings import Settings
from tests.support.model_server import says

TOOLS = [{"type": "function", "function": {"name": "tide"}}]
CALL = '<tool_call>\n{"name": "tide", "arguments": {"port": "Whitby"}}\n</tool_call>'


def heard(server, text, tools=TOOLS):
    """What was streamed, and the completion, for a text that comes a letter at a time."""
    server.answer = (200, says(*text))
    asked = [Message("user", "When is high water?")]
    request = ChatRequest(messages=asked, context_tokens=4096, reply_tokens=50, tools=tools)
    stream, pieces = answer(Servers(ollama=server.url).model(Settings()), request), []
    while True:
        try:
            pieces.append(next(stream))
        except StopIteration as end:
            return "".join(pieces), end.value


def test_calls_that_come_as_text_are_calls_and_the_trace_is_told(server):
    streamed, done = heard(server, f"<think>Hm.</think>\n{CALL}\n{CALL}")
    assert (streamed, done.text) == ("", "")
    assert [(call.name, call.arguments) for call in done.tool_calls] == [
        ("tide", {"port": "Whitby"})
    ] * 2
    assert "as text" in done.fallbacks[0].reason


@pytest.mark.parametrize(
    "text",
    [
        "<to be continued>",
        "<tool",
        f"Write it like this: {CALL}",
        f"{CALL} is the form.",
        CALL.replace("tide", "other"),
        CALL.replace("}}", "}"),
        "<tool_call>[]</tool_call>",
        CALL[:-20],
    ],
)
def test_anything_else_stays_text(server, text):
    streamed, done = heard(server, text)
    assert (streamed, done.text, done.tool_calls) == (text, text, ())


def test_a_call_is_text_where_no_tool_was_offered(server):
    assert heard(server, CALL, tools=[])[0] == CALL
