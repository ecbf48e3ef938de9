"""How much each entry bears on a request, ranked among the entries alone."""

import re
from collections.abc import Sequence

import numpy as np

from recallscope.profile.entries import profile_of
from recallscope.profile.patterns import CONDITION
from recallscope.recall.arrays import Scores, spread, standard
from recallscope.recall.intent import is_follow_up, read_intent
from recallscope.recall.keywords import bm25
from recallscope.records.profile import SentEntry, Statement
from recallscope.records.recall import Query
from recallscope.store.snapshot import Snapshot
from recallscope.text.folding import fold
from recallscope.text.words import query_words

_WORDS = 0.2  # beside meaning, which has 1
_ALWAYS_APPLIES = 3.0  # added for a rule that has no condition
_RULE = 1.0  # added for any other: no wording of a request calls for one
_ASKED_FOR = 2.0  # added for an entry on a matter that the request turns on
_CUES = {
    "home": r"\b(?:live|living|based|home|address|city|town|near me|nearby|locally)\b|住|附近",
    "age": r"\b(?:how old|my age)\b|多大|几岁",
    "name": r"\b(?:my name|am i called)\b|我叫|名字",
    "employer": r"\b(?:work|job|employer|company)\b|工作",
    "work": r"\b(?:work|job|profession|occupation|for a living)\b|工作|职业",
    "diet": r"\b(?:eat|food|recipes?|cook|dinner|lunch|breakfast|meals?|dish(?:es)?|restaurants?)\b"
    "|吃|菜",
}
_ABOUT_ME = re.compile(
    r"\b(?:know|remember|learn\w*|recall|have|got|tell me(?: \w+)?|stored|noted) (?:so far )?"
    r"(?:about|of|on) (?:me|myself)\b"
    r"|\bwho (?:am i|i am)\b|\b(?:describe|summari[sz]e) me\b|\bmy (?:profile|preferences)\W*$"
    r"|关于我.{0,6}(?:知道|了解|记得)|(?:知道|了解|记得)(?:关于)?我(?:的)?(?:什么|多少|哪些)"
    r"|对我.{0,4}了解|我是谁"
    r"|uber mich|sabes (?:de|sobre) mi\b|sais(?:-tu)? (?:de|sur) moi|обо мне"
)
_WANTS = re.compile(
    r"\b(?:recommend\w*|suggest\w*|advi[cs]e|ideas?|options?|tips?|best|good|great|top|must|should"
    r"|some"
    r"|ways?|recipes?|plan|itinerary|menu|where|how (?:to|can|do))\b|^\W*(?:give|find|make|pick"
    r"|choose|book|order)\b"
    r"|推荐|建议|怎么|哪里|什么好|菜谱|食谱|做法|计划"
)


def asks_for_the_profile(text: str) -> bool:
    """Whether an input asks what is known of the user."""
    return _ABOUT_ME.search(fold(text[:400])) is not None


def sole_matters(text: str) -> list[str]:
    """The matters of the profile, such as the user's job, if they are all that `text` is about."""
    asked = fold(text[:400])
    cues = {name: cue for name, cue in _CUES.items() if re.search(cue, asked)}
    if not cues or query_words(re.sub("|".join(cues.values()), " ", asked)):
        return []
    return [*cues, *["role"] * ("work" in cues)]


def answering(snapshot: Snapshot, text: str, sent: Sequence[SentEntry]) -> list[SentEntry]:
    """The sent entries on a matter that is all that `text` asks about."""
    if not (sent and (wanted := sole_matters(text))):
        return []
    matters = profile_of(snapshot).matters
    return [one for one in sent if matters.get(one.id) in wanted]


def depends_on_taste(text: str) -> bool:
    """Whether the right answer may depend on things about the user that it does not mention."""
    intent = read_intent(text)
    if intent.small_talk or intent.arithmetic or intent.of_past:
        return False
    return intent.personal or _WANTS.search(fold(text)) is not None


def needs_only_rules(snapshot: Snapshot, text: str) -> bool:
    """Whether an input is small talk or general knowledge, on which no fact or taste bears."""
    intent = read_intent(text)
    if intent.small_talk or intent.arithmetic:
        return True
    if not intent.asks or intent.personal or depends_on_taste(text) or asks_for_the_profile(text):
        return False
    return not (is_follow_up(text) or bm25(snapshot.profile, query_words(text)).any())


def bearings(snapshot: Snapshot, queries: Sequence[Query]) -> dict[str, float]:
    """Each standing entry's score. A follow-up is judged together with the last pair."""
    level, profile = snapshot.profile, profile_of(snapshot)
    statements = [one for one in profile.statements if profile.states[one.id] != "rejected"]
    rows = np.array([level.row(one.id) for one in statements], np.intp)
    follows = is_follow_up(queries[0].text)
    asked = [q for q in queries if q.kind == "input" or (follows and q.kind == "last_pair")]
    total = np.zeros(len(rows), np.float32)
    for query in asked:
        cosines = level.cosine(np.array(query.vector, np.float32))[rows]
        total += _standard(cosines, level.embedded[rows])
        total += _WORDS * _standard(bm25(level, query_words(query.text))[rows], rows >= 0)
    matters = {name for name, cue in _CUES.items() if re.search(cue, fold(queries[0].text))}
    scores = {
        one.id: round(
            score + _head_start(one) + _ASKED_FOR * (profile.matters[one.id] in matters), 4
        )
        for one, score in zip(statements, (total / len(asked)).tolist(), strict=True)
    }
    # A change is often told in other words than the question, which matches what it replaced.
    for old, new in profile.changes.superseded_by.items():
        scores[new] = max(scores[new], scores[old])
    return {one.id: scores[one.id] for one in profile.standing}


def _standard(values: Scores, known: np.ndarray) -> Scores:
    return np.asarray(standard(values, *spread(values, known)) * known, np.float32)


def _head_start(statement: Statement) -> float:
    if statement.kind != "rule":
        return 0.0
    return _RULE if CONDITION.search(statement.text) else _ALWAYS_APPLIES
