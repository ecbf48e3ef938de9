"""A server can reuse its work on the start of the prompt."""

from datetime import timedelta

from recallscope.models.network import REASONING_TOKENS
from recallscope.models.tokens import message_tokens
from tests.support.long_chats import markdown_reply
from tests.support.model_server import server  # noqa: F401


def long_chat(memory, model, turns, **changes):
    model.script = lambda request: f"{markdown_reply()[:2600]} ({len(model.requests)})"
    texts = (f"What should I check on boiler number {number}?" for number in range(turns))
    return [memory.chat(text, **changes).trace for text in texts]


def test_history_is_dropped_in_blocks_so_little_is_read_anew(quick, model):
    traces = long_chat(quick, model, 16)
    starts = [trace.prompt.history[0] for trace in traces[7:]]
    assert 2 <= len(set(starts)) <= 4
    one_turn = message_tokens(traces[-1].prompt.messages[-3:])
    anew = [message_tokens(one.prompt.messages) - one.unchanged_tokens for one in traces[7:]]
    assert max(anew) < 1.5 * one_turn
    assert len({trace.prompt.messages[0] for trace in traces}) == 1
    assert all(quick.replay(trace.id).exact for trace in traces[-4:])


def test_short_turns_are_cheap_to_read_again_so_the_last_six_are_sent(quick):
    traces = [quick.chat(f"Turn {number}.").trace for number in range(10)]
    assert [len(trace.prompt.history) for trace in traces[6:]] == [6] * 4


def test_a_model_that_thinks_is_left_room_to(quick, model):
    for trace in long_chat(quick, model, 8, think=True, recall_share=0):
        settings = trace.settings
        room = settings.context_tokens - message_tokens(trace.prompt.messages)
        assert room >= settings.reply_tokens + REASONING_TOKENS


def test_so_is_one_that_cannot_stop(quick, model):
    usual = quick.chat("Hello.").trace.prompt.budget
    model.always_thinks = lambda: True
    assert quick.chat("Hello again.").trace.prompt.budget == usual - REASONING_TOKENS
    assert quick.replay().exact


def test_the_model_is_kept_loaded_and_summaries_wait_for_a_quiet_chat(reopen, server, clock):  # noqa: F811
    memory = reopen(model=None, ollama=server.url)
    memory.configure(window_size=2, window_overlap=0)
    for text in ("One.", "Two.", "Three."):
        memory.chat(text)
    chats = [body for path, _, body in server.requests if path == "/api/chat"]
    assert [body["keep_alive"] for body in chats] == ["60m"] * 3
    memory._background._summarise()
    assert memory.summaries() == [] and memory.pending().summaries == 1
    clock.now += timedelta(seconds=memory.settings.quiet_seconds)
    memory._background._summarise()
    assert len(memory.summaries()) == 1
