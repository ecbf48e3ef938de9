"""Whether an entry of the profile is the whole answer to a question."""

import re
from collections.abc import Sequence

from recallscope.profile.entries import profile_of
from recallscope.records.profile import SentEntry
from recallscope.store.snapshot import Snapshot
from recallscope.text.folding import fold
from recallscope.text.words import query_words

_CUES = {
    "home": r"\b(?:live|living|based|home|address|city|town|near me|nearby|locally)\b|住|附近",
    "age": r"\b(?:how old|my age)\b|多大|几岁",
    "name": r"\b(?:my name|am i called)\b|我叫|名字",
    "job": r"\b(?:work|job|employer|company|profession|occupation|for a living)\b|工作|职业",
    "diet": r"\b(?:eat|food|recipes?|cook|dinner|lunch|breakfast|meals?|dish(?:es)?|restaurants?)\b"
    "|吃|菜",
}


def sole_matters(text: str) -> list[str]:
    """The matters of the profile, such as the user's job, if they are all that `text` is about."""
    asked = fold(text[:400])
    cues = {name: cue for name, cue in _CUES.items() if re.search(cue, asked)}
    if not cues or query_words(re.sub("|".join(cues.values()), " ", asked)):
        return []
    return list(cues)


def answering(snapshot: Snapshot, text: str, sent: Sequence[SentEntry]) -> list[SentEntry]:
    """The sent entries on a matter that is all that `text` asks about."""
    if not (sent and (wanted := sole_matters(text))):
        return []
    entries = profile_of(snapshot).by_id
    known = (one for one in sent if one.id in entries)
    return [one for one in known if set(entries[one.id].attributes or ()).intersection(wanted)]
