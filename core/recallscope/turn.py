"""One chat turn, from top to bottom. The app, the command line and the proxy all run this."""

from collections.abc import Generator
from dataclasses import dataclass

from recallscope.chat.generate import Exchange, generate
from recallscope.chat.prepare import Prepared, prepare
from recallscope.chat.question import HandOver, Question
from recallscope.chat.record import record
from recallscope.chat.search import search
from recallscope.chat.stopwatch import Stopwatch
from recallscope.context.prompt import Built, build
from recallscope.context.request import asker
from recallscope.models.chat import ChatModel
from recallscope.profile.vectors import try_to_embed_entries
from recallscope.recall.expand import Expansion, expand
from recallscope.records.messages import ToolUse
from recallscope.records.recall import Search
from recallscope.records.trace import Turn
from recallscope.runtime import Runtime


@dataclass(frozen=True)
class Begun:
    """A turn up to the moment at which a model is asked."""

    prepared: Prepared
    expansion: Expansion
    search: Search
    built: Built


def take_turn(
    runtime: Runtime, question: Question, watch: Stopwatch
) -> Generator[str | ToolUse, None, Turn | HandOver]:
    """Yield the reply as it is written. Nothing is stored unless it comes to its end."""
    model = runtime.chat_model(question.settings)
    with runtime.gate.turn():
        with watch("history"):
            try_to_embed_entries(runtime)
        begun = begin(runtime, model, question, watch)
        exchange = yield from generate(model, begun.prepared, begun.search, begun.built, watch)
        if isinstance(exchange, HandOver):
            return exchange
        return finish(runtime, begun, exchange, watch)


def begin(runtime: Runtime, model: ChatModel, question: Question, watch: Stopwatch) -> Begun:
    """Recall, and build the prompt. This writes nothing."""
    settings, text, cancelled = question.settings, question.text, question.cancelled
    with watch("history"):
        prepared = prepare(runtime, question, model.name)
    with watch("expand"):
        expansion = expand(model, settings, text, prepared.last_pair, cancelled=cancelled)
    with watch("search"):
        found = search(runtime, prepared, expansion.sentences)
    with watch("prompt"):
        built = build(prepared.draft, found, asker(model, settings, cancelled))
    return Begun(prepared, expansion, found, built)


def finish(runtime: Runtime, begun: Begun, exchange: Exchange, watch: Stopwatch) -> Turn:
    """Remember the turn, whoever's model answered."""
    trace = record(runtime, begun.prepared, begun.expansion, begun.search, exchange, watch)
    try_to_embed_entries(runtime)
    return Turn(reply=trace.reply, trace=trace)
