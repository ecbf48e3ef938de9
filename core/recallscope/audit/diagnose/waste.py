"""Turns whose prompt was filled with memories that nothing in the input called for."""

from recallscope.audit.diagnose.denials import usual_search
from recallscope.audit.diagnose.problems import Problem, Sighting
from recallscope.audit.drift.wording import quoted
from recallscope.recall.intent import is_follow_up, read_intent
from recallscope.records.trace import Trace
from recallscope.runtime import Runtime
from recallscope.settings.recall import sends_whole_pairs

_LEAST_TOKENS = 150


def waste(runtime: Runtime, trace: Trace) -> Sighting | None:
    """A turn that the default settings would have sent nothing for."""
    settings, tokens = trace.settings, trace.prompt.tokens.get("recalled", 0)
    is_whole = sends_whole_pairs(settings)
    if tokens < _LEAST_TOKENS or (settings.skip_unneeded and not is_whole):
        return None
    intent = read_intent(trace.input)
    if not (intent.small_talk or intent.arithmetic):
        if intent.personal or is_follow_up(trace.input) or not trace.reply:
            return None
        if not usual_search(runtime, trace)[1].search.declined:
            return None
    wanted = {"scorer": "hybrid", "skip_unneeded": True}
    problem = Problem(
        kind="wasted_prompt",
        sentence=f"{tokens:,} tokens were recalled for {quoted(trace.input)}, which needed none.",
        turn=trace.id,
        remedy="Recall only when it is needed, which the hybrid scorer can tell.",
        changes=settings.differences(settings.changed(**wanted)),
    )
    return Sighting(problem, "settings")
