"""What became of the profile's entries for a fact or a pair, in one prompt."""

from collections.abc import Sequence

from recallscope.audit.facts import Fact
from recallscope.audit.replayer import Outcome
from recallscope.profile.entries import profile_of
from recallscope.records.memory import Item, Pair, format_time
from recallscope.records.profile import Statement
from recallscope.store.snapshot import Snapshot
from recallscope.text.words import words

_MAY_LACK = 0.25  # entries that lack more of an input's words than this are only fragments of it
_HOW = {
    "instruction": "as a standing instruction",
    "pinned": "as a pinned entry",
    "quotation": "as a dated quotation",
}


def entries_for(snapshot: Snapshot, source: str, fact: Fact | None) -> list[Statement]:
    """A pair's entries; if a fact is named, those that have all of it that the pair has."""
    own = [one for one in profile_of(snapshot).statements if one.source == source]
    said = fact.words_in(snapshot.get(source).text) if fact and own else set()
    return [one for one in own if fact is None or said <= fact.words_in(f"{one.text} {one.quote}")]


def entry_saying(snapshot: Snapshot, fact: Fact) -> Statement | None:
    """An entry with every word of the fact: it may have been reworded, or outlived its pair."""
    wanted = fact.words_in(fact.text)
    found = (
        one for one in profile_of(snapshot).statements[::-1] if fact.words_in(one.text) == wanted
    )
    return next(found, None) if wanted else None


def sent_fragments(outcome: Outcome, item: Item, entries: Sequence[Statement]) -> list[Statement]:
    """The entries that were sent, if together they leave out much of what the user said."""
    ids = {one.id for one in outcome.prompt.profile}
    sent = [one for one in entries if one.id in ids]
    said = set(words(item.input)) if isinstance(item, Pair) else set()
    lacking = said.difference(*(words(f"{one.text} {one.quote}") for one in sent))
    return sent if len(lacking) > _MAY_LACK * len(said) else []


def sent_sentence(outcome: Outcome, entries: Sequence[Statement]) -> str:
    """How one of the entries was sent, if any was."""
    ids = {one.id for one in entries}
    roles = [sent.role for sent in outcome.prompt.profile if sent.id in ids]
    return f"The profile sent it, {_HOW[roles[0]]}." if roles else ""


def unsent_note(snapshot: Snapshot, outcome: Outcome, entry: Statement) -> str:
    """Why an entry was not sent."""
    profile, prompt = profile_of(snapshot), outcome.prompt
    if not outcome.settings.profile:
        return "It is in the profile, but sending the profile was turned off."
    if profile.states[entry.id] == "rejected":
        return "Its entry in the profile was rejected."
    if later := profile.changes.superseded_by.get(entry.id):
        new = next(one for one in profile.statements if one.id == later)
        return f"In the profile it was superseded by “{new.text}” ({format_time(new.time)})."
    if any(gap.id == entry.id for gap in prompt.left_out):
        return "Its entry in the profile is pinned, but the context had no room for it."
    place = ""
    if entry.id in prompt.profile_unsent:
        scores = [one.score for one in prompt.profile if one.score is not None]
        scores += prompt.profile_unsent.values()
        rank = 1 + sum(score > prompt.profile_unsent[entry.id] for score in scores)
        place = f" It ranked {rank} among them."
    return (
        f"It is in the profile, but was not relevant enough to the request.{place} Pin it to have "
        "it sent with every request."
    )
