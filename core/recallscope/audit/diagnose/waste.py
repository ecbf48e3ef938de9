"""Turns whose prompt was filled with memories that nothing in the input called for."""

from recallscope.audit.diagnose.examined import Examined
from recallscope.audit.diagnose.problems import Problem, Sighting
from recallscope.audit.drift.wording import quoted
from recallscope.audit.replayer import settings_today
from recallscope.settings.strategies import declines

_LEAST_TOKENS = 150


def waste(one: Examined) -> Sighting | None:
    """A turn that the default settings would have sent nothing for."""
    if not (trace := one.trace):
        return None
    settings, tokens = settings_today(trace), trace.prompt.tokens.get("recalled", 0)
    if tokens < _LEAST_TOKENS or declines(settings):
        return None
    usual = one.usual.as_it_was().search
    read = usual.reading
    is_idle = read and read.kind in ("small_talk", "task") and not read.follows
    if not (usual.declined and is_idle):
        return None
    wanted = {"scorer": "hybrid", "judge": "auto", "skip_unneeded": True}
    problem = Problem(
        kind="wasted_prompt",
        sentence=f"{tokens:,} tokens were recalled for {quoted(trace.input)}, which needed none.",
        turn=trace.id,
        remedy="Recall only when it is needed, which the hybrid scorer can tell.",
        changes=settings.differences(settings.changed(**wanted)),
    )
    return Sighting(problem, "settings")
