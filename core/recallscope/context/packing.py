"""Spending recall's budget: summaries, the user's words in the order drawn, then replies."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

from recallscope.context.excerpts import Excerpt, Excerpts
from recallscope.context.notes import Note, heading_key, lay_out
from recallscope.context.recalled import Recalled
from recallscope.models.tokens import count_tokens
from recallscope.profile.corrections import shown
from recallscope.recall.intent import read_intent
from recallscope.recall.match import Match
from recallscope.records.memory import Pair, State
from recallscope.records.messages import LeftOut, Spending
from recallscope.records.recall import Search
from recallscope.records.sides import is_long
from recallscope.settings import Settings
from recallscope.store.snapshot import Snapshot
from recallscope.text.size import likely_tokens

_BRIEF_TOKENS = 90  # of an input, or of a reply, in a brief mention
_HEADING_TOKENS, _SPEAKER_TOKENS = 14, 3
_LEAST_TOKENS = 24  # a shorter excerpt says too little
_SUMMARIES_SHARE, _SUMMARY_SHARE = 0.7, 0.25
# The share of the budget that is kept for the replies of the drawn pairs.
_REPLIES_SHARE, _LEAST_SHARE = 0.14, 0.06
_REPLIES_IN_BRIEF = 10  # the best candidates, when the question is about replies
_PASSAGES_TOKENS = 260  # of one reply, however much room is left


@dataclass
class _Plan:
    notes: dict[str, Note]
    budget: int
    size: Callable[[str], int]

    def over(self) -> int:
        return self.size(lay_out(self.notes.values())) - self.budget


class Packer:
    """Lays out one search. The profile has already `quoted` the whole input of some pairs."""

    def __init__(
        self, snapshot: Snapshot, search: Search, settings: Settings, quoted: Collection[str] = ()
    ) -> None:
        self._quoted = quoted
        self._snapshot, self._search, self._settings = snapshot, search, settings
        self._intent = read_intent(search.queries[0].text)
        self._excerpts = _excerpts(snapshot, search, settings)
        scores = {candidate.id: candidate.score for candidate in search.candidates}
        self._drawn = sorted(search.drawn, key=lambda id: -scores.get(id, float("-inf")))
        pooled = (one.id for one in search.candidates if one.fate != "near_duplicate")
        self._pool = [self._note(id) for id in pooled]

    def pack(self, budget: int, room: int, blank: str | None = None) -> Recalled:
        """Within `budget` likely tokens, and within `room` by the cautious count."""
        budget = min(budget, max(room, 0))
        while (size := count_tokens((recalled := self._within(budget)).text)) > max(room, 0):
            budget = min(budget - 1, budget * room * 19 // (size * 20))
        return self._within(budget, blank) if blank else recalled

    def _within(self, budget: int, blank: str | None = None) -> Recalled:
        """The layout for a budget, which is never overspent."""
        above = self._summaries(budget)
        spare = {id: note for id, note in above.items() if self._only_repeats(note)}
        size = self._excerpts.size
        plan = _Plan({id: note for id, note in above.items() if id not in spare}, budget, size)
        briefs = self._briefs(max(min(_BRIEF_TOKENS, budget // 6), _LEAST_TOKENS))
        costs = self._costs(briefs)
        room = max(-plan.over() - int(budget * self._replies_share()), 0)
        drawn = [id for id in self._drawn if id in briefs]
        following = [id for id in self._search.following if id not in self._quoted]
        left = room - sum(costs[id] for id in drawn)
        plan.notes |= {id: briefs[id] for id in drawn}
        mentioned = []
        for id in following:
            # One that has been forgotten since was not sent, so the budget ended with it.
            if id not in briefs or (left := left - costs[id]) < 0:
                break
            plan.notes[id] = briefs[id]
            mentioned.append(id)
        summaries = list(above)
        ranked = [*drawn[:1], *summaries, *drawn[1:]]
        for id in reversed([*ranked, *mentioned]):
            if plan.over() <= 0:
                break
            plan.notes.pop(id, None)
        self._fill_out(plan, [id for id in drawn if id in plan.notes])
        for id, note in spare.items():
            plan.notes[id] = note
            if plan.over() > 0:
                del plan.notes[id]
        wanted = [*drawn, *(id for id in self._summary_ids() if self._snapshot.get(id).text)]
        cut = tuple(id for id in wanted if id not in plan.notes)
        plan.notes.pop(blank or "", None)
        text = lay_out(plan.notes.values())
        return Recalled(
            text=text,
            ids=tuple(id for id in ranked if id in plan.notes),
            cut=cut,
            left_out=tuple(self._left_out(id) for id in cut if id not in spare),
            mentioned=tuple(id for id in mentioned if id in plan.notes),
            shortened=tuple(id for id, note in plan.notes.items() if not note.is_whole),
            spending=Spending(budget=budget, spent=size(text), room=room, costs=costs),
        )

    def _summary_ids(self) -> Sequence[str]:
        return self._search.overview or [id for id in [self._search.summary] if id]

    def _summaries(self, budget: int) -> dict[str, Note]:
        notes = [note for note in map(self._note, self._summary_ids()) if note.item.text]
        share = _SUMMARIES_SHARE if self._search.overview or not self._drawn else _SUMMARY_SHARE
        if not notes or (each := int(budget * share) // len(notes)) < _LEAST_TOKENS:
            return {}
        return {
            note.item.id: replace(note, said=self._excerpts.summary(note.item.text, each))
            for note in notes
        }

    def _only_repeats(self, note: Note) -> bool:
        """An extract of pairs that can be recalled themselves gets only the room that is left."""
        summary, snapshot = note.item, self._snapshot
        if self._search.overview or isinstance(summary, Pair) or summary.method != "extractive":
            return False
        return all(id in snapshot and snapshot.state(id) == State.LIVE for id in summary.sources)

    def _briefs(self, tokens: int) -> dict[str, Note]:
        """Every pooled pair in brief. None of it depends on the seed."""
        briefs = {}
        for rank, note in enumerate(self._pool):
            pair = note.item
            if isinstance(pair, Pair) and pair.text:
                asked_for = self._intent.of_replies and rank < _REPLIES_IN_BRIEF
                with_reply = asked_for or self._excerpts.needs_reply(pair)
                reply = self._excerpts.reply(pair, tokens if with_reply else 0)
                briefs[pair.id] = replace(note, said=self._excerpts.said(pair, tokens), reply=reply)
        return briefs

    def _costs(self, briefs: dict[str, Note]) -> dict[str, int]:
        """Each mention bears a share of its day's heading."""
        sharing = Counter(heading_key(note.item) for note in self._pool)
        return {
            id: sum(
                self._excerpts.size(s.text) + _SPEAKER_TOKENS for s in (n.said, n.reply) if s.text
            )
            + -(-_HEADING_TOKENS // sharing[heading_key(n.item)])
            for id, n in briefs.items()
        }

    def _replies_share(self) -> float:
        has_long = any(is_long(note.item) for note in self._pool[: self._settings.n])
        return _REPLIES_SHARE if has_long and not self._intent.of_inputs else _LEAST_SHARE

    def _fill_out(self, plan: _Plan, drawn: list[str]) -> None:
        """The drawn pairs share what is left: their replies' passages, and more of a long input."""
        spare = -plan.over()
        for done, id in enumerate(drawn):
            note = plan.notes[id]
            assert isinstance(note.item, Pair)
            share = spare // (len(drawn) - done)
            if not note.reply.text:  # a few whole passages say more than many scraps
                later = (len(drawn) - done - 1) * (_LEAST_TOKENS + 10)
                share = max(share, min(spare - later, _BRIEF_TOKENS + 10))
            if (fuller := self._fuller(note, note.item, share - 10)) != note:
                plan.notes[id] = fuller
                if (over := plan.over()) > 0:
                    plan.notes[id] = note
                else:
                    spare = -over

    def _fuller(self, note: Note, pair: Pair, more: int) -> Note:
        said, had = note.said, likely_tokens(note.said.text)
        most = max(_PASSAGES_TOKENS, self._settings.recall_tokens // 8)
        if not said.whole and (extra := more - (most if pair.reply else 0) // 2) > _LEAST_TOKENS:
            said = self._excerpts.said(pair, had + min(extra, most))
        tokens = more - (likely_tokens(said.text) - had) + likely_tokens(note.reply.text)
        reply = self._excerpts.reply(pair, min(tokens, most))
        is_better = reply.whole or (tokens >= _LEAST_TOKENS and more > 0)
        return replace(note, said=said, reply=reply if is_better else note.reply)

    def _note(self, id: str) -> Note:
        level, row = self._snapshot.locate(id)
        item = shown(self._snapshot, id, self._settings, self._search.queries[0].text)
        return Note(item, int(level.first[row]), Excerpt(), Excerpt())

    def _left_out(self, id: str) -> LeftOut:
        tokens = count_tokens(self._snapshot.get(id).text[:100_000])
        return LeftOut(section="recalled", tokens=tokens, reason="There was no room for it.", id=id)


def _excerpts(snapshot: Snapshot, search: Search, settings: Settings) -> Excerpts:
    """The same question is often laid out again and again, under other settings."""
    query = search.queries[0]
    latest: dict[str, Excerpts] = snapshot.cached("latest excerpts", dict)
    if (found := latest.get(query.text)) is None:
        assert search.now is not None
        match = Match(snapshot.pairs, query, search.now, day_first=settings.day_first)
        found = Excerpts(match.keywords.rarities())
        latest.clear()
        latest[query.text] = found
    return found
