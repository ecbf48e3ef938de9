"""Having the chat model find entries that the patterns miss. Only its quotations are trusted."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, get_args

from recallscope.errors import ModelError
from recallscope.models.chat import ChatRequest, complete
from recallscope.profile.extract import LONGEST_QUOTE, Find
from recallscope.profile.own_prose import own_spans
from recallscope.profile.patterns import AGAINST, plain
from recallscope.profile.reading import Plays, statement_of
from recallscope.reading.patterns import is_small_talk, only_asks
from recallscope.records.memory import Pair
from recallscope.records.messages import Message
from recallscope.records.profile import EntryKind, ProfileMark, Statement
from recallscope.runtime import Runtime
from recallscope.store.snapshot import Snapshot
from recallscope.text.folding import squeezed
from recallscope.text.secrets import mask_secrets
from recallscope.text.words import words

PROMPT = (
    "Below are messages that a user wrote. List what they show about the user that will still be "
    "true in a month: facts, preferences, and rules for the assistant. Most messages have none. "
    "For each give `quote`, copied letter for letter, `text`, the same in fewer words, and `kind`."
)
_FIELDS = {
    "quote": {"type": "string"},
    "text": {"type": "string"},
    "kind": {"enum": [*get_args(EntryKind)]},
}
_ENTRY = {"type": "object", "properties": _FIELDS, "required": [*_FIELDS]}
_SCHEMA = {
    "type": "object",
    "properties": {"entries": {"type": "array", "items": _ENTRY}},
    "required": ["entries"],
}
_BATCH = 6
_READ = 600  # characters of each input
_SHORTEST_QUOTE = 8
_OURS = frozenset(words("user prefers likes has is wants"))


def unread(snapshot: Snapshot) -> list[Pair]:
    """The turns that the model has yet to read. An import must not set it to work for hours."""
    if not (snapshot.settings.profile and snapshot.settings.profile_by_model):
        return []
    mark, pairs = snapshot.note(ProfileMark, "model"), snapshot.pairs
    rows = (pairs.live & (pairs.came > (mark.position if mark else 0))).nonzero()[0]
    return [pair for pair in pairs.take(rows) if pair.origin == "chat" and not pair.fingerprint]


def read_by_model(runtime: Runtime, cancelled: Callable[[], bool] | None = None) -> None:
    """Read all that is unread, a few turns at a time."""
    while batch := unread(before := runtime.store.snapshot())[:_BATCH]:
        said = {pair: _own_words(before, pair) for pair in batch}
        answer = _ask(runtime, before, list(filter(None, said.values())), cancelled)
        with runtime.store.transaction() as transaction:
            now = transaction.snapshot
            unchanged = {p: text for p, text in said.items() if now.get(p.id) == p}
            transaction.add(*_grounded(now, answer, unchanged))
            read_to = int(before.pairs.came[before.locate(batch[-1].id)[1]])
            transaction.add(ProfileMark(id="model", position=read_to))


def _own_words(snapshot: Snapshot, pair: Pair) -> str:
    if Plays(snapshot).is_played(pair) or is_small_talk(pair.input) or only_asks(pair.input):
        return ""
    own = "\n".join(pair.input[start:end].strip() for start, end in own_spans(pair.input))
    return mask_secrets(own)[:_READ]


def _ask(
    runtime: Runtime, snapshot: Snapshot, texts: Sequence[str], cancelled: Callable[[], bool] | None
) -> list[Any]:
    if not texts:
        return []
    request = ChatRequest(
        messages=(Message("system", PROMPT), Message("user", "\n\n".join(texts))),
        context_tokens=snapshot.settings.context_tokens,
        reply_tokens=snapshot.settings.summary_tokens,
        purpose="profile",
        options={"temperature": 0},
        format=_SCHEMA,
        cancelled=cancelled,
    )
    model = runtime.chat_model(snapshot.settings)
    done = complete(model, request)
    try:
        return list(json.loads(done.text)["entries"])
    except (ValueError, TypeError, KeyError, RecursionError):
        if done.finish == "length":  # the same would come again
            return []
        raise ModelError(f"{model.name} did not list the profile's entries as JSON.") from None


def _grounded(snapshot: Snapshot, answer: list[Any], said: dict[Pair, str]) -> Iterator[Statement]:
    known = snapshot.profile.items()
    for one in answer:
        if not (isinstance(one, dict) and one.get("kind") in get_args(EntryKind)):
            continue
        quote, text = str(one.get("quote", "")).strip(), str(one.get("text", "")).strip()
        pair = next((p for p, own in said.items() if quote in own and quote in p.input), None)
        if pair is None or not len(quote.encode()) >= _SHORTEST_QUOTE or len(quote) > LONGEST_QUOTE:
            continue
        rivals = (squeezed(s.quote) for s in known if s.source == pair.id or s.status == "rejected")
        if any(
            other and (other in squeezed(quote) or squeezed(quote) in other) for other in rivals
        ):
            continue
        new = replace(statement_of(pair, Find(one["kind"], quote)), found_by="model")
        known.append(new := replace(new, text=text) if _only_shortens(text, quote) else new)
        yield new


def _only_shortens(text: str, quote: str) -> bool:
    """The wording adds no word, and neither adds nor drops a denial."""
    same_stance = bool(AGAINST.search(text)) == bool(AGAINST.search(plain(quote)))
    own = set(words(text)) - _OURS
    return bool(own) and own <= set(words(quote)) and len(text) < len(quote) and same_stance
