"""Which entries of the profile are relevant to a request.

A cross-encoder finds an entry that answers a question. It does not see that a taste or an allergy
matters to a request for advice, so those are found by subject.
"""

import re
from collections.abc import Sequence

import numpy as np

from recallscope.profile.entries import profile_of
from recallscope.reading.classifier import examples
from recallscope.recall.closeness import closeness
from recallscope.recall.keywords import Keywords
from recallscope.recall.rater import UNRELATED, Rater
from recallscope.records.profile import Statement
from recallscope.records.recall import EntryRating
from recallscope.settings import Settings
from recallscope.text.words import query_words

_LISTED = 60  # irrelevant entries that the trace lists
_RATED = 6  # how many of the closest entries the cross-encoder rates
_ANSWERS, _ANSWERS_A_TASK = -4.5, -2.0  # the least relevance, by whether the past is asked about
_TASTE, _TASTE_WINDOW, _MOST_TASTES = 0.05, 0.22, 18  # closeness, for a request for advice
_FACT, _MOST_FACTS = 0.17, 3  # a fact among those tastes must be closer
_CLOSE = 0.27  # for any other request
_CONDITION_HOLDS, _CONDITION_WINDOW, _MOST_RULES = 0.21, 0.14, 3
# The baseline for a rule's condition. A bare subject is not embedded like a sentence.
_OTHER_SUBJECTS = (
    *("invoices or tax forms", "the weather in the mountains", "football results", "sea birds"),
    *("bicycle repairs", "medieval history", "houseplant care", "train fares", "knitting patterns"),
)
_WORDS = 0.1  # the weight of the share of the request's words that an entry has
_EMBEDDED_AT_ONCE = 64
_CONDITION = re.compile(
    r"(?i)\b(?:when(?:ever)?|if|wenn|falls|cuando|quand|lorsque|quando|когда|если)\b|如果|的时候|每当"
)
_PLANS, _NONE = frozenset(("plans",)), frozenset[str]()
_PRIVATE = frozenset(("health", "money"))


def rate_entries(rater: Rater, settings: Settings) -> tuple[EntryRating, ...]:
    """The standing entries, the most relevant first. Those with a `ground` are to be sent."""
    snapshot = rater.scored.snapshot
    if not settings.profile or not profile_of(snapshot).standing:
        return ()
    key = ("entries", rater.name)
    return rater.scored.searching.once(key, lambda: _rate(rater))


def _rate(rater: Rater) -> tuple[EntryRating, ...]:
    profile, reading = profile_of(rater.scored.snapshot), rater.reading
    near, inherited = _closeness(rater)
    abandoned = rater.scored.searching.abandoned
    entries = [
        one for one in profile.holding(rater.scored.searching.now) if one.source not in abandoned
    ]
    entries.sort(key=lambda one: -near[one.id])
    grounds = _rule_grounds(rater, [one for one in entries if one.kind == "rule"])
    told = [one for one in entries if one.kind != "rule"]
    if reading.kind == "profile":
        always = {id: ground for id, ground in grounds.items() if ground == "rule"}
        grounds = {one.id: "asked_for" for one in entries} | always
    elif reading.kind not in ("small_talk", "forget"):
        grounds |= _statement_grounds(rater, told, near)
    is_asked = reading.kind in ("fact", "list")
    boosts = {id: 1 for id, ground in grounds.items() if ground in ("needed", "answers", "rule")}
    rated = [
        EntryRating(
            id=one.id,
            score=round(near[one.id] + boosts.get(one.id, 0), 4),
            ground=grounds.get(one.id, ""),
            answers=reading.kind == "profile"
            or (is_asked and grounds.get(one.id) in ("needed", "answers")),
            inherited=inherited.get(one.id, ""),
        )
        for one in entries
    ]
    rated.sort(key=lambda one: (not one.ground, -one.score))
    return tuple(rated[: len(grounds) + _LISTED])


def _statement_grounds(
    rater: Rater, entries: list[Statement], near: dict[str, float]
) -> dict[str, str]:
    reading, limits = rater.reading, _constraints(rater, entries)
    shared = [e for e in entries if e.kind != "plan" and limits[e.id].isdisjoint(_PRIVATE)]
    grounds = {}
    if reading.kind == "advice" and shared:
        least = max(_TASTE, near[shared[0].id] - _TASTE_WINDOW)
        facts = [e for e in shared if e.kind == "fact" and near[e.id] >= _FACT][:_MOST_FACTS]
        tastes = [e for e in shared if e.kind == "preference" or e in facts][:_MOST_TASTES]
        grounds = {one.id: "taste" for one in tastes if near[one.id] >= least}
    elif reading.kind in ("task", "personal"):
        tastes = [one for one in shared if one.kind == "preference"][:_MOST_RULES]
        grounds = {one.id: "taste" for one in tastes if near[one.id] >= _CLOSE}
    least = _ANSWERS if reading.kind in ("fact", "list", "advice") else _ANSWERS_A_TASK
    for one in entries[:_RATED]:
        if rater.of_text(one.text, UNRELATED + 20 * near[one.id]) >= least:
            grounds[one.id] = "answers"
    needed = (one for one in entries if limits[one.id] & {*reading.needs})
    return grounds | {one.id: "needed" for one in needed if not _is_settled(rater, one)}


def _is_settled(rater: Rater, entry: Statement) -> bool:
    """Whether it is a plan that was since done or moved, or a report of that with no new date."""
    if entry.kind != "plan":
        return False
    is_ahead = entry.until and entry.time and entry.until > entry.time.date()
    is_updated = entry.id in profile_of(rater.scored.snapshot).changes.updates
    return is_updated or (entry.changes and not is_ahead)


def _rule_grounds(rater: Rater, rules: list[Statement]) -> dict[str, str]:
    """A rule with no condition always applies, and any other when the request meets it."""
    conditions = {one.id: _condition(one.text) for one in rules}
    grounds = {id: "rule" for id, condition in conditions.items() if not condition}
    if rater.reading.kind in ("small_talk", "forget"):
        return grounds
    met = {
        id: float(_near(rater, rater.reader.vector(text), _OTHER_SUBJECTS)[0])
        for id, text in conditions.items()
        if text
    }
    least = max(_CONDITION_HOLDS, max(met.values(), default=0) - _CONDITION_WINDOW)
    best = sorted(met, key=lambda id: -met[id])[:_MOST_RULES]
    return grounds | {id: "condition" for id in best if met[id] >= least}


def _condition(rule: str) -> str:
    """The subject of a rule's condition: `audiobooks`, in "… when I ask about audiobooks"."""
    clause = next((part for part in re.split(r"[,，]", rule) if _CONDITION.search(part)), "")
    before, *rest = _CONDITION.split(clause)
    pieces = (" ".join(rest).strip(" .。") or before).split()
    start = next((at for at, piece in enumerate(pieces) if query_words(piece)), 0)
    return " ".join(pieces[start:])


def _closeness(rater: Rater) -> tuple[dict[str, float], dict[str, str]]:
    """Each entry's closeness to the input, and which inherit it from an entry they replaced."""
    snapshot = rater.scored.snapshot
    level, profile = snapshot.profile, profile_of(snapshot)
    vectors = _vectors(rater)
    near = _near(rater, vectors, examples("statements")["preference"][:170:12])
    held = Keywords(level, rater.match.subject).coverage
    near = np.where(vectors.any(axis=1), near + _WORDS * held, held)
    scores = {one.id: float(near[level.row(one.id)]) for one in profile.statements}
    # A change is often told in other words than the question, which matches what it replaced.
    inherited: dict[str, str] = {}
    for old, new in profile.changes.superseded_by.items():
        if scores[old] > scores[new]:
            scores[new], inherited[new] = scores[old], inherited.get(old, old)
    return scores, inherited


def _vectors(rater: Rater) -> np.ndarray:
    """By row. The newest entries may not have theirs yet, and a draft stores nothing."""
    level = rater.scored.snapshot.profile
    vectors = level.vectors_of(np.arange(level.size))
    for row in np.flatnonzero(level.live & ~level.embedded)[-_EMBEDDED_AT_ONCE:]:
        vectors[row] = rater.reader.vector(level[row].text)[0]
    return vectors


def _near(rater: Rater, vectors: np.ndarray, unrelated: Sequence[str]) -> np.ndarray:
    """Closeness to the input, on a scale whose zero is that of `unrelated` texts of their kind."""
    others = rater.reader.vectors(unrelated)
    asked = (np.array(query.vector, np.float32) for query in rater.queries)
    near = [closeness(vectors @ one, min(float(np.median(others @ one)), 0.99)) for one in asked]
    return np.asarray(np.max(near, axis=0))


def _constraints(rater: Rater, entries: list[Statement]) -> dict[str, frozenset[str]]:
    level = rater.scored.snapshot.profile
    known: dict[str, frozenset[str]] = level.index("constraints", dict)
    found: dict[str, frozenset[str]] = {}
    if new := [one for one in entries if one.text not in known]:
        rows = np.array([level.row(one.id) for one in new], np.intp)
        vectors, texts = _vectors(rater)[rows], [one.text for one in new]
        found = dict(zip(texts, rater.reader.constraints(texts, vectors), strict=True))
        known.update({text: found[text] for text, v in zip(texts, vectors, strict=True) if v.any()})
    return {
        one.id: _PLANS if one.kind == "plan" else known.get(one.text, found.get(one.text, _NONE))
        for one in entries
    }
