"""The default packer: short dated notes in time order, each with its later versions."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import timedelta
from itertools import groupby
from math import inf

from recallscope.context.draft import Draft
from recallscope.context.pack import Recalled
from recallscope.context.packers.whole import heading
from recallscope.context.profile_text import ProfileText
from recallscope.profile.corrections import shown
from recallscope.recall.draw import is_sent_if_drawn, most_associations, spends_share
from recallscope.recall.excerpts import SAID_TOKENS, SUMMARY_TOKENS, Excerpts, Note
from recallscope.recall.match import Match
from recallscope.recall.timeline import LINE_TOKENS
from recallscope.records.memory import FACTS, Pair, format_day, format_weekday
from recallscope.records.messages import LeftOut, Spending
from recallscope.records.recall import Candidate, Search
from recallscope.store.snapshot import Snapshot
from recallscope.text.dates import named_spans
from recallscope.text.day_words import in_english
from recallscope.text.sentences import sentences
from recallscope.text.tokens import GAP, clip_tokens, count_tokens, likely_tokens

ASSOCIATIONS = (
    "Loose associations from other conversations. They are not about this request. Draw on one "
    "if it gives you a fresh idea, and otherwise ignore them."
)
_HEADING_TOKENS = 10
_LEAST_TOKENS = 24  # a shorter excerpt says too little
_SUMMARIES_SHARE, _SUMMARY_SHARE = 0.7, 0.5
_CORRECTION_TOKENS = 70
_USUAL_NOTE_COUNT = 24  # with room for more notes than this, each gets longer instead
_BEST_PAIR_FACTOR = 2  # it gets this much more room if its reply is what was asked for


def pack(draft: Draft, search: Search, room: int, profile: ProfileText) -> Recalled:
    """Within the share of the budget that the input is worth, and within `room`."""
    ceiling = draft.settings.recall_tokens
    ceiling = min(max(ceiling - profile.tokens, ceiling // 4), max(room, 0))
    notes, most = _Notes(draft, search, profile), ceiling
    while True:  # a note's later versions come with it and may overflow, so shrink until all fit
        recalled = notes.within(ceiling)
        if (size := count_tokens(recalled.text)) > max(room, 0):
            ceiling = min(ceiling - 1, ceiling * room * 19 // (size * 20))
        elif (excess := likely_tokens(recalled.text) - most) > 0:
            ceiling -= excess
        else:
            return notes.within(ceiling, draft.omitted) if draft.omitted else recalled


class _Notes:
    """The lines of every memory that may be sent. None of them depends on the seed."""

    def __init__(self, draft: Draft, search: Search, profile: ProfileText) -> None:
        snapshot, settings = self._snapshot, self._settings = draft.snapshot, draft.settings
        self._search, self._profile = search, profile
        kind = search.reading.kind if search.reading else ""
        match = Match(snapshot.pairs, search.queries[0], draft.time, kind)
        self._excerpts = Excerpts.of(match, snapshot, settings)
        self._pool = {one.id: one for one in search.candidates if one.fate != "near_duplicate"}
        self._timeline = {
            id: one.rating
            for id, one in self._pool.items()
            if one.rating and one.rating.ground == "timeline"
        }
        self._days = {format_day(snapshot.get(id).time) for id in self._timeline}

    def within(self, ceiling: int, omitted: str | None = None) -> Recalled:
        """The N drawn pairs may take all of `ceiling`; further ones stop at the input's share."""
        search, budget = self._search, self._settings.recall_tokens
        usual = max(SAID_TOKENS, budget // _USUAL_NOTE_COUNT)
        tokens = max(min(usual, ceiling // 4), _LEAST_TOKENS)
        summaries = self._summaries(ceiling)
        for_summaries = sum(
            likely_tokens(text) + 2 * _HEADING_TOKENS for text in summaries.values()
        )
        worth = int(self._settings.recall_tokens * search.share) - self._profile.tokens
        room = max(min(worth, ceiling) - for_summaries, 0)
        lines = {id: self._lines(one, tokens) for id, one in self._sendable().items()}
        lines |= self._timeline_lines(room)
        costs = self._costs(lines)

        drawn = [id for id in self._pool if id in search.drawn and self._should_send(id, lines)]
        extra = list(filter(self._is_association, drawn))[most_associations(self._settings) :]
        drawn = [id for id in drawn if id not in extra or search.bar is None]
        kept, spent = [], 0
        for id in drawn:
            if spent + costs[id] <= ceiling - for_summaries:
                kept.append(id)
                spent += costs[id]
        spent = sum(costs[id] for id in kept if spends_share(self._pool[id], search))
        mentioned = []
        for id in (id for id in search.following if lines.get(id)):
            if (spent := spent + costs[id]) > room:
                break
            mentioned.append(id)
        updates = (later for id in (*kept, *mentioned) for later in self._updates(id))
        mentioned += [id for id in dict.fromkeys(updates) if lines.get(id)]
        mentioned = [id for id in dict.fromkeys(mentioned) if id not in (*kept, omitted)]
        ranked = [id for id in (*kept[:1], *summaries, *kept[1:]) if id != omitted]
        texts = {id: summaries.get(id) or lines[id] for id in (*ranked, *mentioned)}
        cut = tuple(id for id in (*drawn, *self._summary_ids()) if id not in (*kept, *summaries))
        text = self._laid_out(texts)
        return Recalled(
            text=text,
            ids=tuple(ranked),
            cut=cut,
            left_out=tuple(map(self._left_out, cut)),
            mentioned=tuple(mentioned),
            shortened=tuple(id for id in texts if not self._is_whole(id, texts[id])),
            spending=Spending(
                budget=ceiling,
                spent=likely_tokens(text),
                room=room,
                costs=costs,
                room_for_drawn=ceiling - for_summaries,
            ),
        )

    def _sendable(self) -> dict[str, Candidate]:
        """All that was rated, since the odds are worked out for other temperatures too."""
        is_open = self._search.bar is None
        return {
            id: one
            for id, one in self._pool.items()
            if (one.rating or one.association or is_open) and id not in self._timeline
        }

    def _timeline_lines(self, room: int) -> dict[str, str]:
        """As long as they can be for all to fit, but never shorter than `LINE_TOKENS`."""
        room -= len(self._timeline) * self._heading_tokens(next(iter(self._timeline), ""))
        for tokens in (SAID_TOKENS, 2 * LINE_TOKENS, 3 * LINE_TOKENS // 2, LINE_TOKENS):
            lines = {}
            for id, rating in self._timeline.items():
                row = self._snapshot.locate(id)[1]
                note = self._excerpts.line(row, tokens, with_reply=rating.with_reply)
                lines[id] = _with_speakers(note)
            if sum(map(likely_tokens, lines.values())) <= room:
                break
        return lines

    def _heading_tokens(self, id: str) -> int:
        """The lines of a timeline share their days' headings."""
        if id not in self._timeline:
            return _HEADING_TOKENS
        return 1 + _HEADING_TOKENS * len(self._days) // len(self._timeline)

    def _should_send(self, id: str, lines: dict[str, str]) -> bool:
        is_wanted = is_sent_if_drawn(self._pool[id], self._search, self._settings.temperature)
        return is_wanted and bool(lines.get(id))

    def _updates(self, id: str) -> tuple[str, ...]:
        return rating.updates if (rating := self._pool[id].rating) else ()

    def _lines(self, candidate: Candidate, tokens: int) -> str:
        row, rating = self._snapshot.locate(candidate.id)[1], candidate.rating
        with_reply = rating.with_reply if rating else self._search.bar is None
        if with_reply and rating and candidate.id == next(iter(self._pool)):
            tokens *= _BEST_PAIR_FACTOR
        pair = self._excerpts.pair(row)
        note = self._excerpts.note(row, with_reply=with_reply, tokens=tokens)
        if rating and rating.corrected and pair.reply.strip() != note.reply:
            note = replace(note, reply=_opening(pair.reply))
        said = note.said + _days_meant(note, pair, day_first=self._settings.day_first)
        return _with_speakers(replace(note, said=said))

    def _costs(self, lines: dict[str, str]) -> dict[str, int]:
        """Each pair pays for a heading, and for the later versions that come with it."""
        own = {id: likely_tokens(t) + self._heading_tokens(id) for id, t in lines.items() if t}
        extra = {id: size for id, size in own.items() if not self._pool[id].relevant}
        return {id: own[id] + sum(extra.get(u, 0) for u in self._updates(id)) for id in own}

    def _summary_ids(self) -> list[str]:
        ids = self._search.overview or [self._search.summary or ""]
        return [id for id in ids if id and self._snapshot.get(id).text]

    def _summaries(self, ceiling: int) -> dict[str, str]:
        ids, request = self._summary_ids(), self._search.queries[0].text
        share = _SUMMARIES_SHARE if self._search.overview else _SUMMARY_SHARE
        each = int(ceiling * share) // max(len(ids), 1) - 2 * _HEADING_TOKENS
        if each < _LEAST_TOKENS:
            return {}
        each = each if self._search.overview else min(each, SUMMARY_TOKENS)
        texts = {id: shown(self._snapshot, id, self._settings, request).text for id in ids}
        return {id: self._excerpts.summary(text, each) for id, text in texts.items()}

    def _laid_out(self, texts: dict[str, str]) -> str:
        """What is relevant, and then the associations under a heading of their own."""
        associations = {id: text for id, text in texts.items() if self._is_association(id)}
        relevant = self._by_day({id: text for id, text in texts.items() if id not in associations})
        if not associations:
            return relevant
        loose = f"{ASSOCIATIONS}\n{self._by_day(associations)}"
        return f"{relevant}\n\n{loose}" if relevant else loose

    def _is_association(self, id: str) -> bool:
        return id in self._pool and self._pool[id].association

    def _by_day(self, texts: dict[str, str]) -> str:
        """Summaries, and then the pairs under one heading for each day."""
        snapshot = self._snapshot
        items = [snapshot.get(id) for id in _in_order(snapshot, texts)]
        blocks = [f"{heading(one)}\n{texts[one.id]}" for one in items if not isinstance(one, Pair)]
        pairs = (one for one in items if isinstance(one, Pair))
        for day, some in groupby(pairs, lambda pair: format_day(pair.time)):
            blocks.append("\n".join([f"[{day}]", *(texts[pair.id] for pair in some)]))
        return "\n".join(blocks)

    def _is_whole(self, id: str, text: str) -> bool:
        return all(line.strip() in text for line in self._snapshot.get(id).text.split("\n"))

    def _left_out(self, id: str) -> LeftOut:
        tokens = count_tokens(self._snapshot.get(id).text[:100_000])
        return LeftOut(section="recalled", tokens=tokens, reason="There was no room for it.", id=id)


def _with_speakers(note: Note) -> str:
    sides = (("Assistant", note.asked), ("User", note.said), ("Assistant", note.reply))
    return "\n".join(f"{speaker}: {text}" for speaker, text in sides if text)


def _in_order(snapshot: Snapshot, ids: Iterable[str]) -> list[str]:
    """By time, but by arrival within a conversation, since imported times can go backwards."""
    latest: dict[object, float] = {}
    keys = {}
    for arrival, id in sorted((_arrival(snapshot, id), id) for id in ids):
        item = snapshot.get(id)
        is_chat = isinstance(item, Pair) and item.conversation != FACTS.id
        thread = item.conversation if is_chat else (id,)
        latest[thread] = max(latest.get(thread, -inf), snapshot.time_key(id)[0])
        keys[id] = latest[thread], arrival
    return sorted(keys, key=keys.__getitem__)


def _arrival(snapshot: Snapshot, id: str) -> int:
    level, row = snapshot.locate(id)
    return int(level.first[row])


def _opening(reply: str) -> str:
    opening = clip_tokens(" ".join(sentences(reply[:1000])[:2]), _CORRECTION_TOKENS)
    return opening if opening == reply.strip() else f"{opening} {GAP}"


def _days_meant(note: Note, pair: Pair, *, day_first: bool) -> str:
    """Spell out the date of a day such as `yesterday`, since a model works that out badly."""
    days = list(_relative_days(note.said, pair, day_first))
    return f" (That day is {' or '.join(days)}.)" if 0 < len(days) <= 2 else ""


def _relative_days(said: str, pair: Pair, day_first: bool) -> Iterator[str]:
    if pair.time is None:
        return
    text, today = in_english(said), pair.time.date()
    spans, later = (
        named_spans(text, day, day_first=day_first, ahead=True)
        for day in (today, today + timedelta(weeks=1))
    )
    # A day is relative if it moves when the date of speaking does. Skip texts that name a date.
    moving = [a for a, b in zip(spans, later, strict=False) if b.first - a.first == timedelta(7)]
    if len(moving) == len(spans) and all(one.first == one.last for one in spans):
        for day in dict.fromkeys(one.first for one in moving if one.first != today):
            yield format_weekday(day)
