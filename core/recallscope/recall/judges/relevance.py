"""The default judge: send what is relevant, and stop.

Scores are relative, so some pair leads even for `hi`. Relevance is on one scale for every input,
so it can say that nothing fits. How much is enough depends on what the input wants.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from math import inf

import numpy as np

from recallscope.profile.entries import profile_of
from recallscope.recall.arrays import best_rows
from recallscope.recall.associations import associations
from recallscope.recall.draw import mentions_follow
from recallscope.recall.entries import rate_entries
from recallscope.recall.judge import Judged
from recallscope.recall.overview import overview, period_of
from recallscope.recall.rater import UNRELATED, Rater
from recallscope.recall.related import later_versions, same_sort
from recallscope.recall.score import Scored, with_part
from recallscope.recall.timeline import timeline
from recallscope.records.memory import Pair, State
from recallscope.records.readings import PairReading
from recallscope.records.recall import ABOUT_THE_PAST, LEADING, Declined, EntryRating, Rating
from recallscope.settings import Settings
from recallscope.text.words import words


@dataclass(frozen=True)
class _Policy:
    floor: float  # the least relevance that is sent
    window: float  # and how far below the best
    depth: int  # pairs that are rated
    share: float  # of recall's budget


_POLICIES = {
    "small_talk": _Policy(floor=-3, window=4, depth=4, share=0.1),
    "task": _Policy(floor=-2, window=7, depth=10, share=0.25),
    "personal": _Policy(floor=-5, window=5, depth=10, share=0.2),
    "advice": _Policy(floor=-8.5, window=8, depth=30, share=0.3),
    "fact": _Policy(floor=-7, window=8, depth=20, share=0.3),
    "list": _Policy(floor=-8, window=8, depth=30, share=0.33),
    "overview": _Policy(floor=-11, window=inf, depth=12, share=1),
    "resume": _Policy(floor=0, window=4, depth=4, share=0.4),
    "profile": _Policy(floor=0, window=4, depth=4, share=1),
}
_GET_ASSOCIATIONS = ("task", "personal", "advice", "fact", "list")  # these get loose associations
_CLEAR = 0.0  # no associations are added to a question whose answer rates this well
_UNREACHABLE = 100.0  # a bar that no pair clears
_GOOD = -3.0  # a leading pair that rates this well is sent, however far below the best
_FULL_DEPTH = 20  # pairs rated when `skip_unneeded` is off, and relevance only ranks them
_LOOSE, _LOOSE_PAIRS = -10.0, 3  # the floor and the count when nothing clearly answers
_WITH_REPLIES = 6  # the best pairs, whose long replies are rated too
_REPLY_LEAD = 1.0  # replies restate inputs, so one must beat the best input by this much
_TASTES, _TASTE_WEIGHT = 5, 4.0  # the pairs behind the closest entries get this bonus
_CHECKED = 8  # the best pairs, in which an answer is looked for
_FOLLOWED_UP = 3  # the best pairs, whose later versions are looked for
_OTHER_SORT_WINDOW = 3.0  # in a list, a pair of another sort must rate within this of the best
_LIST_SHARE = 0.6  # of the budget, since a total is wrong unless every item is there
_SURE = 0.35  # the reading's least confidence for telling the model that nothing was found
_IN_PERIOD = 0.74  # the least date score of a pair inside the period; later days score less
_LONGEST_SMALL_TALK = 160  # characters


def judge(judged: Judged, settings: Settings) -> Judged:
    """Rate the pool, set the bar, and add what belongs with the pairs that clear it."""
    scored = judged.scored
    kind, rater = scored.reading.kind, Rater(scored, settings)
    if kind == "forget":
        why = Declined("withheld", "The input asks memory to forget something.")
        entries = rate_entries(rater, settings)
        return replace(judged, bar=_UNREACHABLE, summary=None, entries=entries, declined=why)
    policy = _POLICIES[kind]
    depth = max(policy.depth, settings.n, 0 if settings.skip_unneeded else _FULL_DEPTH)
    entries = rate_entries(rater, settings)
    tastes = _taste_sources(scored, entries)
    rows = list(islice((row for row in judged.pooled if _says_something(rater, row)), depth))
    least = min(policy.floor - settings.leniency, _LOOSE)
    ratings = _rate(rater, list(dict.fromkeys([*rows, *tastes])), least)
    bar = _bar(policy, [one.relevance for one in ratings.values()]) - settings.leniency
    relevant = {row: "judged" for row, one in ratings.items() if one.relevance >= bar}
    relevant = _with_others(rater, ratings, relevant, settings)
    is_loose = not relevant and kind in ("fact", "list")
    if is_loose:
        loose = [row for row, one in ratings.items() if one.relevance >= _LOOSE]
        loose = [*filter(partial(_says_something, rater), rater.closest_in_meaning()), *loose]
        relevant = dict.fromkeys(loose[:_LOOSE_PAIRS], "loose")
    ratings |= {row: Rating(relevance=rater.of_pair(row)) for row in relevant.keys() - ratings}
    ratings |= {row: replace(ratings[row], ground=ground) for row, ground in relevant.items()}
    path: tuple[str, ...] = ()
    if kind == "overview" and (relevant or not rater.match.subject) and mentions_follow(settings):
        line = timeline(rater, period_of(rater), settings.recall_tokens)
        path = line.path
        if line.rows:
            ratings = _on_a_timeline(rater, ratings, line.rows)
        relevant = {row: one.ground for row, one in ratings.items() if one.ground}
    ratings = _with_updates(rater, ratings, bar)

    if rater.uses_model:
        lift = {row: max(one.relevance - UNRELATED, 0) for row, one in ratings.items()}
        scored = with_part(scored, "rerank", lift, settings.rerank_weight)
    if stated := dict.fromkeys(relevant.keys() & tastes, 1.0):
        scored = with_part(scored, "taste", stated, _TASTE_WEIGHT)
    summaries = overview(rater, settings, has_timeline="timeline" in relevant.values())
    summary = _summary(rater, bar, has_pairs=bool(relevant)) if settings.skip_unneeded else None
    is_found = bool(relevant or summaries or summary)
    may_say_not_found = (
        kind in ABOUT_THE_PAST
        and scored.reading.confidence >= _SURE
        and not any(one.answers for one in entries)
        and not ((is_loose or not is_found) and _is_in_the_history(rater, policy.floor))
    )
    is_answered = kind in ABOUT_THE_PAST and any(r.relevance >= _CLEAR for r in ratings.values())
    may_associate = (
        kind in _GET_ASSOCIATIONS and (is_found or not may_say_not_found) and not is_answered
    )
    updates = [scored.snapshot.locate(id)[1] for one in ratings.values() for id in one.updates]
    taken = [*relevant, *updates, *judged.copies]
    associated = associations(scored, taken) if may_associate else []
    pooled = dict.fromkeys([*judged.pooled, *ratings, *associated])
    judged = replace(
        judged,
        scored=scored,
        pooled=sorted(pooled, key=lambda row: -scored.total[row]),
        associations=tuple(associated),
        path=path,
        copies={row: twin for row, twin in judged.copies.items() if row not in ratings},
        ratings=ratings,
        share=_LIST_SHARE if "same_sort" in relevant.values() else policy.share,
        rater=rater.name,
        overview=summaries,
        entries=entries,
        respelt=tuple(rater.match.respelt),
        fallbacks=tuple(rater.fallbacks),
    )
    if not settings.skip_unneeded:
        return judged
    declined = None if is_found else _declined(kind, may_say_not_found)
    doubtful = may_say_not_found and is_loose and is_found
    unanswered = not (doubtful or summary) and _is_unanswered(rater, ratings, entries, policy.floor)
    return replace(
        judged,
        bar=bar,
        summary=summary,
        declined=declined,
        doubtful=doubtful,
        unanswered=unanswered,
        fallbacks=tuple(rater.fallbacks),
    )


def _on_a_timeline(rater: Rater, ratings: dict[int, Rating], rows: list[int]) -> dict[int, Rating]:
    """The timeline takes the place of the relevant pairs. Most of it is rated by overlap alone."""
    overlap = rater.overlap("pair")
    listed = {
        row: ratings.get(row) or Rating(relevance=round(float(overlap[row]), 3)) for row in rows
    }
    passed = {row: replace(one, ground="") for row, one in ratings.items()}
    return passed | {row: replace(one, ground="timeline") for row, one in listed.items()}


def _is_unanswered(
    rater: Rater, ratings: dict[int, Rating], entries: Sequence[EntryRating], floor: float
) -> bool:
    """Whether a question asks for a detail that the notes on its subject do not give."""
    rows = sorted((r for r in ratings if ratings[r].ground), key=lambda r: -ratings[r].relevance)
    if rater.reading.kind != "fact" or any(ratings[row].ground == "date" for row in rows):
        return False
    if "between" in rater.match.asked.lower():
        return False  # the time between two dates is in no one note
    stated = profile_of(rater.scored.snapshot).by_id
    notes = (rater.excerpts.note(r, with_reply=ratings[r].with_reply).text for r in rows[:_CHECKED])
    texts = [*notes, *(stated[one.id].text for one in entries if one.answers)]
    return rater.lacks_the_answer(texts) and not _is_in_the_history(rater, floor)


def _bar(policy: _Policy, ratings: list[float]) -> float:
    """A window below the best rating. One pasted log can rate very high, so a few others get in."""
    leading = sorted(ratings, reverse=True)[:LEADING]
    good = [rating for rating in leading if rating >= _GOOD]
    return round(
        max(policy.floor, min([max(leading, default=UNRELATED) - policy.window, *good])), 3
    )


def _taste_sources(scored: Scored, entries: Sequence[EntryRating]) -> list[int]:
    """The pairs behind the most relevant tastes. A quoted clause may say only `her films`."""
    snapshot = scored.snapshot
    if scored.reading.kind in ABOUT_THE_PAST:
        return []
    ids = [one.id for one in entries if one.ground in ("taste", "answers")][:_TASTES]
    rows = (snapshot.locate(snapshot.source_of(id))[1] for id in ids)
    return [row for row in rows if scored.allowed[row]]


def _says_something(rater: Rater, row: int) -> bool:
    """A greeting, or a question that met a denial, is no memory however well it matches."""
    pair = rater.pair(row)
    if not pair.text or rater.is_denied(row):
        return False
    if rater.reading.kind not in ABOUT_THE_PAST and _is_only_a_rule(rater, pair):
        return False
    only_asks = rater.scored.snapshot.pairs.asking[row]
    return not (rater.reading.kind in ("advice", "list") and only_asks) or (
        rater.match.said_keywords.coverage[row] > 0.99 and len(rater.match.subject) > 1
    )


def _is_only_a_rule(rater: Rater, pair: Pair) -> bool:
    """Whether the input is just a standing rule, which the profile sends when it applies."""
    snapshot = rater.scored.snapshot
    statements = profile_of(snapshot).statements
    rules = snapshot.cached("rules", lambda: {s.quote for s in statements if s.kind == "rule"})
    return rater.has_profile and pair.input.strip() in rules


def _is_a_request(rater: Rater, row: int) -> bool:
    """Whether the input is a short request, so that the information is in the reply."""
    if len(said := rater.note(row).said) > _LONGEST_SMALL_TALK:
        return False
    kind, (parts,) = rater.reader.read(said).kind, rater.reader.sentences([said])
    return kind == "task" or (kind == "advice" and all(one.kind == "question" for one in parts))


def _is_a_pleasantry(rater: Rater, row: int) -> bool:
    note = rater.note(row)
    if len(note.said) > _LONGEST_SMALL_TALK or not note.said or any(map(str.isdigit, note.text)):
        return False
    stored = rater.scored.snapshot.note(PairReading, rater.pair(row).id)
    if stored and all(one.kind not in ("chat", "question") for one in stored.sentences):
        return False  # the stored reading rules it out, so skip the classifier
    reading = rater.reader.read(note.said)
    is_idle = reading.kind == "small_talk" and reading.confidence >= 0.5
    return is_idle and not rater.shares_a_rare_word(row)


def _rate(rater: Rater, rows: list[int], least: float) -> dict[int, Rating]:
    """Each pair by the user's words, or with its reply where only that holds the answer.

    A pleasantry is dropped, unless it rates below the `least` that could be sent.
    """
    ratings = {row: Rating(relevance=rater.of_pair(row)) for row in rows}
    to_beat = max((one.relevance for one in ratings.values()), default=0) + _REPLY_LEAD
    if (kind := rater.reading.kind) in ("fact", "list", "task", "personal", "overview"):
        for row in rows[:_WITH_REPLIES]:
            own, relevance = ratings[row].relevance, rater.of_reply(row)
            is_better = relevance >= (own if kind == "overview" else to_beat)
            if relevance <= UNRELATED:
                continue
            if is_better or (row == rows[0] and _is_a_request(rater, row)):
                ratings[row] = Rating(relevance=max(own, relevance), with_reply=True)
    return {
        row: one
        for row, one in ratings.items()
        if one.relevance < least or not _is_a_pleasantry(rater, row)
    }


def _with_others(
    rater: Rater, ratings: dict[int, Rating], relevant: dict[int, str], settings: Settings
) -> dict[int, str]:
    """Add what no rating finds: the pairs of a named day, of a list, or on a bare subject."""
    scored, match, kind = rater.scored, rater.match, rater.reading.kind
    timely = _in_named_period(scored, settings)
    is_about_time = match.is_only_about_time or (kind == "overview" and bool(match.spans))
    if timely and (
        is_about_time or (not relevant and (kind in ABOUT_THE_PAST or rater.reading.asks))
    ):
        dated = [row for row in timely if _says_something(rater, row)]
        return {row: "date" for row in dated if not _is_a_pleasantry(rater, row)}
    leading = sorted(ratings, key=lambda row: -ratings[row].relevance)
    if kind == "list" and relevant:
        examples = [row for row in leading if ratings[row].relevance >= _LOOSE]
        if others := [row for row in same_sort(rater, examples) if _says_something(rater, row)]:
            least = ratings[leading[0]].relevance - _OTHER_SORT_WINDOW
            kept = {r: "judged" for r in relevant if r in others or ratings[r].relevance >= least}
            return dict.fromkeys(others, "same_sort") | kept
    if kind == "advice" and 0 < len(subject := set(match.subject)) <= 2:
        naming = [row for row in leading if subject <= set(words(rater.note(row).said))]
        return dict.fromkeys(naming, "subject") | relevant
    return relevant


def _in_named_period(scored: Scored, settings: Settings) -> list[int]:
    """The best pairs that are from, or speak of, the time that the input names."""
    share, timely = scored.queries[0].weight, np.zeros_like(scored.allowed)
    for name in scored.parts.keys() & {"date", "event"}:
        if weight := getattr(settings, f"{name}_weight"):
            timely |= scored.parts[name] >= _IN_PERIOD * weight * share
    rows = best_rows(scored.total, timely & scored.allowed, settings.pool_size)
    return [int(row) for row in rows]


def _with_updates(rater: Rater, ratings: dict[int, Rating], bar: float) -> dict[int, Rating]:
    """Tie each of the best pairs to its later versions, and note where a reply corrected it."""
    ratings, pairs = dict(ratings), rater.scored.snapshot.pairs
    sent = sorted((r for r in ratings if ratings[r].ground), key=lambda r: -ratings[r].relevance)
    is_brief = {row: ratings[row].with_reply or ratings[row].ground == "timeline" for row in sent}
    corrected = rater.corrected([row for row in sent if not is_brief[row]])
    for place, row in enumerate(sent):
        is_followed = place < _FOLLOWED_UP and ratings[row].ground in ("judged", "loose")
        later = later_versions(rater, row, bar, by_likeness=is_followed)
        ratings |= {r: Rating(relevance=rater.of_pair(r)) for r in later if r not in ratings}
        updates = tuple(pair.id for pair in pairs.take(later))
        ratings[row] = replace(ratings[row], updates=updates, corrected=row in corrected)
    return ratings


def _summary(rater: Rater, bar: float, *, has_pairs: bool) -> str | None:
    """The best summary, if it is relevant and adds something to its pairs.

    An extract only repeats them, and a question of fact is answered best by the user's own words.
    """
    snapshot, summary_id = rater.scored.snapshot, rater.scored.summary
    if summary_id is None or isinstance(summary := snapshot.get(summary_id), Pair):
        return None
    is_whole = all(id in snapshot and snapshot.state(id) == State.LIVE for id in summary.sources)
    is_answered = (
        has_pairs and rater.reading.kind in ("fact", "list") and summary.method != "manual"
    )
    if is_whole and (summary.method == "extractive" or is_answered):
        return None
    return summary_id if rater.of_summary(summary) >= bar else None


def _is_in_the_history(rater: Rater, floor: float) -> bool:
    """The model must not be told that nothing is known, when its history may hold the answer."""
    scored = rater.scored
    rows = np.flatnonzero(scored.on_route & ~scored.allowed)[-_FULL_DEPTH:].tolist()
    rows = [row for row in rows if rater.pair(row).id not in scored.searching.abandoned]
    rows = [row for row in rows if rater.pair(row).text and not rater.is_denied(row)]
    if rater.reading.kind in ("overview", "resume") or rater.reading.follows:
        return bool(rows)
    return any(max(rater.of_pair(row), rater.of_reply(row)) >= floor for row in rows)


def _declined(kind: str, may_say_not_found: bool) -> Declined:
    if kind == "small_talk":
        return Declined("small_talk", "The input is small talk, which needs no memory.")
    if may_say_not_found:
        reason = "The input asks about the past, and no memory is relevant; the model was told so."
        return Declined("nothing_found", reason)
    return Declined("unrelated", "No memory outside the prompt is relevant to the input.")
