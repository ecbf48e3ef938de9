"""The profile as the model reads it: a steady part, old rules, and what bears on the request."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from recallscope.context.profile_choice import choose_entries
from recallscope.models.tokens import count_tokens
from recallscope.profile.entries import profile_of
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


@dataclass(frozen=True)
class ProfileText:
    """The three parts, and what went into them."""

    steady: str = ""
    asked: str = ""
    said: str = ""
    sent: tuple[SentEntry, ...] = ()
    unsent: dict[str, float] = field(default_factory=dict)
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
    abandoned: Collection[str] = (),
) -> ProfileText:
    """Within `room`, by the cautious count. The entries of the pair `blank` are then taken out."""
    if not settings.profile or not (standing := profile_of(snapshot).standing):
        return ProfileText()
    room -= sum(count_tokens(heading) + 2 for heading in HEADINGS)
    choice = choose_entries(snapshot, settings, queries, room, abandoned)
    chosen = [(one, choice.sent[one.id]) for one in standing if one.id in choice.sent]
    sent = [(one, how) for one, how in chosen if one.source != blank]
    full = _parts(
        snapshot, chosen, settings
    )  # its room stays taken, so that nothing comes in its place
    steady, asked, said = _parts(snapshot, sent, settings) if blank else full
    return ProfileText(
        steady=steady,
        asked=asked,
        said=said,
        sent=tuple(how for _, how in sent),
        unsent=choice.unsent,
        left_out=tuple(choice.left_out),
        tokens=sum(map(likely_tokens, full)),
        cautious_tokens=sum(count_tokens(part) + 2 for part in full if part),
        whole=frozenset(
            one.source
            for one, _ in chosen
            if one.text == snapshot.pairs.versions(one.source)[-1].input.strip()
        ),
    )


def _parts(
    snapshot: Snapshot, sent: Sequence[tuple[Statement, SentEntry]], settings: Settings
) -> tuple[str, str, str]:
    def section(heading: str, role: str, *, rules: bool) -> str:
        some = [one for one, how in sent if how.role == role and (one.kind == "rule") == rules]
        lines = [f"- {_line(one)}" for one in some] if role == "instruction" else _dated(some)
        text = "\n".join([heading, *lines]) if some else ""
        return mask_secrets(text, known=snapshot.passwords) if settings.mask_secrets else text

    steady = (
        section(INSTRUCTIONS, "instruction", rules=True),
        section(PINNED, "pinned", rules=False),
    )
    asked, said = section(ASKED, "quotation", rules=True), section(SAID, "quotation", rules=False)
    return "\n".join(filter(None, steady)), asked, said


def _dated(statements: Sequence[Statement]) -> Iterator[str]:
    for day, some in groupby(statements, lambda one: one.time and one.time.date()):
        date = f"{day.day} {day:%B %Y}" if day else "undated"
        yield f"[{date}] " + " ".join(f"“{_line(one)}”" for one in some)


def _line(statement: Statement) -> str:
    return " ".join(statement.text.split())
