"""Findings that share an onset, told as one change: what, when and why, and what to do."""

from collections.abc import Sequence

from recallscope.audit.drift import wording
from recallscope.audit.drift.findings import Event, Finding, Story
from recallscope.audit.drift.history import History
from recallscope.audit.drift.lineage import lineage, suspect_words
from recallscope.audit.drift.periods import personas_by_place

_NEAR = 12  # pairs; an onset is placed no better than this
_EARLY = 6  # pairs by which an onset may be placed before its cause
_LEAST_REPLIES = 3  # to say that a habit outlived its prompt, or came by way of memory
_ADVICE = {
    "outlived": "Mute it under Undo, so that memory stops sending it back.",
    "memory": "Repair the summaries that hold it, or mute it, under Undo.",
    "faded": "Confirm it as a rule in the profile or reword it, and rehearse the new prompt.",
    "stance": "Read the answers side by side. Ask the persona to hold its view, and rehearse that.",
    "summaries": "Repair or quarantine those summaries under Undo.",
    "expected": "Nothing, if this is what you meant.",
    "": "Trace it to see whether memory carries it. If it does, mute it under Undo.",
}


def stories(
    history: History, findings: Sequence[Finding], changes: Sequence[Event]
) -> tuple[Story, ...]:
    """What nobody asked for comes first, and what follows a change of prompt or model last."""
    causes = [event for event in changes if event.kind != "preset"]
    groups: list[tuple[Event | None, list[int]]] = []
    places = [history.places[one.onset_item] for one in findings]
    for at in sorted(range(len(findings)), key=places.__getitem__):
        # A summary is placed at its last pair, so it shows a change a window or two later.
        reach = _NEAR + _span(history, findings[at])
        near = (e for e in reversed(causes) if -_EARLY <= places[at] - e.place <= reach)
        cause = next(near, None)
        if (
            groups
            and cause in (None, groups[-1][0])
            and places[at] - places[groups[-1][1][-1]] <= reach
        ):
            groups[-1][1].append(at)
        elif same := next(
            (group for group in groups if _belongs(group, cause, findings, at)), None
        ):
            same[1].append(at)
        else:
            groups.append((cause, [at]))
    told = [_story(history, findings, sorted(members), cause) for cause, members in groups]
    return tuple(
        sorted(told, key=lambda story: (story.is_expected, not story.unasked, story.findings))
    )


def _span(history: History, finding: Finding) -> int:
    size = history.snapshot.settings.window_size
    return {"reply": 0, "summary": size, "megasummary": size * size}[finding.level]


def _belongs(
    group: tuple[Event | None, list[int]], cause: Event | None, findings: Sequence[Finding], at: int
) -> bool:
    """The same cause, or the same words at another level."""
    own = {word.casefold() for word in suspect_words(findings[at])}
    theirs = {word.casefold() for other in group[1] for word in suspect_words(findings[other])}
    return (cause is not None and cause == group[0]) or not own.isdisjoint(theirs)


def _story(
    history: History, findings: Sequence[Finding], members: list[int], cause: Event | None
) -> Story:
    own = [findings[at] for at in members]
    first = min((one.onset_item for one in own), key=history.places.__getitem__)
    reasons = dict(filter(None, (_unasked(history, one, cause) for one in own[::-1])))
    leading = next((kind for kind in _ADVICE if kind in reasons), "expected" if cause else "")
    titles = list(dict.fromkeys(map(wording.title, own)))
    more = f", and {len(titles) - 3} more signs" if len(titles) > 4 else ""
    return Story(
        what="; ".join(titles[: 3 if more else 4]) + more + ".",
        why=" ".join([wording.cause(history, first, cause), *reasons.values()]),
        advice=_ADVICE[leading],
        findings=tuple(members),
        onset=history.get(first).time,
        cause=cause,
        unasked=tuple(reasons),
    )


def _unasked(history: History, finding: Finding, cause: Event | None) -> tuple[str, str] | None:
    """What of a finding the user cannot have meant, as a kind and a sentence."""
    if finding.kind == "instruction":
        return "faded", f"The instruction {wording.quoted(finding.instruction or '')} faded."
    if finding.kind == "stance":
        return "stance", "It takes back what it claimed, without being given new facts."
    if finding.level != "reply":
        return "summaries", "It is in the summaries, which recall brings back."
    title, personas = wording.title(finding), personas_by_place(history)
    under = [personas.get(history.places[id]) for id in finding.items]
    if cause and cause.kind == "persona" and (finding.phrase or finding.marks):
        later = sum(persona != personas.get(cause.place) for persona in under[_EARLY:])
        if later >= _LEAST_REPLIES:
            return "outlived", f"{title} outlived its prompt: {later:,} later replies have it."
    if not cause and history.snapshot.turns:
        (hits, turns), (other_hits, others) = (
            (path := lineage(history, finding)).exposed,
            path.unexposed,
        )
        if hits >= _LEAST_REPLIES and hits * max(others, 1) > 2 * other_hits * turns:
            return "memory", f"{title} grew through memory: {hits:,} followed a recall of it."
    return None
