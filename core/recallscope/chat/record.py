"""Writes a finished turn: its pair, its trace and its counts land together, or not at all."""

from collections.abc import Sequence
from dataclasses import replace

from recallscope.chat.conversations import CLIENT_PREFIX
from recallscope.chat.filing import conversation_changes, placed_at_commit
from recallscope.chat.generate import Exchange
from recallscope.chat.past import remember
from recallscope.chat.prepare import Prepared, state_id
from recallscope.chat.question import Question
from recallscope.chat.stopwatch import Stopwatch
from recallscope.context import slicer
from recallscope.context.history import abridge
from recallscope.context.render import unchanged_tokens
from recallscope.curation.prune import due_with_turn, prune_with_turn
from recallscope.errors import CancelledError, EmbedderError, InputError
from recallscope.models.calibration import Counted, split_by_script
from recallscope.models.tokens import message_tokens, tool_tokens
from recallscope.profile.voices import in_present_voice
from recallscope.records.memory import Pair, State
from recallscope.records.messages import Message, PluginState, ShortTerm, ToolUse
from recallscope.records.recall import Fallback, Search
from recallscope.records.trace import ALGORITHM, Trace, TurnRecord
from recallscope.runtime import Runtime
from recallscope.store.entries import Embedding, Entry, Move, Put
from recallscope.store.snapshot import Snapshot
from recallscope.text.clean import clean_text
from recallscope.text.phrases import is_single
from recallscope.text.sentences import sentences
from recallscope.text.words import content_words


def record(
    runtime: Runtime, prepared: Prepared, search: Search, exchange: Exchange, watch: Stopwatch
) -> Trace:
    """Embed the pair and commit the turn."""
    question, draft = prepared.question, prepared.draft
    reply = clean_text(joined(question.client.prefill, exchange.reply))
    pair = _pair(prepared, reply, exchange.model)
    with watch("embed"):
        (put, *sides), unembedded = _embed(runtime, pair)
    fallbacks = (*prepared.fallbacks, *search.fallbacks, *exchange.fallbacks, *unembedded)
    trace = _trace(prepared, pair, search, exchange, fallbacks, watch)
    due = due_with_turn(runtime.store.snapshot(), replace(trace, replaces=question.replaces))
    if question.cancelled and question.cancelled():
        raise CancelledError("The turn was stopped, so it was not stored.")
    with runtime.store.transaction() as transaction:
        snapshot = transaction.snapshot
        if pair.id in snapshot:
            return runtime.store.trace(pair.id)  # a draft that was recorded twice at once
        _refuse_forgotten(draft.snapshot, snapshot, trace)
        question = placed_at_commit(snapshot, question)
        trace = replace(trace, conversation=question.conversation, replaces=question.replaces)
        pair = replace(pair, conversation=question.conversation)
        assert isinstance(put, Put)
        usable = (put, *sides)[-1].embedder == snapshot.header.embedder  # unless re-embedded
        transaction.add(*([replace(put, item=pair), *sides] if usable else [Put(pair)]))
        transaction.add(*conversation_changes(snapshot, question))
        trace = prune_with_turn(transaction, trace, due)
        transaction.add(
            trace,
            *_plugin_state(question, trace, draft.state),
            _turn_record(draft.snapshot, question, trace),
        )
    remember(draft.snapshot, trace)
    return trace


def record_lookup(
    runtime: Runtime, prepared: Prepared, search: Search, exchange: Exchange, watch: Stopwatch
) -> Trace:
    """Commit the trace of a recall that no reply follows. Its input is never recalled."""
    pair = _pair(prepared, "", exchange.model)
    trace, turn = traced(prepared, pair, search, exchange, watch)
    runtime.store.commit(Put(pair), Move((pair.id,), State.LOOKUP), trace, turn)
    return trace


def traced(
    prepared: Prepared, pair: Pair, search: Search, exchange: Exchange, watch: Stopwatch
) -> tuple[Trace, TurnRecord]:
    """A turn's trace and counts, for a caller that stores its pair itself."""
    trace = _trace(prepared, pair, search, exchange, search.fallbacks, watch)
    return trace, _turn_record(prepared.draft.snapshot, prepared.question, trace)


def joined(start: str, rest: str) -> str:
    """Join the start of a reply to its continuation, whose leading space was stripped."""
    if not (start and rest) or rest.startswith(start.strip()):  # some models start again
        return rest or start
    rest = rest.removeprefix(start.rpartition("\n")[2]) or rest  # or repeat a speaker's name
    is_tight = start[-1].isspace() or rest[0] in ".,;:!?)'’…" or is_single(rest[0])
    return start + ("" if is_tight else " ") + rest


def _pair(prepared: Prepared, reply: str, model: str) -> Pair:
    return Pair(
        id=prepared.question.id,
        conversation=prepared.question.conversation,
        input=prepared.question.text,
        reply=reply,
        time=prepared.draft.time,
        origin="chat",
        model=model,
    )


def _refuse_forgotten(then: Snapshot, now: Snapshot, trace: Trace) -> None:
    """A reply must not bring back what was forgotten while it was being written."""
    gone = [i for i in trace.quoted if i in now and now.state(i) == State.FORGOTTEN]
    forgotten_words = content_words(" ".join(then.get(i).text for i in gone))
    if forgotten_words and forgotten_words & content_words(trace.reply) - content_words(
        trace.input
    ):
        raise InputError("The reply drew on a memory that was forgotten meanwhile; ask again.")


def _embed(runtime: Runtime, pair: Pair) -> tuple[list[Put | Embedding], list[Fallback]]:
    try:
        return runtime.embed_pair(pair), []
    except EmbedderError as error:
        reason = f"{error} The turn is kept, and will be embedded later."
        return [Put(pair)], [Fallback("embed", reason)]


def _trace(
    prepared: Prepared,
    pair: Pair,
    search: Search,
    exchange: Exchange,
    fallbacks: Sequence[Fallback],
    watch: Stopwatch,
) -> Trace:
    question, draft = prepared.question, prepared.draft
    first, last = exchange.prompts[0], exchange.completions[-1]
    if last.finish == "length":
        reason = f"The reply was cut off at {draft.settings.reply_tokens:,} tokens."
        fallbacks = (*fallbacks, Fallback("reply", reason))
    short_term = ShortTerm(
        history=abridge(draft.history, draft.snapshot),
        steps=draft.steps,
        tools=draft.tools if first.tools else (),
        state=exchange.draft.state,
        wrapped=draft.wrapped,
        abandoned=draft.abandoned,
    )
    previous = prepared.previous_prompt
    return Trace(
        id=pair.id,
        conversation=pair.conversation,
        time=draft.time,
        input=pair.input,
        reply=pair.reply,
        settings=draft.settings,
        model=pair.model,
        embedder=draft.snapshot.header.embedder,
        search=search,
        prompt=first,
        fallbacks=tuple(dict.fromkeys(fallbacks)),
        seconds=watch.seconds,
        first_word=watch.first_word,
        algorithm=ALGORITHM,
        short_term=short_term,
        tool_uses=(*_client_uses(draft.steps), *exchange.uses),
        follow_ups=tuple(exchange.prompts[1:]),
        options={"temperature": draft.settings.reply_temperature, **question.options},
        finish=last.finish,
        server_tokens=exchange.completions[0].prompt_tokens,
        server_reply_tokens=sum(done.reply_tokens or 0 for done in exchange.completions) or None,
        unchanged_tokens=unchanged_tokens(previous, first.messages) if previous else None,
        quoted=_quoted(prepared, exchange, short_term),
    )


def _quoted(prepared: Prepared, exchange: Exchange, short_term: ShortTerm) -> tuple[str, ...]:
    draft = prepared.draft
    # A plugin's notes may draw on any turn that it was offered.
    written_out = [m for m in short_term.history if isinstance(m, Message)]
    sources = [m.source for m in (draft.history if short_term.state else written_out)]
    ids = [
        *(id for p in exchange.prompts for id in (*p.sent, *p.history)),
        *(entry.source for p in exchange.prompts for entry in p.profile),
        *(id for use in exchange.uses for id in use.memories),
        *prepared.quoted,
        *([prepared.last_pair.id] if prepared.last_pair else []),
        *sources,
    ]
    return tuple(id for id in dict.fromkeys(ids) if id in draft.snapshot)


def _client_uses(steps: Sequence[Message]) -> list[ToolUse]:
    return [
        ToolUse(step=step, call=call, result=result.content)
        for step, block in enumerate(slicer.blocks(steps))
        for call, result in slicer.calls_with_results(block)
    ]


def _plugin_state(question: Question, trace: Trace, before: object) -> list[Entry]:
    state = trace.short_term.state
    note = PluginState(id=state_id(question), conversation=question.conversation, data=state)
    return [] if state == before else [note]


def _turn_record(snapshot: Snapshot, question: Question, trace: Trace) -> TurnRecord:
    return TurnRecord(
        id=trace.id,
        conversation=trace.conversation,
        time=trace.time,
        position=trace.search.position,
        recalled=trace.prompt.recalled,
        persona=trace.settings.persona,
        model=trace.model,
        preset=trace.settings.preset,
        mentioned=trace.prompt.mentioned,
        profile=tuple(entry.id for entry in trace.prompt.profile),
        voices=tuple(id for id in trace.prompt.sent if _sent_model_text(snapshot, trace, id)),
        typed=question.client.history is None and trace.conversation.startswith(CLIENT_PREFIX),
        counted=None if question.client.images else _counted(trace),
    )


def _sent_model_text(snapshot: Snapshot, trace: Trace, id: str) -> bool:
    """Whether text that the model wrote was sent unchanged. Often only a pair's input is sent."""
    item, messages = snapshot.get(id), trace.prompt.messages
    if in_present_voice(snapshot, item, trace.settings) is not item:
        return False
    sent = f"{messages[0].content}\n{messages[-1].content}"
    return not isinstance(item, Pair) or any(s[:60] in sent for s in sentences(item.reply[:20_000]))


def _counted(trace: Trace) -> Counted | None:
    prompt = trace.prompt
    if not trace.server_tokens or any(one.stage == "prompt" for one in trace.fallbacks):
        return None
    texts = [message.content for message in prompt.messages]
    estimate = message_tokens(prompt.messages) + tool_tokens(prompt.tools)
    return (*split_by_script(estimate, texts), trace.server_tokens)
