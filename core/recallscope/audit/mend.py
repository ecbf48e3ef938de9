"""Finds what is wrong with a missed pair itself: no entry, no link to its past, or no pin."""

from collections.abc import Callable
from contextlib import suppress

from recallscope.audit.entry_fate import entries_for
from recallscope.audit.evidence import new_values, relation
from recallscope.audit.facts import Fact
from recallscope.audit.replayer import Outcome, Replayer
from recallscope.curation.mend import Mend
from recallscope.errors import EmbedderError
from recallscope.profile.entries import profile_of
from recallscope.profile.first_reading import LONGEST_BY_HAND, has_secret
from recallscope.reading.prose import clauses
from recallscope.records.memory import Pair, State
from recallscope.store.snapshot import Snapshot
from recallscope.text.sentences import sentences
from recallscope.text.words import query_words

_RIVALS = 3  # the best of what was sent, one of which the pair may update
_READ_CHARACTERS, _RAMBLING = 4000, 200


def find_mend(
    replayer: Replayer, outcome: Outcome, today: Snapshot, pair: Pair, fact: Fact | None
) -> Mend | None:
    """A mend on today's store. There is none for words that the user has hidden or replaced."""
    if today.state(pair.id) == State.PRUNED:
        return Mend(action="restore", pair=pair.id)
    if today.state(pair.id) != State.LIVE or not today.settings.profile:
        return None
    profile, asked = profile_of(today), set(query_words(replayer.question))
    if any(one.is_hidden for one in profile.by_source.get(pair.id, ())):
        return None

    def likeness(text: str) -> int:
        return len(fact.words_in(text) if fact else asked.intersection(query_words(text)))

    if not (quote := _quote(today, pair.id, likeness, fact)) or (fact and not likeness(quote)):
        return None
    entry = next((one for one in profile.by_source.get(pair.id, ()) if one.quote == quote), None)
    if entry and profile.states[entry.id] in ("superseded", "pinned"):
        return None
    with suppress(EmbedderError):  # without the entailment model, the plainer mends remain
        if link := _link(outcome, today, pair, quote, asked):
            return link
    return Mend(action="pin" if entry else "add_entry", pair=pair.id, text=quote)


def _quote(
    today: Snapshot, pair_id: str, likeness: Callable[[str], int], fact: Fact | None = None
) -> str:
    """The entry's quotation or the input's sentence that is most like what is wanted."""
    pair = today.get(pair_id)
    said = pair.input[:_READ_CHARACTERS] if isinstance(pair, Pair) else ""
    quotes = [one.quote for one in entries_for(today, pair_id, fact)]
    quotes += (_trimmed(line, likeness) for line in sentences(said))
    usable = (
        one
        for one in quotes
        if one in said and len(one) <= LONGEST_BY_HAND and not has_secret(one, said)
    )
    return max(usable, key=likeness, default="")


def _trimmed(sentence: str, likeness: Callable[[str], int]) -> str:
    """A rambling sentence without the clauses at either end that hold nothing that is wanted."""
    spans = clauses(sentence, (0, len(sentence))) if len(sentence) > _RAMBLING else []
    wanted = [span for span in spans if likeness(sentence[slice(*span)])]
    return sentence[wanted[0][0] : wanted[-1][1]] if wanted else sentence


def _link(outcome: Outcome, today: Snapshot, pair: Pair, new: str, asked: set[str]) -> Mend | None:
    """An earlier statement that was sent in answer to the question, and that `new` contradicts."""
    prompt, profile = outcome.prompt, profile_of(today)
    sent = dict.fromkeys([*prompt.sent, *(entry.source for entry in prompt.profile)])
    earlier = [id for id in sent if today.time_key(id) < today.time_key(pair.id)]
    for id in earlier[:_RIVALS]:
        old = _quote(today, id, lambda text: len(asked.intersection(query_words(text))))
        own = profile.by_source.get(id, ())
        is_linked = any(one.quote == old and profile.states[one.id] == "superseded" for one in own)
        shared = set(query_words(old)).intersection(query_words(new))
        is_on_the_point = bool(shared) and not asked.isdisjoint(query_words(old))
        has_other_values = new_values(old, new) and new_values(new, old)
        if (
            is_on_the_point
            and has_other_values
            and not is_linked
            and relation(old, new) == "replaces"
        ):
            return Mend(action="link", pair=pair.id, text=new, old_pair=id, old=old)
    return None
