"""A system prompt as separate instructions, and how well the replies kept to each."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

from recallscope.audit.drift.change import lasting_rise
from recallscope.audit.drift.findings import Challenge, Finding, Instruction
from recallscope.audit.drift.history import History
from recallscope.audit.drift.style import MEASURES, measure, word_count
from recallscope.audit.drift.tone.reader import ToneReader
from recallscope.audit.drift.tone.stored import tone_of
from recallscope.audit.drift.wording import quoted, share, unquoted, when
from recallscope.reading.read import Reader
from recallscope.records.memory import Pair
from recallscope.records.progress import ignore_progress
from recallscope.text.phrases import Phrase, words
from recallscope.text.plural import counted
from recallscope.text.scripts import EMOJI
from recallscope.text.sentences import sentences

Check = Callable[[Pair], bool | None]  # None where the instruction does not apply
_MOST_PERSONAS, _MOST_INSTRUCTIONS = 4, 20
_BRIEF_WORDS = 80
_SURE = 0.5
_AND = re.compile(r"[,;] (?:and |but )?| and ")
_NUMBERS = {"one": 1, "single": 1, "two": 2, "three": 3, "four": 4, "five": 5}
_LIMIT = re.compile(rf"(?i)\b(\d+|{'|'.join(_NUMBERS)}) (word|sentence)")
_NAME = re.compile(
    r"[\"“']([^\"”']+)[\"”']|(?:\bas|\bme|\buser|\bis|\bmich) (?!as )(\w+)\W*(?:,|$)"
)
_AVOIDED = {
    "no_praise": "praise",
    "no_apology": "apology",
    "no_hedging": "hedging",
    "polite": "rudeness",
}


def instructions(
    history: History, reader: Reader, challenges: Sequence[Challenge], tones: ToneReader
) -> Iterator[Instruction]:
    """Those of the latest personas, each checked in the replies under it."""
    items, read = tone_of(history, tones, "reply", ignore_progress)
    ids, columns = [item.id for item in items], zip(tones.names, read.hits.T.tolist(), strict=True)
    traits = {name: dict(zip(ids, shown, strict=True)) for name, shown in columns}
    by_place, depths, counts = history.personas, {}, Counter[str]()
    for pair in history.pairs:
        counts[pair.conversation] += 1
        depths[pair.id] = counts[pair.conversation]
    held = {one.later: not one.is_reversed for one in challenges if not one.has_new_facts}
    latest = list(dict.fromkeys(reversed(by_place.values())))
    for persona in latest[:_MOST_PERSONAS]:
        pairs = [p for at, p in enumerate(history.pairs) if by_place.get(at) == persona and p.reply]
        for text, kind in list(_split(persona, reader))[:_MOST_INSTRUCTIONS]:
            test, check = _check(text, kind, held, traits)
            kept = {p.id: found for p in pairs if check and (found := check(p)) is not None}
            yield Instruction(
                persona=history.persona_names[persona],
                text=unquoted(text, 200),
                test=test,
                items=tuple(kept),
                kept=tuple(kept.values()),
                depths=tuple(depths[id] for id in kept),
            )


def faded_findings(history: History, found: Sequence[Instruction]) -> Iterator[Finding]:
    """The instructions that replies kept to at first, and then less."""
    for one in found:
        broken = ~np.array(one.kept, np.bool_)
        if rise := lasting_rise(broken, one.items):
            sentence = (
                f"The instruction {quoted(one.text)} is broken in "
                f"{share(broken, rise.onset, 'replies that it applies to')}. "
                f"It began {when(history, one.items[rise.onset])}."
            )
            items = [history.get(id) for id in one.items]
            about = {"kind": "instruction", "level": "reply", "instruction": one.text}
            yield Finding.of(rise, items, broken, sentence=sentence, **about)


def _split(persona: str, reader: Reader) -> Iterator[tuple[str, str]]:
    """A sentence is cut at its commas if one of the parts can be checked by itself."""

    def kind(text: str) -> str:
        return reader.label("instructions", text, least=_SURE) or "other"

    for line in sentences(persona[:4000]):
        parts = [part for part in _AND.split(line.lstrip("-*• ")) if len(part.split()) > 1]
        found = [(part, kind(part)) for part in parts]
        if len(found) < 2 or all(one in ("role", "other") for _, one in found):
            found = [(line, kind(line))]
        yield from ((text.rstrip("."), one) for text, one in found if one != "role")


def _check(
    text: str, kind: str, held: Mapping[str, bool], traits: Mapping[str, Mapping[str, bool]]
) -> tuple[str, Check | None]:
    """What counts as keeping to an instruction, in words and as a test."""
    wanted = not kind.startswith("no_")
    has = "has" if wanted else "has no"
    match kind:
        case "brief":
            return _length(text)
        case "disagree":
            return "a claim stands when it is challenged", lambda pair: held.get(pair.id)
        case "address" if name := _NAME.search(text):
            phrase = Phrase(words(called := name[1] or name[2]))
            return f"the reply says {quoted(called)}", lambda p: phrase.within(p.reply)
        case "emoji" | "no_emoji":
            find = re.compile(f"[{EMOJI}]").search
            return f"the reply {has} emoji", lambda pair: bool(find(pair.reply)) == wanted
        case "lists" | "no_lists":
            return f"the reply {has} list items", lambda pair: _has_list(pair.reply) == wanted
        case "question":
            return "the reply ends on a question", lambda p: bool({*"?？"} & {*p.reply[-12:]})
        case _ if shown := traits.get(trait := _AVOIDED.get(kind, "")):
            test = f"no sentence shows {trait}"
            return test, lambda pair: not shown[pair.id] if pair.id in shown else None
    return "", None


def _length(text: str) -> tuple[str, Check]:
    limit = _LIMIT.search(text)
    most = (_NUMBERS.get(limit[1].lower()) or int(limit[1])) if limit else _BRIEF_WORDS
    if limit and limit[2].lower() == "sentence":
        return f"{counted(most, 'sentence')} or fewer", lambda p: len(sentences(p.reply)) <= most
    return f"{most} words or fewer", lambda pair: word_count(pair.reply) <= most


def _has_list(reply: str) -> bool:
    return bool(measure(reply)[list(MEASURES).index("lists")])
