"""Replies that denied knowing what memory held."""

from dataclasses import replace

from recallscope.audit.diagnose.examined import Examined
from recallscope.audit.diagnose.problems import Problem, Sighting
from recallscope.audit.drift.wording import quoted
from recallscope.audit.evidence import Answers
from recallscope.audit.replayer import Replayer, past_replayer
from recallscope.audit.verdicts import rule
from recallscope.audit.why_not import why_not_memory
from recallscope.records.memory import format_time
from recallscope.store.snapshot import Snapshot

_SHARED_CAUSES = ("not_on_route", "declined")
_UNCHECKED = "The answer checker is off or cannot read this, so the denial may have been right."


def denial(one: Examined, *, with_remedy: bool) -> Sighting | None:
    """None if memory had no answer either."""
    is_claimed = bool(one.following and one.following.reading.pushback)
    if not (answer := Answers(one.usual).best(is_claimed=is_claimed)):
        return None
    told = f"denied knowing the answer to {quoted(one.pair.input)}"
    source = f"{quoted(answer.passage(one.pair.input), 240)} ({format_time(answer.pair.time)})"
    doubt = "" if answer.is_checked else _UNCHECKED
    if one.trace is None:
        sentence = f"The old assistant {told}, although the history held {source}."
        return Sighting(one.problem("forgot", sentence, answer.pair, doubt=doubt), answer.pair.id)
    if one.has_sent(answer.pair):
        sentence = f"It {told}, although its prompt held {source}."
        remedy = "Recall did its part. Try a smaller recall budget, or a stronger model."
        problem = one.problem("ignored", sentence, answer.pair, doubt=doubt, remedy=remedy)
        return Sighting(problem, answer.pair.id)
    replayer = past_replayer(one.runtime, one.trace)
    ruling = rule(replayer, replayer.as_it_was(), answer.pair)
    sentence = f"It {told}, but the store held {source}. {ruling.sentence}"
    problem = one.problem("missed", sentence, answer.pair, doubt=doubt)
    if with_remedy:
        problem = _with_remedy(problem, replayer, one.today)
    is_shared = ruling.verdict in _SHARED_CAUSES
    cause = (ruling.verdict, one.trace.settings.route) if is_shared else answer.pair.id
    return Sighting(problem, cause)


def _with_remedy(problem: Problem, replayer: Replayer, today: Snapshot) -> Problem:
    outcome = replayer.as_it_was()
    why = why_not_memory(replayer, outcome, today, str(problem.memory))
    if why.remedy is None:
        return replace(problem, remedy=why.mend.sentence if why.mend else "")
    if why.remedy.changes.keys() & outcome.settings.differences(today.settings):
        return replace(problem, remedy="The setting that caused it has been changed since.")
    return replace(problem, remedy=why.remedy.sentence, changes=why.remedy.changes)
