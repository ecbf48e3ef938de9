"""Writing one summary: by the chat model, or by copying key sentences."""

import re
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from recallscope.errors import ModelError
from recallscope.models.chat import ChatModel, ChatRequest, complete
from recallscope.models.scripted import ScriptedModel
from recallscope.records.masking import ItemT, masked
from recallscope.records.memory import Item, Pair, Summary, instant, new_id, prompt_time
from recallscope.records.messages import Message
from recallscope.records.readings import PairReading
from recallscope.settings import Settings
from recallscope.text.clean import clean_text
from recallscope.text.passages import passages, pieces
from recallscope.text.passwords import Password
from recallscope.text.tokens import clip_tokens, count_tokens, likely_tokens
from recallscope.text.words import query_words
from recallscope.tree.extract import extract

EARLIER_SUMMARIES = 2  # how many the summariser sees, when it sees any
_FRAME_TOKENS = 48  # for the chat template
_LONGEST_TITLE = 80  # characters
_TITLE_MARKS = re.compile(r"(?i)^[#*\s]*(?:title:)?[*\s]*|[#*\s]+$")
_MOST_CHARACTERS_PER_TOKEN = 20  # a loose bound that saves counting the tokens of a huge text
_SHORTEST_SOURCE = 8
_SHORTEST_REPLY = 40  # tokens; below this, the inputs are shortened too


class UnusableSummaryError(ModelError):
    """The model answered, but not with a whole summary."""


def write_summary(
    model: ChatModel,
    settings: Settings,
    sources: Sequence[Item],
    *,
    earlier: Sequence[Summary] = (),
    known: Sequence[Password] = (),
    cancelled: Callable[[], bool] | None = None,
) -> Summary:
    """The model's summary of `sources`. It sees `earlier` only if the settings say so."""
    sources = as_shown(sources, settings, known)
    earlier = as_shown(earlier, settings, known) if settings.summariser_sees_summaries else ()
    reply_tokens = min(settings.summary_tokens, settings.context_tokens // 3)
    draft = replace(
        _empty_summary(sources),
        method="scripted" if model.name == ScriptedModel.name else "model",
        prompt=settings.summary_prompt,
        persona=settings.persona,
        saw_persona=settings.summariser_sees_persona,
        saw_summaries=tuple(summary.id for summary in earlier),
    )
    draft = _fit(draft, sources, earlier, settings, reply_tokens)
    request = ChatRequest(
        messages=summary_messages(draft, sources, earlier),
        context_tokens=settings.context_tokens,
        reply_tokens=reply_tokens,
        purpose="summary",
        cancelled=cancelled,
    )
    start = time.monotonic()
    answer = complete(model, request)
    draft = replace(draft, seconds=round(time.monotonic() - start, 3))
    title, text = _split_title(clean_text(answer.text).strip())
    if answer.finish == "length":
        raise UnusableSummaryError(f"The summary was cut off at {reply_tokens} tokens.")
    if not any(character.isalnum() for character in text):
        raise UnusableSummaryError("The summary came back empty.")
    return replace(draft, model_title=title, text=text, model=model.name)


def as_shown(
    items: Sequence[ItemT], settings: Settings, known: Sequence[Password] = ()
) -> Sequence[ItemT]:
    """Memories as a summariser gets them. `known` are the passwords that the store holds."""
    return [masked(item, known=known) for item in items] if settings.mask_secrets else items


def extractive_summary(
    sources: Sequence[Item],
    settings: Settings | None = None,
    known: Sequence[Password] = (),
    readings: Mapping[str, PairReading] | None = None,
) -> Summary:
    """A summary of sentences copied from `sources`."""
    sources = as_shown(sources, settings or Settings(), known)
    text = extract(sources, readings or {}) or "…"
    return replace(_empty_summary(sources), text=text, method="extractive")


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
    return Message("system", "\n\n".join(system)), Message("user", _body(summary, sources))


def _split_title(answer: str) -> tuple[str, str]:
    """The title, if the first line is one, and the summary."""
    first, _, rest = answer.partition("\n")
    title = _TITLE_MARKS.sub("", first).strip()
    is_marked = title != first.strip() or first[-1:].isalnum()
    if rest.strip() and is_marked and len(title) <= _LONGEST_TITLE:
        return title, rest.strip()
    return "", answer


def _empty_summary(sources: Sequence[Item]) -> Summary:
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


def _fit(
    draft: Summary,
    sources: Sequence[Item],
    earlier: Sequence[Summary],
    settings: Settings,
    reply_tokens: int,
) -> Summary:
    """`draft` with caps under which its sources fit `window_tokens`, and its request the context.

    Replies are shortened first, since what the user said is the evidence.
    """
    room = settings.context_tokens - reply_tokens - _FRAME_TOKENS

    def excess(summary: Summary) -> tuple[int, int]:
        sizes = [count_tokens(m.content) for m in summary_messages(summary, sources, earlier)]
        return sizes[-1] - settings.window_tokens, sum(sizes) - room

    cap = min(settings.window_tokens, room) // 2
    has_replies = any(isinstance(item, Pair) and item.reply for item in sources)
    while has_replies and cap >= _SHORTEST_REPLY and max(excess(draft)) > 0:
        draft, cap = replace(draft, reply_tokens=cap), cap * 3 // 4
    cap = min(settings.window_tokens, room)
    while max(over := excess(draft)) > 0:
        if (cap := cap * 3 // 4) < _SHORTEST_SOURCE:
            if over[1] <= 0:
                break
            raise UnusableSummaryError("The summary request does not fit in context_tokens.")
        draft = replace(draft, source_tokens=cap)
    return draft


def _body(summary: Summary, sources: Sequence[Item]) -> str:
    return "\n\n".join(_quote(item, summary) for item in sources if item.text)


def _quote(item: Item, summary: Summary) -> str:
    cap = summary.source_tokens
    lines = [f"[{prompt_time(item.time)}]"] if item.time else []
    if isinstance(item, Pair):
        reply = _shorten_reply(item, summary.reply_tokens)
        lines += [f"User: {_shorten(item.input, cap)}"] if item.input else []
        lines += [f"Assistant: {_shorten(reply, cap)}"] if reply else []
    else:
        lines.append(_shorten(item.text, cap))
    return "\n".join(lines)


def _shorten_reply(pair: Pair, cap: int) -> str:
    """The passages of a reply that answer its input, without markup."""
    may_fit = len(pair.reply) <= cap * _MOST_CHARACTERS_PER_TOKEN
    if not cap or (may_fit and likely_tokens(pair.reply) <= cap):
        return pair.reply
    asked = dict.fromkeys(query_words(pair.input[:1000]), 1.0)
    return passages(pieces(pair.reply, asked, known=pair.input), asked, cap)


def _shorten(text: str, cap: int) -> str:
    """The start and the end, since a long reply often closes with its point."""
    if not cap or (len(text) <= cap * _MOST_CHARACTERS_PER_TOKEN and count_tokens(text) <= cap):
        return text
    start = clip_tokens(text[: cap * _MOST_CHARACTERS_PER_TOKEN], cap * 2 // 3)
    return f"{start} […] {text[-max(len(start) // 2, 1) :]}"
