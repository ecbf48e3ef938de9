"""Which pairs get a close reading, and what it changes in the profile."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from recallscope.models.chat import ChatRequest, complete
from recallscope.profile.corrections import corrected
from recallscope.profile.entries import profile_of
from recallscope.profile.first_reading import FirstReading, has_secret, pairs_before
from recallscope.profile.vectors import try_to_embed_entries
from recallscope.profile.withholding import overlaps
from recallscope.reading import close
from recallscope.reading.prose import clauses
from recallscope.reading.statements import LONGEST_QUOTE
from recallscope.records.memory import FACTS, Pair, State
from recallscope.records.profile import ProfileMark, Statement, statement_of
from recallscope.records.progress import OnProgress, Progress, ignore_progress
from recallscope.records.readings import REQUESTS, PairReading, Sentence
from recallscope.runtime import Runtime
from recallscope.store.snapshot import Snapshot
from recallscope.text.secrets import mask_secrets
from recallscope.text.sentences import QUESTION_MARKS
from recallscope.text.words import words

STAGE = "Reading closely"
_SURE_JOKE = 0.5
_MAY_STATE = 0.2  # the least `Sentence.states` for which a message gets a close reading
_READ = 700  # characters
_EARLIER, _KNOWN = 2, 3  # inputs and entries that the model sees
_ANSWER_TOKENS = 240
# Only these verdicts withdraw an entry, since a small model often calls a terse statement a joke.
_FICTIONAL = ("pretend", "exercise")
_READABLE = ("", "leans")  # the values of `Sentence.barred` that allow a close reading


@dataclass(frozen=True, kw_only=True)
class ReadingEstimate:
    """What a close reading of the imported pairs would take."""

    pairs: int  # that may state something, and have had none
    seconds: float | None  # at the pace of this store's close readings; None before the first


def due(snapshot: Snapshot, *, imported: bool = False) -> list[Pair]:
    """Typed turns oldest first, so that updates follow in order; imported pairs newest first."""
    pairs, settings = snapshot.pairs, snapshot.settings
    if imported:
        rows = pairs.in_time_order((pairs.live & ~pairs.said_here).nonzero()[0])[::-1]
    elif settings.profile and settings.profile_by_model and settings.backend != "builtin":
        mark = snapshot.note(ProfileMark, "model")
        is_new = pairs.log_position > (mark.position if mark else 0)
        rows = (pairs.live & pairs.said_here & is_new).nonzero()[0]
    else:
        return []
    return snapshot.cached(
        ("due readings", imported),
        lambda: [p for p in pairs.take(rows) if _needs_close_reading(snapshot, p)],
    )


def estimate(snapshot: Snapshot) -> ReadingEstimate:
    """How long a close reading of the imported pairs would take."""
    took = [one.seconds for one in snapshot.notes(PairReading).values() if one.model]
    count = len(due(snapshot, imported=True))
    return ReadingEstimate(pairs=count, seconds=count * fmean(took) if took else None)


def read_closely(
    runtime: Runtime,
    pairs: Sequence[Pair],
    cancelled: Callable[[], bool] | None = None,
    progress: OnProgress = ignore_progress,
) -> int:
    """Each reading is committed as it comes, so the work can stop at any time."""
    start = time.monotonic()
    for done, pair in enumerate(pairs):
        left = (time.monotonic() - start) / done * (len(pairs) - done) if done else None
        progress(Progress(STAGE, done, len(pairs), left))
        _read(runtime, pair, cancelled)
    return len(pairs)


def _needs_close_reading(snapshot: Snapshot, pair: Pair) -> bool:
    reading = snapshot.note(PairReading, pair.id)
    if reading is None or reading.model or reading.playing or pair.conversation == FACTS.id:
        return False
    if any(one.kind in REQUESTS for one in reading.sentences):
        return False
    return any(_may_state(one) and one.barred in _READABLE for one in reading.sentences)


def _may_state(sentence: Sentence) -> bool:
    return sentence.states >= _MAY_STATE or sentence.kind == "detail"


def _is_ruled_out(sentence: Sentence, text: str) -> bool:
    """A small model finds facts in jokes and bare questions, so the first reading vetoes those."""
    is_one_clause = len(clauses(text, (sentence.start, sentence.end))) == 1
    has_mark = text[sentence.end - 1] in QUESTION_MARKS
    is_question = sentence.kind == "question" and has_mark and is_one_clause
    return is_question or (sentence.kind == "joke" and sentence.confidence >= _SURE_JOKE)


def _read(runtime: Runtime, pair: Pair, cancelled: Callable[[], bool] | None) -> None:
    before = runtime.store.snapshot()
    if not (_is_still_due(before, pair) and (reading := before.note(PairReading, pair.id))):
        return

    def shown(one: Pair) -> str:
        return mask_secrets(corrected(before, one).input, known=before.passwords)

    message = shown(pair)
    if len(message) > _READ:
        stating = (s for s in reading.sentences if _may_state(s))
        lines = (pair.input[one.start : one.end] for one in stating)
        message = " ".join(line for line in lines if line in message)[:_READ]
    earlier = list(filter(None, map(shown, pairs_before(before, pair, _EARLIER))))
    known = _update_candidates(before, FirstReading(before, runtime.embedder), pair)
    settings, texts = before.settings, [mask_secrets(one.text) for one in known]
    request = ChatRequest(
        messages=close.request(message, earlier, texts),
        context_tokens=settings.context_tokens,
        reply_tokens=_ANSWER_TOKENS,
        purpose="profile",
        options={"temperature": 0},
        format=close.schema(len(known)),
        cancelled=cancelled,
    )
    model, start = runtime.chat_model(settings), time.monotonic()
    verdict, found = close.checked(complete(model, request).text, message, [*earlier, *texts])
    seconds = round(time.monotonic() - start, 2)
    with runtime.store.transaction() as transaction:
        now = transaction.snapshot
        # The model's wording may quote text that was forgotten while it was answering.
        if not _is_still_due(now, pair) or now.erased_at != before.erased_at:
            return
        transaction.add(replace(reading, model=model.name, verdict=verdict, seconds=seconds))
        transaction.add(
            *_entries(now, FirstReading(now, runtime.embedder), pair, verdict, found, known)
        )
        if now.pairs.said_here[row := now.locate(pair.id)[1]]:
            transaction.add(ProfileMark(id="model", position=int(now.pairs.log_position[row])))
    try_to_embed_entries(runtime)


def _is_still_due(snapshot: Snapshot, pair: Pair) -> bool:
    is_live = snapshot.state(pair.id) == State.LIVE and snapshot.get(pair.id) == pair
    return is_live and _needs_close_reading(snapshot, pair)


def _update_candidates(snapshot: Snapshot, first: FirstReading, pair: Pair) -> list[Statement]:
    """Earlier entries that the pair may update: linked ones, the chat's latest, similar ones."""
    profile, key = profile_of(snapshot), snapshot.time_key
    own = profile.by_source.get(pair.id, [])
    earlier = {one.id: one for one in profile.standing if key(one.source) < key(pair.id)}
    linked = [other.id for one in own for other in first.links.updated_by(one)]
    alike = first.links.rivals(statement_of(pair, "fact", pair.input[:_READ]))
    recent = {one.id for one in pairs_before(snapshot, pair, _EARLIER)}
    latest = [id for id, one in earlier.items() if one.source in recent][-1:]
    ids = dict.fromkeys([*linked, *latest, *(one.id for one in alike)])
    return [earlier[id] for id in ids if id in earlier][:_KNOWN]


def _entries(
    snapshot: Snapshot,
    first: FirstReading,
    pair: Pair,
    verdict: str,
    found: Sequence[close.Found],
    known: Sequence[Statement],
) -> Iterator[Statement]:
    """The model's statements take the place of the first reading's. Decided entries stay."""
    profile = profile_of(snapshot)
    own = profile.by_source.get(pair.id, [])
    is_open = {e.id: e.status == "found" and e.found_by != "hand" and not e.is_hidden for e in own}
    if verdict in _FICTIONAL:
        yield from (replace(one, status="withdrawn") for one in own if is_open[one.id])
    context = [(one.id, one.input) for one in pairs_before(snapshot, pair, _EARLIER)]
    context += [(id, one.text) for one in known for id in (one.source, *one.worded_from)]
    reused: set[str] = set()
    for one, changes in _joined_by_sentence(snapshot, pair, found, own):
        same = [entry for entry in own if overlaps(entry.quote, one.quote)]
        is_secret = has_secret(f"{one.quote}\n{one.wording}", pair.input)
        if is_secret or not all(is_open[entry.id] for entry in same):
            continue
        new = first.entry(pair, same[0].kind if same else one.kind, one.quote, changes=changes)
        if new.status == "found":
            new = replace(new, text=one.wording or one.quote, wording=one.wording)
        added = set(words(f"{one.wording} {one.about}")).difference(words(pair.input))
        borrowed = {id for id, text in context if not added.isdisjoint(words(text))}
        new = replace(new, found_by="model", about=one.about, worded_from=tuple(sorted(borrowed)))
        if free := [entry for entry in same if entry.id not in reused]:
            reused.add(free[0].id)
            was = free[0]
            new = replace(new, id=was.id, until=new.until or was.until)
            new = replace(new, overruled_by=was.overruled_by, holds_beside=was.holds_beside)
        old = known[one.updates] if one.updates is not None and one.updates < len(known) else None
        if old and _surely_replaces(old, new):
            new = replace(new, replaces=(old.id,))
        elif old and (changes or first.links.are_alike(old, new)):
            new = replace(new, may_update=tuple(dict.fromkeys((*new.may_update, old.id))))
        yield new


def _joined_by_sentence(
    snapshot: Snapshot, pair: Pair, found: Sequence[close.Found], own: Sequence[Statement]
) -> Iterator[tuple[close.Found, bool]]:
    """One statement for each sentence, with whether it tells of a change.

    A small model cuts sentences into pieces that mean nothing alone, so they are joined again.
    They stay apart if a sentence gives several attributes, since those are updated one by one.
    """
    reading = snapshot.note(PairReading, pair.id)
    lines = {one.quote: one.changes for one in own}
    rules = set()
    for line in reading.sentences if reading else ():
        if line.may_be_rule:
            rules.add(pair.input[line.start : line.end])
        is_readable = line.barred in _READABLE and not _is_ruled_out(line, pair.input)
        if is_readable and line.end - line.start <= LONGEST_QUOTE:
            lines.setdefault(pair.input[line.start : line.end], line.changes)
    by_line: dict[str, dict[str, close.Found]] = {}
    for one in found:
        if said := next((line for line in lines if overlaps(line, one.quote)), ""):
            by_line.setdefault(said, {})[one.quote] = one
    mixed = {one.quote for one in own if len(one.attributes or ()) > 1}
    for said, parts in by_line.items():
        head, *rest = pieces = list(parts.values())
        if rest and said in mixed and all(one.quote in said for one in pieces):
            yield from ((one, lines[said]) for one in pieces)
            continue
        wordings = [one.wording for one in pieces]
        wording = "; ".join(wordings) if all(wordings) else ""
        updates = next((one.updates for one in pieces if one.updates is not None), None)
        kind = "fact" if head.kind == "rule" and said not in rules else head.kind
        yield replace(head, kind=kind, quote=said, wording=wording, updates=updates), lines[said]


def _surely_replaces(old: Statement, new: Statement) -> bool:
    """Whether both readings see an update, and the new entry covers all of the old one."""
    is_covered = (
        set(old.attributes or ()) <= set(new.attributes or ()) or len(old.attributes or ()) < 2
    )
    is_temporary = new.until is not None and new.kind != "plan"
    return old.id in new.may_update and new.changes and is_covered and not is_temporary
