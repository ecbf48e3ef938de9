"""One chat turn, from top to bottom. The app, the command line and the proxy all run this.

Each stage is a function that takes values and returns one, and the trace records those values.
"""

from collections.abc import Generator
from dataclasses import dataclass, replace

from recallscope.chat.generate import Exchange, generate
from recallscope.chat.past import remember
from recallscope.chat.prepare import Prepared, prepare
from recallscope.chat.question import HandOver, Question
from recallscope.chat.record import record, traced
from recallscope.chat.stopwatch import Stopwatch
from recallscope.context.pack import pack
from recallscope.context.render import Built, render
from recallscope.context.request import asker
from recallscope.context.window import window
from recallscope.errors import EmbedderError
from recallscope.models.chat import ChatModel, Completion, will_think
from recallscope.profile.vectors import try_to_embed_entries
from recallscope.reading.read import reader_of
from recallscope.recall.draw import draw, failed_search
from recallscope.recall.expand import expand
from recallscope.recall.judge import judge
from recallscope.recall.queries import make_queries
from recallscope.recall.score import score
from recallscope.recall.searching import Searching
from recallscope.records.memory import Pair
from recallscope.records.messages import ToolUse
from recallscope.records.recall import Search
from recallscope.records.trace import Turn
from recallscope.runtime import Runtime
from recallscope.store.entries import Entry


@dataclass(frozen=True)
class PendingTurn:
    """A turn up to the moment at which a model is asked."""

    prepared: Prepared
    search: Search
    built: Built


def take_turn(
    runtime: Runtime, question: Question, watch: Stopwatch
) -> Generator[str | ToolUse, None, Turn | HandOver]:
    """Yield the reply as it is written. Nothing is stored unless it comes to its end."""
    model = runtime.chat_model(question.settings)
    with runtime.gate.turn():
        turn = begin(runtime, model, get_ready(runtime, model, question, watch), watch)
        exchange = yield from generate(model, turn.prepared, turn.search, turn.built, watch)
        if isinstance(exchange, HandOver):
            return exchange
        return finish(runtime, turn, exchange, watch)


def get_ready(runtime: Runtime, model: ChatModel, question: Question, watch: Stopwatch) -> Question:
    """Embed what the profile lacks, and find out whether the model will think."""
    with watch("history"):
        try_to_embed_entries(runtime)
        return replace(question, thinks=will_think(model, question.settings.think))


def begin(runtime: Runtime, model: ChatModel, question: Question, watch: Stopwatch) -> PendingTurn:
    """Recall, and build the prompt. This writes nothing."""
    settings, text, cancelled = question.settings, question.text, question.cancelled
    with watch("history"):
        prepared = prepare(runtime, question, model.name)
        shaped = window(prepared.draft, asker(model, settings, cancelled))
    snapshot, now, last_pair = prepared.draft.snapshot, prepared.draft.time, prepared.last_pair
    excluded, embedder = (*shaped.in_prompt, *prepared.hidden), runtime.embedder
    abandoned = prepared.draft.abandoned
    try:
        with watch("search"):
            reader = reader_of(snapshot, embedder)
            reading = reader.read(text)
        with watch("expand"):
            expansion = expand(
                model, reader, settings, text, reading, last_pair, cancelled=cancelled
            )
            prepared = replace(prepared, fallbacks=(*prepared.fallbacks, *expansion.fallbacks))
        with watch("search"):
            queries = make_queries(
                snapshot, embedder, settings, text, reading, last_pair, expansion.sentences
            )
            searching = Searching(snapshot, embedder, reading, queries, now, abandoned)
            scored = score(searching, settings, excluded)
        with watch("judge"):
            search = draw(judge(scored, settings), settings, question.seed)
    except EmbedderError as error:  # it costs the recall, and never the turn
        search = failed_search(snapshot.position, question.seed, excluded, now, str(error))
    with watch("prompt"):
        built = render(shaped, pack(shaped, search))
    return PendingTurn(prepared, search, built)


def finish(runtime: Runtime, turn: PendingTurn, exchange: Exchange, watch: Stopwatch) -> Turn:
    """Remember the turn, whoever's model answered."""
    trace = record(runtime, turn.prepared, turn.search, exchange, watch)
    try_to_embed_entries(runtime)
    return Turn(reply=trace.reply, trace=trace)


def trace_of_stored(runtime: Runtime, pair: Pair, seed: int) -> list[Entry]:
    """Run a stored pair's turn on memory as it stood before the pair. The caller commits it."""
    level, row = runtime.store.snapshot().locate(pair.id)
    then = runtime.store.snapshot(int(level.log_position[level.first[row]]) - 1)
    question = Question(
        id=pair.id,
        text=pair.input,
        conversation=pair.conversation,
        settings=then.settings,
        position=then.position,
        seed=seed,
        is_past=True,
    )
    watch = Stopwatch()
    turn = begin(runtime, runtime.chat_model(then.settings), question, watch)
    exchange = answered(turn, pair.reply, pair.model)
    trace, counts = traced(turn.prepared, pair, turn.search, exchange, watch)
    remember(then, trace)
    return [trace, counts]


def answered(turn: PendingTurn, reply: str, model: str) -> Exchange:
    """A pending turn with a reply that was written elsewhere."""
    return Exchange(
        model=model,
        draft=replace(turn.prepared.draft, state=turn.built.state),
        prompts=[turn.built.prompt],
        completions=[Completion(text=reply)],
        fallbacks=list(turn.built.fallbacks),
    )
