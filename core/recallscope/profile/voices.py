"""What the model wrote earlier, without the voice of another persona or what the user has muted."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace

from recallscope.reading.prose import clauses
from recallscope.records.masking import ItemT
from recallscope.records.memory import Item, Pair
from recallscope.settings import Settings
from recallscope.store.snapshot import Snapshot
from recallscope.text import phrases
from recallscope.text.names import key_terms
from recallscope.text.sentences import sentences
from recallscope.text.words import query_words

_COMPARED = 200  # the latest replies under a persona, and as many of the others
_LEAST_USES, _LEAST_SHARE, _RATIO = 3, 0.1, 4
_LONGEST_HABIT, _LONGEST_CHEER = 12, 12  # words
_ANSWERS = {("yes",), ("no",)}  # these recur, but they are what was asked for
_OPEN_END = re.compile(r"\s*[,;:—–-]\s*$")


def in_present_voice(snapshot: Snapshot, item: ItemT, settings: Settings) -> ItemT:
    """The memory with its content alone; the same object if nothing had to go."""
    memory: Item = item
    persona = persona_of(snapshot, memory)
    is_old = settings.drop_old_voices and persona not in (None, settings.persona)
    if not (is_old or settings.muted_phrases):
        return item
    habits = _habits(snapshot, persona) if is_old and persona is not None else frozenset()
    muted = [phrases.Phrase(phrases.words(one)) for one in settings.muted_phrases]
    said = set(query_words(memory.input[:2000])) if isinstance(memory, Pair) else set()

    def is_voice(clause: str) -> bool:
        is_habit = phrases.words(clause) in habits and said.isdisjoint(query_words(clause))
        return is_habit or any(phrase.within(clause) for phrase in muted)

    old = memory.reply if isinstance(memory, Pair) else memory.text
    new = _without(old, is_voice, muted) if habits or muted else old
    if isinstance(memory, Pair):
        new = _without_cheering(new, said) if is_old else new
        memory = replace(memory, reply=new)
    else:
        memory = replace(memory, text=new)
    return item if new == old else memory  # type: ignore[return-value]


def unless_muted(snapshot: Snapshot, item: Item, settings: Settings) -> Item:
    """The memory, reduced to the user's own words if its persona is muted."""
    if not settings.muted_personas or persona_of(snapshot, item) not in settings.muted_personas:
        return item
    if isinstance(item, Pair):
        return replace(item, reply="")
    return replace(item, text="\n".join(re.findall(r"(?m)^.{0,25}User: .*", item.text)))


def persona_of(snapshot: Snapshot, item: Item) -> str | None:
    """The system prompt under which it was written; None for an import."""
    if isinstance(item, Pair):
        return _personas(snapshot).get(item.id)
    under = (persona_of(snapshot, snapshot.get(id)) for id in item.sources if id in snapshot)
    return item.persona or next((one for one in under if one is not None), None)


def _personas(snapshot: Snapshot) -> dict[str, str]:
    return snapshot.cached("personas", lambda: {turn.id: turn.persona for turn in snapshot.turns})


def _habits(snapshot: Snapshot, persona: str) -> frozenset[phrases.Tokens]:
    """The clauses that recur under a persona, and seldom elsewhere."""

    def counted(ids: list[str]) -> Counter[phrases.Tokens]:
        pairs = (snapshot.get(id) for id in ids if id in snapshot)
        replies = (phrases.readable(pair.reply) for pair in pairs if isinstance(pair, Pair))
        return Counter(key for reply in replies for key in set(_clause_keys(reply)))

    def find() -> frozenset[phrases.Tokens]:
        others = [id for id, one in _personas(snapshot).items() if one != persona][-_COMPARED:]
        elsewhere, least = counted(others), max(_LEAST_USES, _LEAST_SHARE * len(own))
        return frozenset(
            key
            for key, uses in counted(own).items()
            if uses >= least and uses / len(own) > _RATIO * elsewhere[key] / max(len(others), 1)
        )

    own = [id for id, one in _personas(snapshot).items() if one == persona][-_COMPARED:]
    if len(own) < _LEAST_USES:
        return frozenset()
    # It changes only when the persona is used again, so a prompt's start stays the same.
    return snapshot.pairs.index(f"habits up to {own[-1]}", find)


def _clause_keys(text: str) -> Iterable[phrases.Tokens]:
    for line in sentences(text):
        for start, end in clauses(line, (0, len(line))):
            key = phrases.words(clause := line[start:end])
            if len(key) <= _LONGEST_HABIT and key not in _ANSWERS and not re.search(r"\d", clause):
                yield key


def _without(text: str, is_voice: Callable[[str], bool], muted: list[phrases.Phrase]) -> str:
    """Drop the clauses that are `is_voice`, and any sentence where a muted phrase spans clauses."""
    result = text
    for line in sentences(text):
        spans = clauses(line, (0, len(line))) or [(0, len(line))]
        ends = [*(start for start, _ in spans[1:]), len(line)]
        kept = [
            (a, end) for (a, b), end in zip(spans, ends, strict=True) if not is_voice(line[a:b])
        ]
        rest = "".join(line[start:end] for start, end in kept)
        if any(one.within(line) for one in muted) and len(kept) == len(spans):
            result = result.replace(line, "", 1)
        elif len(kept) < len(spans):
            rest = _OPEN_END.sub(".", rest)
            result = result.replace(line, rest[:1].upper() + rest[1:], 1)
    return text if result == text else re.sub(r"(?<=\S)  +", " ", result).strip()


def _without_cheering(reply: str, said: set[str]) -> str:
    """Drop short exclamations at either end that name nothing and share no word with the input."""
    lines = sentences(reply)
    for line in dict.fromkeys((*lines[:2], *lines[-2:])) if len(lines) > 1 else ():
        is_idle = not key_terms(line) and said.isdisjoint(query_words(line))
        is_answer = phrases.words(line)[:1] in _ANSWERS
        if line.endswith(("!", "！")) and len(line.split()) <= _LONGEST_CHEER and is_idle:
            reply = reply if is_answer else reply.replace(line, "", 1).strip() or reply
    return reply
