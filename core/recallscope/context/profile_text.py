"""The profile as the model reads it: a steady part, then the entries that bear on the request."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from recallscope.models.tokens import count_tokens
from recallscope.profile.bearing import asks_for_the_profile, bearings, depends_on_taste
from recallscope.profile.entries import profile_of
from recallscope.recall.intent import is_small_talk
from recallscope.records.messages import LeftOut
from recallscope.records.profile import SentEntry, Statement
from recallscope.records.recall import Query
from recallscope.settings import Settings
from recallscope.store.snapshot import Snapshot
from recallscope.text.secrets import mask_secrets
from recallscope.text.size import likely_tokens

INSTRUCTIONS = "The user's standing instructions, which you follow:"
PINNED = "Always bear in mind what the user has told you:"
SAID = "The user has said of themselves (heed what bears on the request):"
ASKED = "The user once asked the following, which may no longer apply:"
HEADINGS = (INSTRUCTIONS, PINNED, SAID, ASKED)
_SMALL_SHARE = 0.25  # of the budget, where taste has no part in the answer
_LISTED_UNSENT = 40
_DATE_TOKENS = 6


@dataclass(frozen=True)
class ProfileText:
    """Both parts, and what went into them."""

    steady: str = ""
    varying: str = ""
    sent: tuple[SentEntry, ...] = ()
    unsent: dict[str, float] = field(default_factory=dict)  # the best of the rest, with scores
    left_out: tuple[LeftOut, ...] = ()
    tokens: int = 0  # likely ones
    cautious_tokens: int = 0
    whole: frozenset[str] = frozenset()  # ids of the pairs whose whole input it quotes


def profile_text(
    snapshot: Snapshot,
    settings: Settings,
    queries: Sequence[Query],
    room: int,
    *,
    blank: str | None = None,
    scores: Mapping[str, float] | None = None,
) -> ProfileText:
    """Within `room`, by the cautious count. `scores` stand in for those that would be worked out."""
    if not settings.profile or not (standing := profile_of(snapshot).standing):
        return ProfileText()
    states, chosen, lost = profile_of(snapshot).states, {}, []
    room -= sum(count_tokens(heading) + 2 for heading in HEADINGS)
    others = []
    for one in reversed(standing):
        is_order = one.kind == "rule" and states[one.id] != "found"
        if not (is_order or states[one.id] == "pinned"):
            others.append(one)
        elif (size := count_tokens(one.text) + 2 * _DATE_TOKENS) <= room:
            room -= size
            chosen[one.id] = SentEntry(
                id=one.id, source=one.source, role="instruction" if is_order else "pinned"
            )
        else:
            lost.append(
                LeftOut(
                    section="profile",
                    tokens=size,
                    reason="There was no room for a pinned entry.",
                    id=one.id,
                )
            )
    unsent: dict[str, float] = {}
    if others and queries:
        text = queries[0].text
        others = [one for one in others if one.kind == "rule" or not is_small_talk(text)]
        scores = _bearings(snapshot, others, queries) if scores is None else scores
        budget = _budget(settings, text)
        conflicts, by_id = profile_of(snapshot).changes.conflicts, {one.id: one for one in others}
        for one in sorted((s for s in others if s.id in scores), key=lambda s: -scores[s.id]):
            # One side of a conflict alone would read as settled.
            sides = [
                by_id[i]
                for i in (one.id, *conflicts.get(one.id, ()))
                if i in by_id and i not in chosen
            ]
            cost = (
                sum(likely_tokens(side.text) + _DATE_TOKENS for side in sides)
                if budget > _DATE_TOKENS
                else budget + 1
            )
            if (
                cost <= budget
                and (size := sum(count_tokens(s.text) + 2 * _DATE_TOKENS for s in sides)) <= room
            ):
                budget, room = budget - cost, room - size
                chosen |= {
                    s.id: SentEntry(
                        id=s.id, source=s.source, role="quotation", score=scores.get(s.id)
                    )
                    for s in sides
                }
            elif sides:
                unsent[one.id] = scores[one.id]
                if len(unsent) == _LISTED_UNSENT:
                    break
    sent = [(one, chosen[one.id]) for one in standing if one.id in chosen]
    whole = _laid_out(snapshot, settings, sent, unsent, tuple(lost))
    if not blank:
        return whole
    # Its room stays taken, so that nothing else comes in its place.
    less = _laid_out(
        snapshot, settings, [one for one in sent if one[0].source != blank], unsent, ()
    )
    return replace(whole, steady=less.steady, varying=less.varying, sent=less.sent)


def _budget(settings: Settings, text: str) -> int:
    if asks_for_the_profile(text):
        return max(settings.profile_tokens, settings.recall_tokens * 3 // 4)
    return int(settings.profile_tokens * (1 if depends_on_taste(text) else _SMALL_SHARE))


def _bearings(
    snapshot: Snapshot, others: Sequence[Statement], queries: Sequence[Query]
) -> dict[str, float]:
    """The same question is often laid out again and again, under other settings."""
    latest: dict[object, dict[str, float]] = snapshot.cached("latest bearings", dict)
    if (found := latest.get(key := tuple(query.text for query in queries))) is None:
        latest.clear()
        latest[key] = found = bearings(snapshot, others, queries) if others else {}
    return found


def _laid_out(
    snapshot: Snapshot,
    settings: Settings,
    sent: Sequence[tuple[Statement, SentEntry]],
    unsent: dict[str, float],
    lost: tuple[LeftOut, ...],
) -> ProfileText:
    def section(heading: str, role: str, *, rules: bool) -> str:
        some = [one for one, how in sent if how.role == role and (one.kind == "rule") == rules]
        lines = [f"- {_line(one)}" for one in some] if role == "instruction" else _dated(some)
        text = "\n".join([heading, *lines]) if some else ""
        return mask_secrets(text) if settings.mask_secrets else text

    def joined(*sections: str) -> str:
        return "\n".join(filter(None, sections))

    steady = joined(
        section(INSTRUCTIONS, "instruction", rules=True), section(PINNED, "pinned", rules=False)
    )
    varying = joined(
        section(SAID, "quotation", rules=False), section(ASKED, "quotation", rules=True)
    )
    sources = ((one, snapshot.pairs.versions(one.source)[-1]) for one, _ in sent)
    return ProfileText(
        steady=steady,
        varying=varying,
        sent=tuple(how for _, how in sent),
        unsent=unsent,
        left_out=lost,
        tokens=likely_tokens(steady) + likely_tokens(varying),
        cautious_tokens=sum(count_tokens(part) + 2 for part in (steady, varying) if part),
        whole=frozenset(pair.id for one, pair in sources if one.text == pair.input.strip()),
    )


def _dated(statements: Iterable[Statement]) -> list[str]:
    days = groupby(statements, lambda one: one.time and one.time.date())
    return [
        f"[{f'{day.day} {day:%b %Y}' if day else 'undated'}] {' '.join(f'“{_line(one)}”' for one in some)}"
        for day, some in days
    ]


def _line(statement: Statement) -> str:
    return " ".join(statement.text.split())
