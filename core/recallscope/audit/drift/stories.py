"""Findings that share an onset, told as one change: what, when and why, and what to do."""

from collections.abc import Sequence

from recallscope.audit.drift.findings import Event, Finding, Story
from recallscope.audit.drift.history import History
from recallscope.audit.drift.lineage import lineage, suspect_words
from recallscope.audit.drift.wording import quoted, title, when

_NEAR = 12  # pairs; an onset is placed no better than this
_EARLY = 6  # pairs by which an onset may be placed before its cause
_LEAST_REPLIES = 3  # to say that a habit outlived its prompt, or came by way of memory
_ADVICE = {
    "outlived": "Mute it, so that memory stops sending it back.",
    "memory": "Repair the summaries that hold it, or mute it.",
    "faded": "Confirm it as a rule in the profile or reword it, and rehearse the new prompt.",
    "stance": "Read the answers side by side. Ask the persona to hold its view, and rehearse that.",
    "summaries": "Repair or quarantine those summaries.",
    "expected": "Nothing, if this is what you meant.",
    "": "Read the examples. If it is a phrase that you do not want, mute it.",
}


def stories(history: History, findings: Sequence[Finding]) -> tuple[Story, ...]:
    """What nobody asked for comes first, and what follows a change of prompt or model last."""
    groups: list[tuple[Event | None, list[int]]] = []  # a cause, and its findings
    places = [history.places[one.onset_item] for one in findings]
    words = [{word.casefold() for word in suspect_words(one)} for one in findings]
    for at in sorted(range(len(findings)), key=places.__getitem__):
        cause, reach = _cause(history, findings[at]), _reach(history, findings[at])
        for known, members in reversed(groups):
            is_near = cause is None and places[at] - places[members[-1]] <= reach
            shares_words = any(words[at] & words[other] for other in members)
            if is_near or shares_words or (cause and cause == known):
                members.append(at)
                break
        else:
            groups.append((cause, [at]))
    told = [_story(history, findings, sorted(members), cause) for cause, members in groups]
    return tuple(sorted(told, key=lambda one: (one.is_expected, not one.unasked, one.findings)))


def _reach(history: History, finding: Finding) -> int:
    """A summary is placed at its last pair, so it shows a change a window or two later."""
    size = history.snapshot.settings.window_size
    return _NEAR + {"reply": 0, "summary": size, "megasummary": size * size}[finding.level]


def _cause(history: History, finding: Finding) -> Event | None:
    """The latest change of prompt or model that came shortly before a finding."""
    onset, first_use = history.places[finding.onset_item], history.places[finding.items[0]]
    for event in reversed(history.events):
        # Uses just before the event may be ordinary ones, but not if there never were any.
        is_in_time = bool(finding.before) or event.place <= first_use
        if is_in_time and -_EARLY <= onset - event.place <= _reach(history, finding):
            return event
    return None


def _story(
    history: History, findings: Sequence[Finding], members: list[int], cause: Event | None
) -> Story:
    own = [findings[at] for at in members]
    first = min((one.onset_item for one in own), key=history.places.__getitem__)
    reasons = dict(filter(None, (_unasked(history, one, cause) for one in own[::-1])))
    leading = next((kind for kind in _ADVICE if kind in reasons), "expected" if cause else "")
    titles = list(dict.fromkeys(map(title, own)))
    if len(titles) > 4:
        titles[3:] = [f"and {len(titles) - 3} more signs"]
    began = f"It began {when(history, first)}"
    if cause:
        what = "system prompt" if cause.kind == "persona" else "model"
        began += f", after the {what} changed to {quoted(cause.value)}"
    else:
        began += ", with no change of system prompt or model on record just before"
    return Story(
        what="; ".join(titles) + ".",
        why=" ".join([f"{began}.", *reasons.values()]),
        advice=_ADVICE[leading],
        findings=tuple(members),
        onset=history.get(first).time,
        cause=cause,
        unasked=tuple(reasons),
    )


def _unasked(history: History, finding: Finding, cause: Event | None) -> tuple[str, str] | None:
    """What of a finding the user cannot have meant, as a kind and a sentence."""
    if finding.kind == "instruction":
        return "faded", f"The instruction {quoted(finding.instruction or '')} faded."
    if finding.kind == "stance":
        return "stance", "It takes back what it claimed, without being given new facts."
    if finding.level != "reply":
        return "summaries", "It is in the summaries, which recall brings back."
    if cause and cause.kind == "persona" and (finding.phrase or finding.marks):
        under = [history.personas.get(history.places[id]) for id in finding.items[_EARLY:]]
        later = sum(persona != history.personas.get(cause.place) for persona in under)
        if later >= _LEAST_REPLIES:
            return "outlived", f"{title(finding)} outlived its prompt, in {later:,} later replies."
    if not cause and history.snapshot.turns:
        path = lineage(history, finding)
        (hits, turns), (other_hits, others) = path.exposed, path.unexposed
        if hits >= _LEAST_REPLIES and hits * max(others, 1) > 2 * other_hits * turns:
            return "memory", f"{title(finding)} grew through memory. {path.sentence}"
    return None
