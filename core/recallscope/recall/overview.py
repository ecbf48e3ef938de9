"""The summaries that answer a question about a period, a whole project or the last conversation."""

import numpy as np

from recallscope.recall.match import Match
from recallscope.recall.period import in_period, means_last_time
from recallscope.recall.rater import UNRELATED, Rater
from recallscope.recall.score import Scored, total_of
from recallscope.records.memory import Summary
from recallscope.settings import Settings
from recallscope.store.level import Level
from recallscope.text.tokens import likely_tokens

# Shares of recall's budget. For a single subject the pairs say more, so summaries get less.
_PERIOD_SHARE, _SUBJECT_SHARE = 0.6, 0.2
_HEADING_TOKENS = 20
_SHARE_OF_BEST = 0.5  # of the best summary's relevance, for a summary to be on the subject
_SIZE_SAMPLE = 20


def overview(rater: Rater, settings: Settings, *, has_timeline: bool) -> tuple[str, ...]:
    """Ids in time order: all that fit, or else the best of each stretch of time.

    Beside a timeline, an extract is sent only for the sake of pairs that were pruned.
    """
    scored, match = rater.scored, rater.match
    snapshot, pairs = scored.snapshot, scored.snapshot.pairs
    by_time = bool(match.spans) or means_last_time(match)
    if not (
        match.kind in ("overview", "resume")
        or (by_time and match.kind == "fact" and not _has_subject(match))
    ):
        return ()
    level = snapshot.summaries
    rows = level.rows()
    if has_timeline:
        lost = _above(level, pairs.first[~pairs.live[pairs.current[pairs.first]]])
        rows = rows[np.array([lost[r] or level[r].method != "extractive" for r in rows], np.bool_)]
    if by_time:
        rows = rows[_above(level, pairs.first[_period(match, scored)])[rows]]
    elif match.subject and len(rows):
        overlap = rater.overlap("summary")[rows] - UNRELATED
        best = (rater.overlap("summary")[level.rows()] - UNRELATED).max()
        rows = rows[overlap >= _SHARE_OF_BEST * best]
    excluded = set(scored.excluded)
    totals = total_of(scored.parts_above(level))
    found = {level[row]: float(totals[row]) for row in rows if level[row].id not in excluded}
    if not found:
        return ()
    share = _SUBJECT_SHARE if match.subject and not by_time else _PERIOD_SHARE
    size = np.mean([likely_tokens(one.text) for one in list(found)[-_SIZE_SAMPLE:]])
    count = max(int(share * settings.recall_tokens // (size + _HEADING_TOKENS)), 1)
    if len(found) > 2 * count:
        found = _with_megasummaries(found, snapshot.megasummaries, excluded, count)
    in_order = sorted(found, key=lambda one: snapshot.time_key(one.id))
    stretches = np.array_split(np.arange(len(in_order)), min(count, len(in_order)))
    return tuple(max((in_order[at] for at in ats), key=found.__getitem__).id for ats in stretches)


def period_of(rater: Rater) -> np.ndarray:
    """A mask of the pairs from the time that the input names; of all, if it names none."""
    match = rater.match
    is_timed = match.spans or means_last_time(match)
    return _period(match, rater.scored) if is_timed else rater.scored.allowed


def _has_subject(match: Match) -> bool:
    """Whether one pair has most of the query's terms. Words for dates rarely match any."""
    return bool(match.subject) and float(match.said_keywords.coverage.max(initial=0)) > 0.5


def _period(match: Match, scored: Scored) -> np.ndarray:
    if means_last_time(match):
        return in_period(match, scored.allowed) > 0
    days, inside = match.level.day, np.zeros(match.level.size, np.bool_)
    # "In July" is the latest July that has pairs, and pruned pairs live on in their summaries.
    for weight in sorted({span.weight for span in match.spans}, reverse=True):
        for span in (span for span in match.spans if span.weight == weight):
            inside |= (days >= span.first.toordinal()) & (days <= span.last.toordinal())
        if inside.any():
            break
    return inside


def _above(level: Level[Summary], firsts: np.ndarray) -> np.ndarray:
    mask = np.zeros(level.size, np.bool_)
    mask[level.link_rows[np.isin(level.link_sources, firsts)]] = True
    return mask


def _with_megasummaries(
    found: dict[Summary, float], above: Level[Summary], excluded: set[str], count: int
) -> dict[Summary, float]:
    """Megasummaries in place of the summaries under them, as long as there are too many."""
    scores = {summary.id: score for summary, score in found.items()}
    found = dict(found)
    by_id = {summary.id: summary for summary in found}
    for mega in above.items():
        under = [source for source in mega.sources if source in scores]
        if mega.id in excluded or 2 * len(under) <= len(mega.sources):
            continue
        if len(found) - len(under) + 1 < count:
            break
        for source in under:
            found.pop(by_id[source], None)
        found[mega] = max(scores[source] for source in under)
    return found
