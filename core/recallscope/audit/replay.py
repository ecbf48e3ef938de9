"""A past turn run again against memory as it stood, under its own settings or others."""

from dataclasses import dataclass
from difflib import unified_diff
from math import isclose

from recallscope.audit.replayer import Outcome, Replayer, was_reembedded
from recallscope.recall.score import erased_rows
from recallscope.records.memory import KINDS
from recallscope.records.messages import Prompt
from recallscope.records.recall import Search
from recallscope.records.trace import ALGORITHM
from recallscope.settings import Settings
from recallscope.settings.tree import PruneSettings, SummarySettings
from recallscope.text.plural import counted

# A replay calls no model, and takes the stored summaries as they were.
_NOT_REPLAYED = frozenset(
    {*SummarySettings.model_fields, *PruneSettings.model_fields}
    | {"backend", "model", "reply_temperature", "timeout_seconds", "keep_alive_minutes"}
    | {"expansion_prompt", "memory_tools", "tool_steps", "history_turns"}
)
_SCORE_TOLERANCE = 1e-4  # processors add up single-precision numbers in different orders


@dataclass(frozen=True, slots=True, kw_only=True)
class Replay:
    """A turn as it was recorded, `before`, beside the same turn run again, `after`."""

    turn: str
    changes: dict[str, object]
    before: Outcome
    after: Outcome
    exact: bool  # whether its own settings and seed give back the recorded turn
    notes: tuple[str, ...]  # why not, and which changes a replay cannot try
    entered: tuple[str, ...]  # ids of memories that only `after` recalls
    left: tuple[str, ...]
    diff: str  # of the two prompts, in unified form; empty if they are the same
    entries_entered: tuple[str, ...] = ()  # as `entered`, for the profile
    entries_left: tuple[str, ...] = ()

    @property
    def sentence(self) -> str:
        """The finding, in words."""
        if self.entered or self.left:
            entered = counted(len(self.entered), "memory enters", "memories enter")
            return f"{entered} the prompt and {counted(len(self.left), 'leaves', 'leave')}."
        if self.entries_entered or self.entries_left:
            return (
                "The same memories are recalled. Of the profile's entries, "
                f"{len(self.entries_entered)} enter the prompt and {len(self.entries_left)} leave."
            )
        if self.diff:
            return "The same memories are recalled, but the prompt differs."
        if self.exact and not self.changes and self.before.search.seed == self.after.search.seed:
            return "The replay gives the same candidates, scores, draws and prompt."
        return "The same memories are recalled, and the prompt is the same."


def replay(replayer: Replayer, settings: Settings, seed: int | None = None) -> Replay:
    """Run a past turn under `settings`, having checked that it still runs as recorded."""
    assert replayer.trace
    before, again = replayer.as_it_was(), replayer.run(replayer.settings)
    notes = mismatch_reasons(replayer, again)
    is_unchanged = settings == replayer.settings and seed is None
    after = again if is_unchanged else replayer.run(settings, seed)
    was, now = before.prompt.sent, after.prompt.sent
    old_entries, new_entries = (
        [entry.id for entry in one.prompt.profile] for one in (before, after)
    )
    return Replay(
        turn=replayer.trace.id,
        changes=replayer.settings.differences(settings),
        before=before,
        after=after,
        exact=not notes,
        notes=(*notes, *untried(replayer, settings)),
        entered=tuple(item_id for item_id in now if item_id not in was),
        left=tuple(item_id for item_id in was if item_id not in now),
        diff=prompt_diff(before.prompt, after.prompt),
        entries_entered=tuple(id for id in new_entries if id not in old_entries),
        entries_left=tuple(id for id in old_entries if id not in new_entries),
    )


def mismatch_reasons(replayer: Replayer, again: Outcome) -> tuple[str, ...]:
    """Why `again`, a turn run under its own settings, is not what was recorded; else nothing."""
    if not (trace := replayer.trace):
        return ()
    erased = sum(int(erased_rows(replayer.snapshot.level(kind)).sum()) for kind in KINDS)
    # Every score depends on the whole store, so after an erasure only the prompt is compared.
    same_search = bool(erased) or _same_search(trace.search, again.search)
    if same_search and trace.prompt.messages == again.prompt.messages:
        return ()
    causes = [] if trace.search.queries else ["its search failed, and the replay's does not"]
    if trace.algorithm != ALGORITHM:
        causes.append("it ran under an earlier release's algorithm, and a replay runs today's")
    if was_reembedded(replayer.snapshot):
        causes.append(
            f"the store has been re-embedded since, so the scores are {replayer.embedder.name}'s "
            f"and not those that {trace.embedder} gave"
        )
    if trace.redacted:
        causes.append("it quoted text that has been forgotten since")
    elif erased:
        causes.append(
            f"the text of {counted(erased, 'memory')} that it searched "
            "has been erased since, which moves the scores of the rest"
        )
    if not causes:
        stage = "the plugin builds its prompt" if same_search else "this version scores it"
        causes.append(f"{stage} differently now")
    return (f"This turn cannot be replayed exactly: {'; and '.join(causes)}.",)


def untried(replayer: Replayer, settings: Settings) -> tuple[str, ...]:
    """What a replay cannot show about these settings."""
    changes = replayer.settings.differences(settings)
    notes = []
    if names := sorted(_NOT_REPLAYED.intersection(changes)):
        notes.append(
            "A replay calls no model, and keeps the summaries, tools and history on offer as they "
            f"were, so it does not try {', '.join(names)}."
        )
    if changes.get("expansion_weight") and all(q.kind != "expansion" for q in replayer.queries):
        notes.append("There are no expansion sentences here, so expansion_weight weighs nothing.")
    return tuple(notes)


def prompt_diff(before: Prompt, after: Prompt) -> str:
    """The lines that differ between two prompts, with one line around them."""
    lines = unified_diff(_lines(before), _lines(after), "as it was", "replayed", n=1, lineterm="")
    return "\n".join(lines)


def _lines(prompt: Prompt) -> list[str]:
    return [
        line
        for message in prompt.messages
        for line in (f"<{message.role}>", *message.content.split("\n"))
    ]


def _same_search(recorded: Search, again: Search) -> bool:
    scores = {candidate.id: candidate.score for candidate in again.candidates}
    return (
        _found(recorded) == _found(again)
        and len(scores) == len(recorded.candidates)
        and all(
            one.id in scores and isclose(one.score, scores[one.id], abs_tol=_SCORE_TOLERANCE)
            for one in recorded.candidates
        )
    )


def _found(search: Search) -> object:
    return search.drawn, search.summary, search.following, search.overview
