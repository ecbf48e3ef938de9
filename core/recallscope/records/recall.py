"""What one recall searched with, and what it found."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from recallscope.records.memory import Kind, Pair, Summary

Fate = Literal["drawn", "not_drawn", "near_duplicate"]
ABOUT_THE_PAST = ("fact", "list", "overview", "resume")  # kinds of reading
LEADING = 3  # the best ratings, from which the bar is worked out


@dataclass(frozen=True, slots=True)
class Fallback:
    """A stage that could not do its usual work, why, and what it did instead."""

    stage: str
    reason: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Reading:
    """What an input was taken to want from memory."""

    kind: str  # small_talk, task, personal, advice, fact, list, overview, resume, profile or forget
    confidence: float
    needs: tuple[str, ...] = ()  # subjects on which the user's constraints apply, such as food
    asks: bool = False  # it holds a question
    follows: bool = False  # it needs the last pair to make sense


@dataclass(frozen=True, slots=True, kw_only=True)
class Query:
    """One embedded text that the search used."""

    kind: Literal["input", "last_pair", "expansion"]
    text: str
    weight: float  # its share of the search; the shares add up to 1
    vector: tuple[float, ...]
    # What `hybrid` searches with if the input has typing errors, or words that most pairs hold.
    focused: tuple[float, ...] = ()
    reply_at: int = 0  # for the last pair, where in `text` its reply starts
    unrelated: float = 0.0  # its cosine to texts that have nothing to do with it


@dataclass(frozen=True, slots=True, kw_only=True)
class Rating:
    """What the judge made of one pair."""

    relevance: float  # from about -11 for unrelated text to about 10 for a plain answer
    ground: str = ""  # why it is relevant: judged, loose, date, same_sort, subject or timeline
    with_reply: bool = False  # the answer is in the reply, and not in the user's words
    corrected: bool = False  # the reply corrected the user, so its opening is sent too
    updates: tuple[str, ...] = ()  # ids of its later versions, which are sent whenever it is


@dataclass(frozen=True, slots=True, kw_only=True)
class EntryRating:
    """What the judge made of one entry of the profile."""

    id: str
    score: float  # its closeness to the input, plus 1 if it is needed or answers the input
    ground: str = ""  # answers, needed, taste, rule, condition or asked_for; empty if irrelevant
    answers: bool = False  # so the model is not told that nothing was found
    inherited: str = ""  # id of the entry that it replaced, if the closeness is that one's


@dataclass(frozen=True, slots=True, kw_only=True)
class Candidate:
    """A pooled memory. It holds no text, so that forgetting need not find it here."""

    id: str
    kind: Kind
    score: float
    parts: dict[str, float]  # these add up to `score`
    probability: float  # of being the first draw
    fate: Fate
    by_query: tuple[float, ...] = ()  # its score for each query alone, which `blend` mixes
    duplicate_of: str | None = None
    relevant: bool = False  # whether the judge found it worth sending
    rating: Rating | None = None  # None if the judge did not read it
    association: bool = False  # it is not relevant, but a warm draw may send it
    # What it gains or loses when `blend` leans on each of the input's main words; they add up to 0.
    by_word: tuple[float, ...] = ()


@dataclass(frozen=True, slots=True)
class Declined:
    """Why a turn recalled nothing. After `nothing_found`, the model is told so."""

    kind: Literal["small_talk", "unrelated", "nothing_found", "withheld"]
    reason: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Search:
    """All that decided one recall."""

    position: int
    seed: int
    queries: tuple[Query, ...]
    excluded: tuple[str, ...]  # ids that were already in the prompt
    searched: int  # pairs on the route
    candidates: tuple[Candidate, ...]  # best first
    drawn: tuple[str, ...]  # pair ids, in the order drawn
    summary: str | None  # id of the most relevant summary
    fallbacks: tuple[Fallback, ...] = ()
    now: datetime | None = None  # what "last Tuesday" was counted from
    descended: tuple[str, ...] = ()  # ids of the megasummaries and summaries the route followed
    # When the whole store is drawn from: the pairs that are not listed, as (mean score, count).
    rest: tuple[tuple[float, int], ...] = ()
    following: tuple[str, ...] = ()  # ids of the relevant pairs that were not drawn, best first
    overview: tuple[str, ...] = ()  # ids of the summaries that answer a broad question
    path: tuple[str, ...] = ()  # ids of the megasummaries and summaries above a timeline
    respelt: tuple[str, ...] = ()  # words of the input that were taken for typing errors
    declined: Declined | None = None
    doubtful: bool = False  # nothing clearly answers a question about the past; the model is told
    unanswered: bool = False  # the notes are on the subject, but none of them answers
    reading: Reading | None = None
    rater: str = ""  # the cross-encoder that rated relevance, or what stood in for it
    bar: float | None = None  # the relevance that a pair needed; None if any drawn one was sent
    share: float = 1.0  # of recall's budget, at which brief mentions stopped
    entries: tuple[EntryRating, ...] = ()  # of the profile, the most relevant first
    # Means, deviations and counts of words over the store. Only format 2 recorded them.
    statistics: dict[str, tuple[float, ...]] = field(default_factory=dict, repr=False, hash=False)

    @property
    def is_closed(self) -> bool:
        """Whether nothing is recalled at any temperature."""
        return self.declined is not None and not any(one.association for one in self.candidates)


@dataclass(frozen=True, slots=True, kw_only=True)
class Found:
    """The result of a recall: `pairs`, best first, and the most relevant `summary`."""

    pairs: list[Pair]
    summary: Summary | None
    search: Search


@dataclass(frozen=True, slots=True, kw_only=True)
class Check:
    """A saved expectation: this question should recall these memories, or this fact."""

    id: str
    question: str
    expected: tuple[str, ...] = ()
    fact: str = ""
    # What proposed it, if nobody wrote it: a later turn, the chat model or the profile. Checks of
    # earlier releases may come from a pair's own words.
    generated: Literal["", "later turn", "model", "profile", "own words"] = ""
    asked_in: str = ""  # the id of the pair that its question comes from, which is not searched
