"""The profile as the model reads it: a steady part, and the entries relevant to the input."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from math import inf

from recallscope.context.draft import Draft
from recallscope.profile.entries import Profile, profile_of
from recallscope.records.memory import format_day, format_weekday
from recallscope.records.messages import LeftOut
from recallscope.records.profile import Role, SentEntry, Statement
from recallscope.records.recall import EntryRating, Search
from recallscope.text.secrets import mask_secrets
from recallscope.text.tokens import count_tokens, likely_tokens

INSTRUCTIONS = "The user's standing instructions, which you follow:"
PINNED = "Always bear in mind what the user has told you:"
SAID = "The user has said of themselves:"
ASKED = "The user once asked the following, which may no longer apply:"
HEADINGS = (INSTRUCTIONS, PINNED, SAID, ASKED)
_LISTED_UNSENT = 40
_DATE_TOKENS, _CAUTIOUS_DATE_TOKENS = 6, 18
_NO_ROOM = "There was no room for a pinned entry."


@dataclass(frozen=True)
class ProfileText:
    """The three parts, and what went into them."""

    steady: str = ""  # pinned entries, and rules that have no condition
    asked: str = ""  # rules whose condition holds
    said: str = ""
    sent: tuple[SentEntry, ...] = ()
    unsent: dict[str, float] = field(default_factory=dict)  # the best of the rest, with scores
    left_out: tuple[LeftOut, ...] = ()
    tokens: int = 0  # by `likely_tokens`, for the parts that depend on the input
    cautious_tokens: int = 0  # by `count_tokens`, for all parts


def profile_text(draft: Draft, search: Search | None, room: int, notes: str = "") -> ProfileText:
    """Within `room`, by the cautious count. An entry that the `notes` hold is not repeated."""
    profile = profile_of(draft.snapshot)
    standing = [one for one in profile.holding(draft.time) if one.source not in draft.abandoned]
    if not (draft.settings.profile and standing):
        return ProfileText()
    ratings = {one.id: one for one in (search.entries if search else ())}
    room -= sum(count_tokens(heading) + 2 for heading in HEADINGS)
    sent, left_out = _choose(draft, standing, ratings, room)
    chosen = [(one, sent[one.id]) for one in standing if one.id in sent]
    kept = [(one, how) for one, how in chosen if one.source != draft.omitted]
    # Sizes include the omitted entries, so that nothing else takes their room.
    full = _parts(draft, chosen, ratings)
    new = [
        (one, how)
        for one, how in kept
        if how.role != "quotation" or one.kind == "rule" or one.quote not in notes or one.is_edited
    ]
    steady, asked, said = _parts(draft, new, ratings) if len(new) < len(chosen) else full
    unsent = [one for one in ratings.values() if one.id not in sent][:_LISTED_UNSENT]
    return ProfileText(
        steady=steady,
        asked=asked,
        said=said,
        sent=tuple(how for _, how in kept),
        unsent={one.id: one.score for one in unsent},
        left_out=left_out,
        tokens=sum(map(likely_tokens, full[1:])),
        cautious_tokens=sum(count_tokens(part) + 2 for part in full if part),
    )


def _choose(
    draft: Draft, standing: list[Statement], ratings: dict[str, EntryRating], room: int
) -> tuple[dict[str, SentEntry], tuple[LeftOut, ...]]:
    """First the entries that the user vouched for, and then the relevant ones, best first."""
    profile, settings = profile_of(draft.snapshot), draft.settings
    scores = {id: one.score for id, one in ratings.items()}
    sent, left_out = {}, []
    steady = [one for one in reversed(standing) if _role(profile, one) != "quotation"]
    if is_tight := _cautious_size(steady) > room:
        steady.sort(key=lambda one: (one.kind != "rule", -scores.get(one.id, -inf)))
    for one in steady:
        if (size := _cautious_size([one])) > room:
            left_out.append(LeftOut(section="profile", tokens=size, reason=_NO_ROOM, id=one.id))
            continue
        room -= size
        score = scores.get(one.id) if is_tight else None
        sent[one.id] = SentEntry(
            id=one.id, source=one.source, role=_role(profile, one), score=score
        )

    others = {one.id: one for one in standing if _role(profile, one) == "quotation"}
    budget = settings.profile_tokens
    if any(one.ground == "asked_for" for one in ratings.values()):
        budget = max(budget, settings.recall_tokens * 3 // 4)
    for rating in (one for one in ratings.values() if one.ground and one.id in others):
        # One side of a conflict alone would read as settled.
        changes = profile.changes
        ids = (rating.id, *changes.chain(rating.id), *changes.conflicts.get(rating.id, ()))
        sides = [others[id] for id in dict.fromkeys(ids) if id in others and id not in sent]
        cost = sum(likely_tokens(_line(side)) + _DATE_TOKENS for side in sides)
        if cost <= budget and (size := _cautious_size(sides)) <= room:
            budget, room = budget - cost, room - size
            for side in sides:
                score = scores.get(side.id)
                sent[side.id] = SentEntry(
                    id=side.id, source=side.source, role="quotation", score=score
                )
    return sent, tuple(left_out)


def _role(profile: Profile, one: Statement) -> Role:
    if one.kind == "rule" and profile.states[one.id] != "found":
        return "instruction"
    return "pinned" if profile.states[one.id] == "pinned" else "quotation"


def _cautious_size(statements: Sequence[Statement]) -> int:
    return sum(count_tokens(_line(one)) + _CAUTIOUS_DATE_TOKENS for one in statements)


def _parts(
    draft: Draft, sent: Sequence[tuple[Statement, SentEntry]], ratings: dict[str, EntryRating]
) -> tuple[str, str, str]:
    def section(heading: str, some: list[Statement]) -> str:
        lines = (
            [f"- {_one_line(one.text if one.is_edited else one.quote)}" for one in some]
            if heading == INSTRUCTIONS
            else _dated(some)
        )
        text = "\n".join([heading, *lines]) if some else ""
        if not draft.settings.mask_secrets:
            return text
        return mask_secrets(text, request=draft.question.content, known=draft.snapshot.passwords)

    def of(role: str) -> list[Statement]:
        return [one for one, how in sent if how.role == role]

    rules = [one for one in of("quotation") if one.kind == "rule"]
    always = [one for one in rules if one.id in ratings and ratings[one.id].ground == "rule"]
    steady = (
        section(INSTRUCTIONS, of("instruction")),
        section(PINNED, of("pinned")),
        section(ASKED, always),
    )
    return (
        "\n".join(filter(None, steady)),
        section(ASKED, [one for one in rules if one not in always]),
        section(SAID, [one for one in of("quotation") if one.kind != "rule"]),
    )


def _dated(statements: Sequence[Statement]) -> Iterator[str]:
    for day, some in groupby(statements, lambda one: format_day(one.time)):
        yield f"[{day}] " + " ".join(_line(one) for one in some)


def _line(entry: Statement) -> str:
    """A model's wording may be wrong, so it only goes beside words that need their context."""
    is_reworded = entry.text == entry.wording and entry.worded_from and entry.kind != "rule"
    said = _one_line(entry.text if entry.is_edited else entry.quote)
    line = f"{_one_line(entry.text)}: “{said}”" if is_reworded else f"“{said}”"
    if day := entry.until:
        line += f" ({'on' if entry.kind == 'plan' else 'until'} {format_weekday(day)})"
    return line


def _one_line(text: str) -> str:
    return " ".join(text.split())
