"""Turns whose reply denied knowing what the store held."""

from dataclasses import replace
from math import log

from recallscope.audit.diagnose.asked_for import unmentioned
from recallscope.audit.diagnose.problems import Problem, Sighting
from recallscope.audit.diagnose.profile_answers import answering, sole_matters
from recallscope.audit.drift.wording import quoted
from recallscope.audit.replayer import Outcome, past_replayer, typed_replayer
from recallscope.audit.verdicts import rule
from recallscope.audit.why_not import why_not_memory
from recallscope.reading.read import Reader
from recallscope.recall.postings import Postings
from recallscope.recall.weakness import weakness
from recallscope.records.memory import Pair, format_time
from recallscope.records.recall import ABOUT_THE_PAST
from recallscope.records.sides import said
from recallscope.records.trace import Trace
from recallscope.runtime import Runtime
from recallscope.settings import Settings
from recallscope.store.snapshot import Snapshot
from recallscope.text.passages import passages, pieces
from recallscope.text.sentences import sentences
from recallscope.text.words import query_words, words

_READ = 12  # of the best candidates
_COVERED = 0.42  # of a question's words, the rare ones weighing more
_ASKED = 3  # the weight of the words in the question itself, against those that lead up to it
_IN_A_REPLY = 0.7  # a long reply has many words by chance
_QUOTED_TOKENS = 45
_SHARED_CAUSES = ("not_on_route", "declined")


def denies(reader: Reader, trace: Trace) -> bool:
    """Whether the reply to a question opens by saying that the assistant does not know."""
    read = reader.read(trace.input)
    return (read.asks or read.kind in ABOUT_THE_PAST) and reader.denies(trace.reply)


def usual_search(runtime: Runtime, trace: Trace) -> tuple[Snapshot, Outcome]:
    """The turn's input on memory as it stood, under the default settings and with no history."""
    then = runtime.store.snapshot(trace.search.position)
    settings = Settings(temperature=0, day_first=trace.settings.day_first)
    replayer = typed_replayer(then, runtime.embedder, settings, trace.input, now=trace.time)
    return then, replayer.as_it_was()


def denial(runtime: Runtime, trace: Trace, *, with_remedy: bool) -> Sighting | None:
    """None if memory had no answer either."""
    then, usual = usual_search(runtime, trace)
    entered = _by_profile(then, usual, trace)
    if not (holder := entered or _holder(then, usual, trace)):
        return None
    told = f"It denied knowing the answer to {quoted(trace.input)}"
    source = f"{quoted(_passage(holder, trace.input), 240)} ({format_time(holder.time)})"
    doubt = "" if entered else _doubt(trace.input, holder, usual)
    problem = Problem(kind="missed", sentence="", turn=trace.id, memory=holder.id, doubt=doubt)
    prompt = trace.prompt
    # An entry of the profile may rest on the same pair, and be about something else.
    asked = set() if sole_matters(trace.input) else set(query_words(trace.input))
    stated = [
        one.source for one in prompt.profile if asked.intersection(words(_entry(then, one.id)))
    ] + [one.source for one in answering(then, trace.input, prompt.profile)]
    if holder.id in (*prompt.sent, *prompt.history, *stated):
        sentence = f"{told}, although its prompt held {source}."
        remedy = "Recall did its part. Try a smaller recall budget, or a stronger model."
        return Sighting(
            replace(problem, kind="ignored", sentence=sentence, remedy=remedy), holder.id
        )
    replayer = past_replayer(runtime, trace)
    outcome = replayer.as_it_was()
    ruling = rule(replayer, outcome, holder)
    sentence = f"{told}, but the store held this on the matter: {source}. {ruling.sentence}"
    problem = replace(problem, sentence=sentence)
    if with_remedy:
        today = runtime.store.snapshot()
        why = why_not_memory(replayer, outcome, today, holder.id)
        if why.remedy and why.remedy.changes.keys() & trace.settings.differences(today.settings):
            problem = replace(problem, remedy="The setting that caused it has been changed since.")
        elif why.remedy:
            problem = replace(problem, remedy=why.remedy.sentence, changes=why.remedy.changes)
    is_shared = ruling.verdict in _SHARED_CAUSES
    return Sighting(problem, (ruling.verdict, trace.settings.route) if is_shared else holder.id)


def _doubt(question: str, holder: Pair, usual: Outcome) -> str:
    """Why the denial may be right, although the subject was discussed."""
    if sole_matters(question):  # one word, as "live", is said of other people too
        return "The profile has no entry on this, so the denial may be right."
    rating = next((one.rating for one in usual.search.candidates if one.id == holder.id), None)
    text = holder.text if rating and rating.with_reply else said(holder)
    if lacking := unmentioned(question, text):
        return f"That memory does not speak of any {lacking}, so the denial may be right."
    return ""


def _passage(holder: Pair, question: str) -> str:
    """The part of a long input that bears on the question."""
    wanted = dict.fromkeys(query_words(question), 1.0)
    parts = pieces(holder.input or holder.reply, wanted, verbatim=True)
    return passages(parts, wanted, _QUOTED_TOKENS)


def _entry(then: Snapshot, id: str) -> str:
    row = then.profile.row(id)
    return "" if row is None else then.profile[row].text


def _by_profile(then: Snapshot, usual: Outcome, trace: Trace) -> Pair | None:
    """An entry such as "I am a nurse" answers "What is my job?" with no word in common."""
    sources = (then.get(one.source) for one in answering(then, trace.input, usual.prompt.profile))
    return next((one for one in sources if isinstance(one, Pair) and one.text), None)


def _holder(then: Snapshot, usual: Outcome, trace: Trace) -> Pair | None:
    """The pair that states most of what was asked about; of those alike, one that was sent."""
    pairs, index = then.pairs, Postings.of(then.pairs)
    asked = query_words(
        " ".join(one for one in sentences(trace.input) if one.endswith(("?", "？")))
    )
    rarity = {
        term: log(1 + pairs.size / max(len(index.find(term, pairs.size)[0]), 1))
        * (_ASKED if term in asked else 1)
        for term in query_words(trace.input)
    }
    if not rarity or usual.search.declined:
        return None

    def covered(text: str) -> float:
        return sum(rarity[term] for term in rarity.keys() & words(text)) / sum(rarity.values())

    ids = [one.id for one in usual.search.candidates if one.kind == "pair"][:_READ]
    rows = [then.locate(id)[1] for id in ids if id not in trace.short_term.abandoned]
    weak = weakness(pairs)
    stating = pairs.take([row for row in rows if weak[row] < 0.5])
    shares = {
        pair: max(covered(said(pair)), _IN_A_REPLY * covered(pair.text) - (1 - _IN_A_REPLY) / 2)
        for pair in stating
    }
    best = max(shares.values(), default=0)
    # Other words than the question's may still be the answer, if recall is sure of them.
    is_sure = not usual.search.doubtful and best > (0 if len(rarity) <= 4 else _COVERED / 2)
    if best < _COVERED and not is_sure:
        return None
    good = [pair for pair in stating if shares[pair] >= best - 0.05]
    return next((pair for pair in good if pair.id in trace.prompt.sent), good[0])
