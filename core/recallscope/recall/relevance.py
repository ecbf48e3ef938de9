"""Whether memory has anything on an input, and where the relevant pairs end.

Scores cannot say that: they are relative, so something always leads, even for `hi`. This looks at
absolute closeness in meaning, and at how much of the input's wording a memory holds.
"""

import re
from dataclasses import dataclass, replace
from math import log, sqrt
from typing import Literal

import numpy as np

from recallscope.recall.arrays import Mask, Scores
from recallscope.recall.closeness import closeness
from recallscope.recall.intent import is_follow_up
from recallscope.recall.keywords import share_holding
from recallscope.recall.match import Match
from recallscope.recall.score import Scored
from recallscope.recall.scoring import weak_rows
from recallscope.recall.weakness import DENIAL
from recallscope.records.recall import Declined
from recallscope.settings import Settings
from recallscope.text.folding import fold
from recallscope.text.words import words

# A memory's bearing is its closeness in meaning, plus this times the share of the words it holds.
_WORDS = 0.5
_MENTION = 0.25  # the least bearing of a brief mention
_SHARE_OF_BEST = 0.4
# For anything to be recalled, some memory must be this close in meaning, or have this bearing.
_CLOSE = 0.42
_ABOUT_THE_USER, _ABOUT_THE_PAST, _IMPERSONAL = 0.4, 0.5, 0.65
# A false "nothing found" costs more than a few needless pairs, so less will do for a doubtful try.
_NEARLY_CLOSE, _IN_A_SMALL_STORE, _SMALL_STORE = 0.36, 0.2, 30
_CHANCE = 0.92  # times √(2 ln n) is about how far the best of n unrelated pairs stands out
_DOUBTFUL_MENTION = 2.0  # standard deviations in meaning
_DEFINITE = re.compile(r"\b(?:the|that) (\w+)\b(?! (?:\w+ )?(?:of|between|to)\b)")
_MOSTLY = 0.7
_RARE = 0.03
_REPLY_WORDS = 0.7  # a long reply holds many words by chance
_NO_VECTOR = 0.3  # the closeness that is assumed for a matching pair that is not embedded yet
_IN_PERIOD = 0.74  # of the date parts; the days after a period have less


@dataclass(frozen=True)
class Relevance:
    """A mask of the pairs that may be mentioned, and why nothing should be recalled, if so."""

    pairs: Mask
    declined: Declined | None = None
    doubtful: bool = False


@dataclass(frozen=True)
class _Best:
    """The most that any memory has, by each measure."""

    bearing: float
    closeness: float
    lead: float  # standard deviations in meaning, beyond what chance would give

    @classmethod
    def of(cls, match: Match, among: Mask) -> "_Best":
        known = among & match.level.embedded
        near = closeness(np.maximum(*match.cosines)[known], match.query.unrelated)
        ahead = np.maximum(match.meaning, match.said_meaning)[known].max(initial=0)
        by_chance = _CHANCE * sqrt(2 * log(max(match.level.count, _SMALL_STORE // 3)))
        bearing = bearing_of(match)[among].max(initial=0)
        return cls(float(bearing), float(near.max(initial=0)), float(ahead) - by_chance)


def judge(scored: Scored, settings: Settings) -> Relevance:
    """Judge a search by its input; a follow-up also by the last pair."""
    pairs, summaries = scored.snapshot.pairs, scored.snapshot.summaries
    match = scored.matches.of(pairs, scored.queries[0], settings)
    follows = is_follow_up(match.asked) and any(q.kind == "last_pair" for q in scored.queries)
    queries = [q for q in scored.queries if q.weight and (follows or q.kind != "last_pair")]
    each, weak = [scored.matches.of(pairs, query, settings) for query in queries], weak_rows(match)
    usable = scored.allowed & (weak < DENIAL)
    bearing = np.max([bearing_of(one) for one in each], axis=0) * usable * (weak == 0)
    relevant = bearing >= max(_MENTION, _SHARE_OF_BEST * float(bearing.max(initial=0)))
    timely = _timely(scored, settings) & scored.allowed
    if timely.any() and (match.intent.broad or match.is_only_about_time):
        relevant = np.zeros_like(relevant)  # a period was asked for, and not what resembles it

    above = _Best.of(scored.matches.of(summaries, scored.queries[0], settings), summaries.live)
    best = [replace(above, lead=-1), *(_Best.of(one, usable) for one in each)]
    verdict = _verdict(match, best, follows=follows, is_timely=bool(timely.any()))
    if verdict == "doubtful":
        relevant &= (match.own_words > 0) | (match.said_meaning >= _DOUBTFUL_MENTION)
    told = settings.skip_unneeded and match.intent.of_past and not _is_in_the_prompt(scored, match)
    declined = _declined(match, told) if settings.skip_unneeded and verdict == "nothing" else None
    return Relevance(relevant | timely, declined, doubtful=told and verdict == "doubtful")


def bearing_of(match: Match) -> Scores:
    """How much each row has to do with the query, whatever else the store holds."""
    if "bearing" not in match.kept:
        level = match.level
        held = np.maximum(match.said_keywords.coverage(), _REPLY_WORDS * match.keywords.coverage())
        near = closeness(np.maximum(*match.cosines), match.query.unrelated)
        near = np.where(level.embedded, near, _NO_VECTOR * (held > 0))
        match.kept["bearing"] = (near + _WORDS * held).astype(np.float32)
    values: Scores = match.kept["bearing"]
    return values


def _timely(scored: Scored, settings: Settings) -> Mask:
    """The pairs that are from, or speak of, the time that the input names."""
    share, weights = scored.queries[0].weight, dict(settings)
    timely = np.zeros(scored.snapshot.pairs.size, np.bool_)
    for name in ("date", "event"):
        if weight := weights[f"{name}_weight"]:
            timely |= scored.parts[name] >= _IN_PERIOD * weight * share
    return timely


def _verdict(
    match: Match, best: list[_Best], *, follows: bool, is_timely: bool
) -> Literal["found", "doubtful", "nothing"]:
    intent = match.intent
    if intent.small_talk or intent.arithmetic:
        return "nothing"
    if is_timely and (intent.asks or intent.broad):
        return "found"
    if intent.broad and not (match.subject or match.spans or intent.last_time):
        return "found" if match.level.count else "nothing"  # it asks about everything
    is_personal = intent.personal or follows
    least = _ABOUT_THE_USER if is_personal else _IMPERSONAL
    least = _ABOUT_THE_PAST if intent.of_past and not intent.broad else least
    if any(one.closeness >= _CLOSE or one.bearing >= least for one in best):
        return "found"
    if not is_personal:
        stands_out = any(one.lead >= 1 and one.bearing >= _ABOUT_THE_USER for one in best)
        # A few pairs say nothing about which words are rare, and cost little to send.
        shares = match.level.count < _SMALL_STORE and bool(match.own_words.any())
        return "found" if stands_out or shares or _names_something_known(match) else "nothing"
    # A broad question is put in general words, which no single pair is close to.
    if intent.broad and match.said_keywords.coverage().max(initial=0) > 0:
        return "found" if match.keywords.known_share() >= _MOSTLY else "doubtful"
    near = _IN_A_SMALL_STORE if match.level.count < _SMALL_STORE else _NEARLY_CLOSE
    is_near = any(one.lead >= 0 or one.closeness >= near for one in best)
    return "doubtful" if is_near else "nothing"


def _names_something_known(match: Match) -> bool:
    """To ask about `the valve` takes one for granted; if few pairs have one, theirs is meant."""
    named = words(" ".join(_DEFINITE.findall(fold(match.asked))))
    return any(0 < share_holding(match.level, term) <= _RARE for term in named)


def _declined(match: Match, told: bool) -> Declined:
    intent = match.intent
    if intent.small_talk:
        return Declined("small_talk", "The input is small talk, which needs no memory.")
    if intent.arithmetic:
        return Declined("unrelated", "The input is a sum, which needs no memory.")
    if told:
        reason = "The input asks about the past, and no memory bears on it; the model was told so."
        return Declined("nothing_found", reason)
    if intent.personal:
        return Declined("unrelated", "No memory outside the prompt bears on the input.")
    reason = "The input does not speak of the user or the past, and no memory is close to it."
    return Declined("unrelated", reason)


def _is_in_the_prompt(scored: Scored, match: Match) -> bool:
    """The model must not be told that nothing is known, when its history may hold the answer."""
    shown = match.level.live & scored.on_route & ~scored.allowed & (weak_rows(match) < DENIAL)
    vague = match.intent.broad or is_follow_up(match.asked)
    return bool(shown.any() if vague else (bearing_of(match)[shown] >= _ABOUT_THE_USER).any())
