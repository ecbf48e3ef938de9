"""The classic packer: each drawn memory whole, under its date. Tools quote in this form too."""

from collections.abc import Sequence

from recallscope.context.budget import fair_cap
from recallscope.context.draft import Draft
from recallscope.context.pack import Recalled
from recallscope.context.profile_text import ProfileText
from recallscope.profile.corrections import shown
from recallscope.recall.draw import is_sent_if_drawn
from recallscope.records.memory import Item, Pair, prompt_time
from recallscope.records.messages import LeftOut
from recallscope.records.recall import Search
from recallscope.store.snapshot import Snapshot
from recallscope.text.passages import passages, pieces
from recallscope.text.tokens import clip_middle, count_tokens, likely_tokens
from recallscope.text.words import query_words

_LEAST_TOKENS = 64  # a shorter excerpt says too little to be worth its date line


def pack(draft: Draft, search: Search, room: int, profile: ProfileText) -> Recalled:
    """The best pair, the summary, then the other pairs: the last is the first to be dropped."""
    snapshot, request = draft.snapshot, draft.question.content
    ids = [
        c.id
        for c in search.candidates
        if c.id in search.drawn and is_sent_if_drawn(c, search, draft.settings.temperature)
    ]
    ids[1:1] = [search.summary] if search.summary else []
    items = [item for id in ids if (item := shown(snapshot, id, draft.settings, request)).text]
    recalled = _fitted(snapshot, items, request, room)
    if draft.omitted:  # leave it out, without letting a memory that was cut take its room
        kept = [item for item in items if item.id in recalled.ids and item.id != draft.omitted]
        return _fitted(snapshot, kept, request, room)
    return recalled


def _fitted(snapshot: Snapshot, items: Sequence[Item], question: str, tokens: int) -> Recalled:
    """Long memories are cut to the sentences nearest the question before any is dropped."""
    sizes = [count_tokens(describe(item)) + 2 for item in items]
    count = len(items)
    while count and fair_cap(sizes[:count], tokens) < min(_LEAST_TOKENS, max(sizes[:count])):
        count -= 1
    cap = fair_cap(sizes[:count], tokens)

    texts, left_out = {}, []
    for item, size in zip(items[:count], sizes, strict=False):
        texts[item.id] = describe(item) if size <= cap else excerpt(item, question, cap - 2)
        if size > cap:
            lost = size - count_tokens(texts[item.id])
            reason = "Too long: only the parts nearest the question were sent."
            left_out.append(LeftOut(section="recalled", tokens=lost, reason=reason, id=item.id))
    left_out += [
        LeftOut(section="recalled", tokens=size, reason="There was no room for it.", id=item.id)
        for item, size in zip(items[count:], sizes[count:], strict=True)
    ]
    in_order = sorted(items[:count], key=lambda item: snapshot.time_key(item.id))
    return Recalled(
        "\n\n".join(texts[item.id] for item in in_order),
        tuple(texts),
        tuple(item.id for item in items[count:]),
        tuple(left_out),
    )


def heading(item: Item) -> str:
    """The line that dates a memory."""
    if isinstance(item, Pair):
        return f"[{prompt_time(item.time)}]"
    spans = item.start and item.start != item.time
    since = f"{prompt_time(item.start)} to " if spans else ""
    return f"[Summary, {since}{prompt_time(item.time)}]"


def describe(item: Item) -> str:
    """A memory under its date, on the speaker's own clock."""
    return _lay_out(item, _bodies(item))


def excerpt(item: Item, question: str, tokens: int) -> str:
    """`describe`, cut to `tokens`."""
    bodies = _bodies(item)
    frame = count_tokens(_lay_out(item, [body and "." for body in bodies]))
    cap = fair_cap([count_tokens(body) for body in bodies], tokens - frame)
    return clip_middle(_lay_out(item, [_nearest(body, question, cap) for body in bodies]), tokens)


def _bodies(item: Item) -> list[str]:
    return [item.input, item.reply] if isinstance(item, Pair) else [item.text]


def _lay_out(item: Item, bodies: Sequence[str]) -> str:
    if isinstance(item, Pair):
        said = zip(("User", "Assistant"), bodies, strict=True)
        lines = [f"{speaker}: {body}" for speaker, body in said if body]
        return "\n".join([heading(item), *lines])
    return f"{heading(item)}\n{bodies[0]}"


def _nearest(text: str, question: str, tokens: int) -> str:
    """The passages that have most of the question's words, or else the start."""
    if (size := count_tokens(text)) <= tokens:
        return text
    wanted = dict.fromkeys(query_words(question), 1.0)
    parts = pieces(text, wanted, verbatim=True)
    kept = passages(parts, wanted, tokens * likely_tokens(text) // size)
    return clip_middle(kept, tokens)
