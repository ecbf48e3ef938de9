"""Replies that gave an old value, although the user had since stated a new one."""

import re
from collections.abc import Iterator

from recallscope.audit.diagnose.asked_for import asked_for
from recallscope.audit.diagnose.problems import Problem, Sighting
from recallscope.audit.drift.wording import quoted
from recallscope.profile.entries import profile_of
from recallscope.records.memory import Pair, format_time
from recallscope.records.trace import Trace
from recallscope.store.snapshot import Snapshot
from recallscope.text.calendar import MONTH
from recallscope.text.markdown import rough_prose
from recallscope.text.names import key_terms, lacks
from recallscope.text.sentences import sentences
from recallscope.text.words import query_words, words

_CLAIM = 400  # characters; an answer comes first
_LONGEST_QUESTION = 400
_MOST_VALUES = 3
_YES_OR_NO = re.compile(r"\W*(?:have|has|had|did|do|am|was) (?:i|we|my)\b", re.IGNORECASE)
_OF_THE_PAST = re.compile(
    r"\b(?:used? to|previous(?:ly)?|former(?:ly)?|original(?:ly)?|initial(?:ly)?|at first|back then"
    r"|my old|before(?: that)?\W*$)|以前|原来",
    re.IGNORECASE,
)
_FORMERLY = (
    r"\b(?:from|instead of|rather than|not|no longer|was|were|used to be|previous\w*|old"
    r"|original\w*)\b(?:(?! to | now )[^,;]){0,25}?"
)
_DAY = re.compile(
    rf"\b(?:(?:{MONTH})\.? \d\d?|\d\d? (?:{MONTH})|\d\d?(?:st|nd|rd|th))\b", re.IGNORECASE
)
_READ = 20  # of the best candidates
_ON_THE_MATTER = 0.4  # of the question's words
_Change = tuple[str, str, Pair]  # the old words, the new ones, and the pair that has those


def stale(then: Snapshot, trace: Trace) -> Sighting | None:
    """`then` is memory as the turn found it."""
    if _OF_THE_PAST.search(trace.input[:_LONGEST_QUESTION]):
        return None
    for old, new, pair in (*_by_profile(then, trace), *_by_values(then, trace)):
        was_sent = pair.id in (*trace.prompt.sent, *trace.prompt.history)
        problem = Problem(
            kind="superseded",
            sentence=f"Its reply to {quoted(trace.input)} went by {quoted(old, 120)}, although "
            f"you had later said {quoted(new, 120)} ({format_time(pair.time)}).",
            turn=trace.id,
            memory=pair.id,
            remedy=f"The later statement was {'' if was_sent else 'not '}in the prompt. If it "
            "replaces the earlier one, edit or prune that, so that it cannot be recalled.",
        )
        return Sighting(problem, pair.id)
    return None


def _by_profile(then: Snapshot, trace: Trace) -> Iterator[_Change]:
    profile = profile_of(then)
    asked, told = set(words(trace.input)), set(words(trace.reply))
    for old_id, later in list(profile.changes.updates.items()):
        old, new = profile.by_id[old_id], profile.by_id[profile.changes.latest(later[-1])]
        was, now = (set(words(" ".join(key_terms(one.text)) or one.text)) for one in (old, new))
        gone, come = was - now, now - was
        source = then.get(new.source)
        is_used = gone and come and gone <= told - asked and not come <= told
        if is_used and isinstance(source, Pair):
            yield old.text, new.text, source


def _by_values(then: Snapshot, trace: Trace) -> Iterator[_Change]:
    """A name or number of the answer, for which a later sentence on the matter has another."""
    asked, claim = set(query_words(trace.input)), rough_prose(trace.reply)[:_CLAIM]
    if not asked or len(trace.input) > _LONGEST_QUESTION:
        return
    values = lacks(trace.input, key_terms(claim))
    # An essay names many things in passing, and a yes or no rests on no one value.
    if not 0 < len(values) <= _MOST_VALUES or _YES_OR_NO.match(trace.input):
        return
    ids = [one.id for one in trace.search.candidates[:_READ]] + list(trace.prompt.history)
    pairs = [one for one in map(then.get, dict.fromkeys(ids)) if isinstance(one, Pair)]
    pairs.sort(key=lambda one: then.time_key(one.id))
    lines = [
        (line, pair)
        for pair in pairs
        if not then.pairs.asking[then.locate(pair.id)[1]]
        for line in sentences(pair.input[:2000])
        if len(asked.intersection(words(line))) >= max(_ON_THE_MATTER * len(asked), 1)
    ]
    # The 3 of "May 3" neither affirms nor replaces that of "3 pm".
    stated = [line if _DAY.search(claim) else _DAY.sub(" ", line) for line, _ in lines]
    wanted = set(words(" ".join(asked_for(trace.input))))
    for value in values:
        holding = [at for at, line in enumerate(stated) if not lacks(line, [value])]
        if not holding:
            continue
        old, source = lines[holding[0]]
        # A later line that has the value affirms it, unless it is as in "from 12 to 19 June".
        affirmed = max(at for at in holding if at == holding[0] or not _drops(lines[at][0], value))
        named = wanted.intersection(words(old))  # a price does not replace a budget
        for (line, pair), bare in list(zip(lines, stated, strict=True))[affirmed + 1 :]:
            kind = [term for term in key_terms(bare) if term[0].isdigit() == value[0].isdigit()]
            fresh = lacks(f"{old} {trace.input}", kind)
            is_later = pair is not source and (not named or named.intersection(words(line)))
            if is_later and fresh and lacks(trace.reply, fresh) == fresh:
                yield old, line, pair
                return


def _drops(line: str, value: str) -> bool:
    """Whether a line gives a value as one that no longer holds."""
    return re.search(rf"{_FORMERLY}\b{re.escape(value)}\b", line, re.IGNORECASE) is not None
