"""Which entry supersedes which, and where that is too unsure to say."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

from recallscope.profile.extract import pattern_of
from recallscope.profile.patterns import AGAINST, CHANGE, CONDITION, RULE_MATTERS, plain
from recallscope.records.profile import Statement
from recallscope.text.folding import fold
from recallscope.text.words import word_count, words

_SHORT = 5  # words; a longer statement has too many sides to be contradicted by a count of words
_MOST_COMPARED = 30  # of the latest entries that share a word
_STANCE = frozenset(
    words(
        """like love enjoy prefer adore hate dislike despise detest loathe avoid refuse stand fan
        really strongly much quite absolutely actually anymore longer never always please stop
        stopped started quit gave give gone cut days nowadays big cannot dont instead new eat
        drink use now
        我 不 喜欢 讨厌 现在 不再 很 了 我喜 我不 不喜 我很 很喜 我现 在不 再喜 我讨"""
    )
)


@dataclass(frozen=True)
class Meaning:
    """What is compared of an entry."""

    gist: str
    matter: str
    at_a_time: str  # how many of that matter a person has
    terms: frozenset[str]
    against: bool
    tells_of_change: bool


@dataclass
class Changes:
    """By id."""

    superseded_by: dict[str, str] = field(default_factory=dict)
    conflicts: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))


def gist(text: str) -> str:
    """Equal for texts that differ only in case, contractions and words of grammar."""
    return " ".join(["not"] * bool(AGAINST.search(plain(text))) + words(text)) or fold(text)


def meaning_of(statement: Statement) -> Meaning:
    """It follows the entry's text, which the user may have edited."""
    text, matter, at_a_time = plain(statement.text), "", "one"
    if statement.kind == "rule":
        matter = next((name for name, form in RULE_MATTERS.items() if form.search(text)), "")
        matter *= not (CONDITION.search(text) or AGAINST.search(text))
    elif found := pattern_of(text):
        of = found[1].groupdict().get("of") or ""
        matter, at_a_time = f"{found[0].matter} {fold(of)}".strip(), found[0].at_a_time
    return Meaning(
        gist=gist(text),
        matter=matter,
        at_a_time=at_a_time,
        terms=frozenset(words(text)) - _STANCE,
        against=AGAINST.search(text) is not None,
        tells_of_change=CHANGE.search(text) is not None,
    )


def changes_among(
    statements: Sequence[Statement], meanings: Sequence[Meaning], vouched: Collection[str]
) -> Changes:
    """The entries are oldest first. One that the user `vouched` for is not silently replaced."""
    changes, ids = Changes(), {one.id for one in statements}
    changes.superseded_by |= {s.id: s.overruled_by for s in statements if s.overruled_by in ids}
    earlier: dict[str, list[int]] = defaultdict(list)
    clashes = []
    for at, (new, meaning) in enumerate(zip(statements, meanings, strict=True)):
        keys = list(_keys(meaning))
        rivals = {other for key in keys for other in earlier[key][-_MOST_COMPARED:]}
        for other in sorted(rivals) if new.id not in changes.superseded_by else ():
            old = statements[other]
            if old.id in changes.superseded_by or old.id in new.holds_beside:
                continue
            verdict = _verdict(meanings[other], meaning)
            is_unsure = (old.id in vouched and new.id not in vouched) or old.source == new.source
            if verdict == "same" or (verdict == "supersedes" and not is_unsure):
                changes.superseded_by[old.id] = new.id
            elif verdict and old.source != new.source:
                clashes.append((old.id, new.id))
        for key in keys:
            earlier[key].append(at)
    for one, another in clashes:
        if one not in changes.superseded_by and another not in changes.superseded_by:
            changes.conflicts[one].append(another)
            changes.conflicts[another].append(one)
    return changes


def _keys(meaning: Meaning) -> Iterator[str]:
    yield f"same {meaning.gist}"
    yield from [f"matter {meaning.matter}"] if meaning.matter else ()
    yield from meaning.terms if word_count(list(meaning.terms)) <= _SHORT else ()


def _verdict(old: Meaning, new: Meaning) -> str:
    """`same`, `supersedes`, `conflict`, or nothing if both can hold."""
    if old.gist == new.gist:
        return "same"
    shared = old.terms & new.terms
    if old.matter and old.matter == new.matter:
        if old.against == new.against and shared in (old.terms, new.terms):
            return "same" if shared == old.terms else ""  # it only says so again
        if new.against and not shared:  # "I'm not vegan" leaves "I'm vegetarian" as it is
            return ""
        if new.at_a_time == "many":
            return "conflict" if new.tells_of_change else ""
        return "supersedes" if new.at_a_time == "one" or new.tells_of_change else "conflict"
    if old.terms == new.terms and all("prefer" in one.gist for one in (old, new)):
        is_reversed = sorted(old.gist.split()) == sorted(new.gist.split())
        return (
            "supersedes" if is_reversed or new.tells_of_change or old.against != new.against else ""
        )
    if old.against == new.against or not shared:
        return ""
    if old.terms == new.terms:
        return "supersedes"
    # "I love coffee" and "I hate instant coffee" may both hold, or not.
    return "conflict" if shared in (old.terms, new.terms) else ""
