"""One chat turn, from top to bottom. The app, the command line and the proxy all run this."""

from collections.abc import Generator

from recallscope.chat.generate import generate
from recallscope.chat.prepare import prepare
from recallscope.chat.question import HandOver, Question
from recallscope.chat.record import record
from recallscope.chat.search import search
from recallscope.chat.stopwatch import Stopwatch
from recallscope.context.prompt import build
from recallscope.context.request import asker
from recallscope.curation.prune import prune_at_limit
from recallscope.profile.vectors import try_to_embed_entries
from recallscope.recall.expand import expand
from recallscope.records.messages import ToolUse
from recallscope.records.trace import Turn
from recallscope.runtime import Runtime


def take_turn(
    runtime: Runtime, question: Question, watch: Stopwatch
) -> Generator[str | ToolUse, None, Turn | HandOver]:
    """Yield the reply as it is written. Nothing is stored unless it comes to its end."""
    settings, text, cancelled = question.settings, question.text, question.cancelled
    model = runtime.chat_model(settings)
    with runtime.gate.turn():
        with watch("history"):
            try_to_embed_entries(runtime)
            prepared = prepare(runtime, question)
        with watch("expand"):
            expansion = expand(model, settings, text, prepared.last_pair, cancelled=cancelled)
        with watch("search"):
            found = search(runtime, prepared, expansion.sentences)
        with watch("prompt"):
            prompt = build(prepared.draft, found, asker(model, settings, cancelled))
        exchange = yield from generate(model, prepared, found, prompt, watch)
        if isinstance(exchange, HandOver):
            return exchange
        trace = record(runtime, prepared, expansion, found, exchange, watch)
    try_to_embed_entries(runtime)
    prune_at_limit(runtime)
    return Turn(reply=trace.reply, trace=trace)
