"""Turns that the user then corrected, or asked again."""

import re
from collections.abc import Sequence

import numpy as np

from recallscope.audit.diagnose.problems import Problem, Sighting
from recallscope.audit.drift.wording import quoted
from recallscope.reading.read import Reader
from recallscope.records.memory import instant
from recallscope.records.trace import Trace
from recallscope.text.folding import fold_spacing
from recallscope.text.names import key_terms, lacks
from recallscope.text.words import query_words

_OPENING = 160  # characters
_SOON = 1800  # seconds
_SAME_WORDS, _SOME_WORDS, _SAME_MEANING = 0.7, 0.3, 0.72
_LOOK_AHEAD = 2
_YOU = r"you(?:'re|'ve| are| have)?"
_CORRECTS = re.compile(
    "|".join(
        (
            r"^\W*(?:(?:um|hm+|uh|oh|wait|sorry)\W+)*"
            r"(?:no+|nope|wrong|incorrect|not (?:quite|true))"
            r"(?:[,.!;:]| -| —| it| that| i\b| my| the| you)"
            r"(?! ?(?:thanks|thank you|problem|worries|need|that's (?:all|fine|ok|it\b|enough)))",
            r"\b(?:that|this|it)(?:'s| is| was)(?: (?:just|all|still|simply|plain))? "
            r"(?:wrong|incorrect|false|untrue|a mistake|out of date|outdated"
            r"|not (?:right|correct|true|what i|it\b))",
            r"\b(?:that|this) isn't (?:right|correct|true|what i|it\b)",
            rf"\b{_YOU} (?:wrong|mistaken|forgot\w*|mix\w+ (?:\w+ )?up|confus\w+|misremember\w*"
            r"|misunderstood|got (?:\w+ ){1,3}(?:wrong|backwards|mixed up)|made that up)\b",
            r"^\W*(?:but )?i (?:already |just )?(?:told you|said)\b(?! (?:the|it) wrong)",
            r"\bi (?:already told|never said)\b",
            r"\b(?:sure|know|swear) i(?:'ve)? (?:told|mentioned)\b",
            r"^\W*(?:correction\b|actually,? (?:no\b|it(?:'s| is| was)\b.{0,60}\bnot\b))",
            r"^(?:不对|不是|错了)|你(?:记|说|搞)错|我(?:已经)?(?:说过|告诉过)",
        )
    )
)
_ANSWERS = re.compile(
    r"^\W*no+\W+(?:i (?:\w+n't|\w+ not|can ?not)|i'm not|not (?:yet|really|now))\b"
)
_NOT_THAT = re.compile(r"^[^.?]{1,40}, not (?:an? |the )?([\w$-]+)\W*$")
_AGAIN = re.compile(r"\b(?:ask(?:ing)? (?:you )?(?:again|once more)|try again|rephrase)\b|再问")


def reaction(reader: Reader, trace: Trace, later: Sequence[Trace]) -> Sighting | None:
    """What the turns after it say of a turn."""
    following = [one for one in later if one.conversation == trace.conversation][:_LOOK_AHEAD]
    remedy = "Open the turn, and ask why the right memory was not recalled."
    if following and _corrects(following[0].input, trace.reply):
        sentence = (
            f"You corrected its reply to {quoted(trace.input)} with "
            f"{quoted(following[0].input, 120)}."
        )
        problem = Problem(kind="corrected", sentence=sentence, turn=trace.id, remedy=remedy)
        return Sighting(problem, trace.id)
    for other in (*following, *later[:1]):
        if abs(instant(other.time) - instant(trace.time)) < _SOON and _is_repeat(
            reader, trace, other
        ):
            sentence = f"You asked {quoted(trace.input)}, and then again: {quoted(other.input)}."
            problem = Problem(kind="asked_again", sentence=sentence, turn=trace.id, remedy=remedy)
            return Sighting(problem, frozenset(query_words(trace.input)))
    return None


def _corrects(said: str, reply: str) -> bool:
    text = fold_spacing(said[:_OPENING])
    if reply.rstrip().endswith("?"):  # a plain no may answer the reply's own question
        text = _ANSWERS.sub("", text)
    if denied := _NOT_THAT.search(text):
        return not lacks(reply, [denied[1]]) or bool(_CORRECTS.search(text))
    return bool(_CORRECTS.search(text))


def _is_repeat(reader: Reader, first: Trace, second: Trace) -> bool:
    old, new = set(query_words(first.input)), set(query_words(second.input))
    if not (old & new and reader.read(first.input).asks):
        return False
    if _AGAIN.search(fold_spacing(second.input[:_OPENING])):
        return True
    # The same question about another name or number is another question.
    is_other = set(key_terms(second.input)) - set(key_terms(first.input))
    if is_other or not reader.read(second.input).asks:
        return False
    shared = len(old & new) / len(old | new)
    return shared >= _SAME_WORDS or (
        shared >= _SOME_WORDS and _closeness(first, second) >= _SAME_MEANING
    )


def _closeness(first: Trace, second: Trace) -> float:
    """Of the two inputs, from 0 for unrelated ones to 1."""
    if not (first.search.queries and second.search.queries and first.embedder == second.embedder):
        return 0.0
    one, other = first.search.queries[0], second.search.queries[0]
    return float((np.dot(one.vector, other.vector) - one.unrelated) / (1 - one.unrelated))
