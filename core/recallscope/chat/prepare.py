"""Gathers what a turn starts from: the conversation so far, the tools and the plugin's notes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from recallscope.chat.past import prior_turn_data
from recallscope.chat.question import Question
from recallscope.context.budget import prompt_budget
from recallscope.context.client_tools import fitted_tools
from recallscope.context.draft import Draft, scale_of
from recallscope.context.history import pair_messages, recent_pairs
from recallscope.context.memory_tools import memory_tools
from recallscope.context.tools import Tool
from recallscope.errors import EmbedderError
from recallscope.forget.rewrite import finish_erasures
from recallscope.profile.corrections import corrected
from recallscope.profile.voices import in_present_voice
from recallscope.reading.read import reader_of
from recallscope.recall.queries import with_subject
from recallscope.records.memory import Conversation, Pair
from recallscope.records.messages import Message, PluginState, ToolUse
from recallscope.records.recall import Fallback
from recallscope.runtime import Runtime
from recallscope.store.snapshot import Snapshot
from recallscope.tree.lineage import ancestors


@dataclass(frozen=True, kw_only=True)
class Prepared:
    """A question with its history, tools and budget."""

    question: Question
    draft: Draft
    tools: dict[str, Tool]
    last_pair: Pair | None
    hidden: tuple[str, ...]  # from recall: a replaced turn or branch, and the summaries above it
    previous_prompt: tuple[Message, ...]
    quoted: tuple[str, ...]  # memories in the last pair's query, or in the results of tool calls
    fallbacks: tuple[Fallback, ...]


def prepare(runtime: Runtime, question: Question, model: str) -> Prepared:
    """Read the store once; the whole turn then works on that snapshot."""
    finish_erasures(runtime.store)  # until then, old traces and plugin notes hold the text
    snapshot = runtime.store.snapshot(question.position if question.is_past else None)
    settings, now = question.settings, runtime.clock()
    pairs = recent_pairs(
        snapshot, question.conversation, settings.history_turns, without=question.replaces
    )
    pairs = [in_present_voice(snapshot, corrected(snapshot, pair), settings) for pair in pairs]
    prior = prior_turn_data(runtime.store, snapshot, pairs)
    uses = {id: _unless_corrected(snapshot, found.tool_uses) for id, found in prior.items()}
    history = question.client.history
    if history is None:
        history = tuple(m for pair in pairs for m in pair_messages(pair, uses.get(pair.id, ())))

    note = snapshot.note(Conversation, question.conversation)
    gone = (question.replaces, *question.client.abandons, *(note.abandons if note else ()))
    gone = tuple(id for id in dict.fromkeys(gone) if id in snapshot)
    hidden = (*gone, *(summary.id for summary in ancestors(snapshot, gone)))
    tools = list(question.tools)
    if settings.memory_tools and question.runs_tools and question.client.history is None:
        tools[:0] = memory_tools(
            runtime, snapshot, settings, now=now, hidden=hidden, request=question.text
        )
    by_name = {tool.name: tool for tool in tools}

    state = snapshot.note(PluginState, state_id(question))
    draft = Draft(
        snapshot=snapshot,
        settings=settings,
        time=now,
        history=history,
        question=Message("user", question.text, source=question.id),
        steps=question.client.steps,
        tools=(*(tool.schema for tool in by_name.values()), *question.client.tools),
        state=state.data if state else {},
        budget=prompt_budget(settings, thinks=question.thinks),
        wrapped=question.client.wrapped,
        abandoned=gone,
        scale=scale_of(snapshot, model),
    )
    offered, shortened = fitted_tools(draft) if question.client.tools else (draft.tools, ())
    draft = replace(draft, tools=offered)
    last_pair = with_subject(pairs, follows=bool(pairs) and _follows(runtime, snapshot, question))
    return Prepared(
        question=question,
        draft=draft,
        tools=by_name,
        last_pair=last_pair,
        hidden=hidden,
        previous_prompt=prior[last_pair.id].prompt if last_pair and last_pair.id in uses else (),
        quoted=(
            *(id for found in uses.values() for use in found for id in use.memories),
            *(pair.id for pair in pairs if last_pair and pair.input in last_pair.input),
        ),
        fallbacks=shortened,
    )


def _follows(runtime: Runtime, snapshot: Snapshot, question: Question) -> bool:
    try:
        return reader_of(snapshot, runtime.embedder).read(question.text).follows
    except EmbedderError:  # the search reports it
        return False


def _unless_corrected(snapshot: Snapshot, uses: Sequence[ToolUse]) -> Sequence[ToolUse]:
    """A turn's tool calls, or none if any quoted words that the user has since corrected."""
    quoted = (snapshot.get(id) for use in uses for id in use.memories if id in snapshot)
    return () if any(corrected(snapshot, one) != one for one in quoted) else uses


def state_id(question: Question) -> str:
    """The id of the plugin's notes on the question's conversation."""
    return f"{question.settings.plugin}:{question.conversation}"
