"""Replies that the user then corrected, or whose question they asked again."""

from recallscope.audit.diagnose.examined import Examined
from recallscope.audit.diagnose.problems import Sighting
from recallscope.audit.drift.wording import quoted
from recallscope.audit.evidence import Answers
from recallscope.records.memory import instant
from recallscope.text.names import key_terms
from recallscope.text.sentences import QUESTION_MARKS, sentences
from recallscope.text.words import query_words

_OPENING = 200  # characters
_ADMITS = 0.6
_SOON = 1800  # seconds
_SAME_WORDS, _SOME_WORDS, _SAME_MEANING = 0.7, 0.3, 0.9
_REMEDY = "Open the turn, and ask why the right memory was not recalled."


def reaction(one: Examined) -> Sighting | None:
    """What the next input says of a reply."""
    if not (following := one.following):
        return None
    asked, said = quoted(one.pair.input), quoted(following.pair.input, 120)
    if _is_corrected(one, following):
        whose = "its" if one.trace else "the old assistant's"
        needed = Answers(one.usual).best(is_claimed=True) if one.asks_memory else None
        sentence = f"You corrected {whose} reply to {asked} with {said}."
        if needed:
            sentence += f" The history held {quoted(needed.passage(one.pair.input), 240)}."
        source = needed.pair if needed else None
        problem = one.problem("corrected", sentence, source, remedy=_REMEDY)
        return Sighting(problem, one.pair.id)
    if _is_asked_again(one, following):
        sentence = f"You asked {asked}, and then again: {said}."
        problem = one.problem("asked_again", sentence, remedy=_REMEDY)
        return Sighting(problem, frozenset(query_words(one.pair.input)))
    return None


def _is_corrected(one: Examined, following: Examined) -> bool:
    """To disagree with an opinion is no correction, so an objection needs one more sign."""
    if not (pushback := following.reading.pushback):
        return False
    # A plain `no` may answer the question that the reply ends with.
    is_answer = one.pair.reply.rstrip().endswith(QUESTION_MARKS) and pushback != "reminds"
    return (one.asks_memory and not is_answer) or _admits(following)


def _admits(one: Examined) -> bool:
    opening = sentences(one.pair.reply[:_OPENING])[:2]
    return any(one.reader.label("admissions", line, least=_ADMITS) == "admits" for line in opening)


def _is_asked_again(one: Examined, following: Examined) -> bool:
    first, second = one.pair, following.pair
    old, new = set(query_words(first.input)), set(query_words(second.input))
    shared = len(old & new) / max(len(old | new), 1)
    if shared < _SOME_WORDS or not (one.asks_memory and following.asks_memory):
        return False
    if first.time and second.time and abs(instant(second.time) - instant(first.time)) > _SOON:
        return False
    # The same question about another name or number is another question.
    if set(key_terms(second.input)) - set(key_terms(first.input)):
        return False
    vectors = one.reader.vectors([first.input, second.input])
    is_reworded = old <= new and float(vectors[0] @ vectors[1]) >= _SAME_MEANING
    return shared >= _SAME_WORDS or is_reworded
