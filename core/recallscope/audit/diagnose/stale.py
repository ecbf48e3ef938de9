"""Replies that gave an old value, although the user had since stated a new one."""

from recallscope.audit.diagnose.examined import Examined
from recallscope.audit.diagnose.problems import Sighting
from recallscope.audit.drift.wording import quoted
from recallscope.audit.evidence import Answer, Answers, new_values, relation
from recallscope.records.memory import format_time
from recallscope.text.markdown import rough_prose
from recallscope.text.names import lacks

_OPENING = 400  # characters of a reply, which gives its answer first
_AS_RELEVANT = 4.0  # logits; a later statement that is much less relevant is on something else
_MOST_VALUES = 3  # an essay names many things in passing


def stale(one: Examined) -> Sighting | None:
    """The reply has a value of an earlier statement, and none of the one that replaced it."""
    question, reply = one.pair.input, one.pair.reply
    values = new_values(question, rough_prose(reply)[:_OPENING])
    if not (0 < len(values) <= _MOST_VALUES and one.asks_memory):
        return None
    if one.reader.label("tense", question) == "former":
        return None
    statements = Answers(one.usual).statements()
    old = next((s for s in statements if lacks(s.text, values) != values), None)
    if not (old and (new := _replacement(old, statements, question))):
        return None
    fresh = new_values(f"{old.text} {question}", new.text)
    if lacks(reply, fresh) != fresh:
        return None
    sentence = (
        f"{'Its' if one.trace else 'The old'} reply to {quoted(question)} went by "
        f"{quoted(old.text, 120)}, although you had later said {quoted(new.text, 120)} "
        f"({format_time(new.pair.time)})."
    )
    remedy = (
        "The later statement was in the prompt, so the model chose the wrong one."
        if one.has_sent(new.pair)
        else "The later statement was not in the prompt. Open the turn to link the two."
    )
    return Sighting(one.problem("superseded", sentence, new.pair, remedy=remedy), new.pair.id)


def _replacement(old: Answer, statements: list[Answer], question: str) -> Answer | None:
    """The latest statement on the same point, if it contradicts the `old` one."""
    for later in reversed(statements[statements.index(old) + 1 :]):
        if later.pair is old.pair or later.relevance < old.relevance - _AS_RELEVANT:
            continue
        if (found := relation(old.text, later.text)) == "affirms":
            return None
        if found == "replaces" and new_values(f"{old.text} {question}", later.text):
            return later
    return None
