"""Writing one summary: by the chat model, or by copying key sentences."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from recallscope.errors import ModelError
from recallscope.models.chat import ChatModel, ChatRequest, complete
from recallscope.models.scripted import ScriptedModel
from recallscope.models.tokens import clip_tokens, count_tokens
from recallscope.records.memory import Item, Pair, Summary, clean_text, format_time, instant, new_id
from recallscope.records.messages import Message
from recallscope.settings import Settings
from recallscope.tree.extract import key_sentences

EARLIER_SUMMARIES = 2  # how many the summariser sees, when it sees any
_FRAME_TOKENS = 48  # for the chat template
_SHORTEST_SOURCE = 8


class UnusableSummaryError(ModelError):
    """The model answered, but not with a whole summary."""


def write_summary(
    model: ChatModel,
    settings: Settings,
    sources: Sequence[Item],
    *,
    earlier: Sequence[Summary] = (),
    cancelled: Callable[[], bool] | None = None,
) -> Summary:
    """The model's summary of `sources`. It sees `earlier` only if the settings say so."""
    earlier = earlier if settings.summariser_sees_summaries else ()
    reply_tokens = min(settings.summary_tokens, settings.context_tokens // 3)
    draft = replace(
        _blank(sources),
        method="scripted" if model.name == ScriptedModel.name else "model",
        prompt=settings.summary_prompt,
        persona=settings.persona,
        saw_persona=settings.summariser_sees_persona,
        saw_summaries=tuple(summary.id for summary in earlier),
    )
    draft = _fit(draft, sources, earlier, settings.context_tokens - reply_tokens - _FRAME_TOKENS)
    request = ChatRequest(
        messages=summary_messages(draft, sources, earlier),
        context_tokens=settings.context_tokens,
        reply_tokens=reply_tokens,
        purpose="summary",
        cancelled=cancelled,
    )
    answer = complete(model, request)
    text = clean_text(answer.text).strip()
    if answer.finish == "length":
        raise UnusableSummaryError(f"The summary was cut off at {reply_tokens} tokens.")
    if not any(character.isalnum() for character in text):
        raise UnusableSummaryError("The summary came back empty.")
    return replace(draft, text=text, model=model.name)


def extractive_summary(sources: Sequence[Item]) -> Summary:
    """A summary of sentences copied from `sources`."""
    return replace(_blank(sources), text=key_sentences(sources) or "…", method="extractive")


def summary_messages(
    summary: Summary, sources: Sequence[Item], earlier: Sequence[Summary] = ()
) -> tuple[Message, ...]:
    """The request that wrote `summary`; none if no model did."""
    if not summary.prompt:
        return ()
    system = [summary.persona] if summary.saw_persona else []
    if earlier:
        texts = (_shorten(item.text, summary.source_tokens) for item in earlier)
        system.append("Your earlier summaries:\n" + "\n".join(texts))
    system.append(summary.prompt)
    body = "\n\n".join(_quote(item, summary.source_tokens) for item in sources if item.text)
    return Message("system", "\n\n".join(system)), Message("user", body)


def _blank(sources: Sequence[Item]) -> Summary:
    of_pairs = isinstance(sources[0], Pair)
    starts = [item.start for item in sources if isinstance(item, Summary)]
    times = sorted(filter(None, [*starts, *(item.time for item in sources)]), key=instant)
    return Summary(
        id=new_id(),
        kind="summary" if of_pairs else "megasummary",
        text="",
        sources=tuple(item.id for item in sources),
        conversation=sources[0].conversation if of_pairs else "",
        start=times[0] if times else None,
        time=times[-1] if times else None,
    )


def _fit(draft: Summary, sources: Sequence[Item], earlier: Sequence[Summary], room: int) -> Summary:
    """`draft` with a cap on each source under which the request fits, so no server cuts it."""
    cap = room
    while sum(count_tokens(m.content) for m in summary_messages(draft, sources, earlier)) > room:
        cap = cap * 3 // 4
        if cap < _SHORTEST_SOURCE:
            raise UnusableSummaryError("The summary request does not fit in context_tokens.")
        draft = replace(draft, source_tokens=cap)
    return draft


def _quote(item: Item, cap: int) -> str:
    lines = [f"[{format_time(item.time)}]"] if item.time else []
    if isinstance(item, Pair):
        lines += [f"User: {_shorten(item.input, cap)}"] if item.input else []
        lines += [f"Assistant: {_shorten(item.reply, cap)}"] if item.reply else []
    else:
        lines.append(_shorten(item.text, cap))
    return "\n".join(lines)


def _shorten(text: str, cap: int) -> str:
    """The start and the end, since a long reply often closes with its point."""
    if not cap or (len(text) <= cap * 20 and count_tokens(text) <= cap):
        return text
    start = clip_tokens(text[: cap * 20], cap * 2 // 3)
    return f"{start} […] {text[-max(len(start) // 2, 1) :]}"
