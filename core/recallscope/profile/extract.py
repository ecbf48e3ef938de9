"""Finding what an input says of the user, with no model. Each find is a stretch of the input."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from recallscope.profile.own_prose import own_spans
from recallscope.profile.patterns import PATTERNS, RULE, Pattern, plain
from recallscope.profile.patterns.forms import any_of
from recallscope.records.profile import EntryKind
from recallscope.text.passwords import find_passwords
from recallscope.text.secrets import find_secrets
from recallscope.text.sentences import sentences

LONGEST_QUOTE = 320  # characters
_LEAD_IN = 100
_READ, _MOST_CLAUSES = 600, 40  # of a clause; of a sentence
_MOST = 40  # in one input; more is a document
_SIGNS = any_of(
    """i, im, my, me, we, our, you, your, always, never, ever, on, forward, future, only, stop, no,
    not, don, default, times, answers, replies, being, as"""
)
_MAY_HOLD = re.compile(rf"(?i)\b{_SIGNS}\b|[我请后每总始永律别再]|本人|作为")
_AUXILIARY = any_of("can, could, would, will, do, does, did, should, shall, is, are, am, have, has")
_ASKS = any_of(
    rf"""{_AUXILIARY} (?:you|i|we|it|there|that|this|my|the)\b, what\b, how\b, please\b, help me,
    (?:why|where|who|when|which)(?:'s| \w+)? (?:{_AUXILIARY}|to|about|if|you|i)\b,
    any (?:ideas?|tips?|suggestions?|advice|recommendations?|thoughts), suggest\b, recommend\b,
    (?:give|tell|show|find|write|make|let) (?:me|us|an?|some)\b, let's"""
)
_JOINS = any_of(
    """and, but, so, because, since, as, considering(?: that)?, given(?: that)?, though, although,
    also, plus, then"""
)
_BREAK = re.compile(
    r"(?i),(?!\d)\s*|[;:()，；：（）…]+\s*|\.{3,}\s*|\s[-–]\s|\s?—\s?"
    rf"|\s(?={_JOINS} (?:I\b|{_ASKS})|btw\b|by the way\b)"
)
# As in "virtual reality (VR) games".
_GLOSS = re.compile(r"\((?![^()]{0,60}\b(?:I|[Mm]y)\b)[^()]{1,60}\)")
_GIVES_REASON = re.compile(r"\b(?:because|since|as|so)\b|因为|所以")
_FILLER = any_of(
    """oh, ok, okay, well, hmm, btw, by the way, fyi, just so you know, remember(?: that)?,
    note(?: that)?"""
)
_LEAD = re.compile(rf"(?i)(?:\W|(?:{_JOINS}|{_FILLER})\b(?! an? ))*")
_REQUEST = re.compile(rf"(?i){_ASKS}|.*(?:吗|呢|什么|怎么|推荐|帮我|请问)")
# The business of the moment.
_BUSY = any_of(r"(?!living)\w+ing, not sure, unsure, stuck, worried, curious, stressed, confused")
_WISH = any_of("want, need, wonder, hope, think, guess, feel like")
_ASIDE = any_of("thanks, thank you, by the way, btw, anyway, please, you know, if that helps")
_PASSING = re.compile(
    rf"(?i)\bI(?:'m| am| was|'ve been| have been) (?:\w+ly |kinda |also |just |still )*{_BUSY}\b"
    rf"|\bI (?:just |also |really )?{_WISH} (?:to|you|some|help|if|advice|I)\b"
    rf"|\bI(?:'d| would) (?:like|love|appreciate)|\b{_ASIDE}\b|顺便|对了|我想|我要"
)
# What follows these is supposed, reported or asked about, and not stated.
_HEDGE = any_of(
    r"""if, unless, whether, suppose, say, says, said, thinks?, thought, claims?, assumes?, wish,
    maybe, perhaps, wrote, (?:tell|tells|telling|told) (?!you)\w+, do, did, should, can, could,
    would, will, might, shall, must, once, until, when, how, why, what, which, that"""
)
_NOT_STATED = re.compile(rf"(?i)\b{_HEDGE} $|(?:如果|假如|要是|说|以为)$")
_TELLS = re.compile(r"(?i)\b(?:know|note|remember|mention|mind|given|considering|you) that $")
_HEARSAY = re.compile(r"(?i)\b(?:(?<!I )(?:told me|said|says|wrote), I\b|used to say\b)")
_ORDERS = re.compile(r"(?i)(?:please )?(?:answer|reply|respond|use|do not|don't) ")
_SUPPOSING = any_of("if, what if, suppose, assuming, let's say, hypothetically, in the story")
_SUPPOSES = re.compile(rf"(?i)\W*(?:{_SUPPOSING}\b|如果|假如|要是)")
_SETS_THE_SCENE = re.compile(r"(?i)(?:as|due to|being|since|because|for)\b|.*(?:由于|因为)")
_NOW = any_of(
    r"""today, tonight, right now, at the moment, for now, yet, for this \w+,
    this (?:time|once|morning|evening|week|weekend)"""
)
_FOR_NOW = re.compile(rf"(?i)\b{_NOW}\b|今天|今晚")
_GOES_ON = re.compile(r"(?:They|It|Those|These|I (?:see|go to|use) .* now)\b")


@dataclass(frozen=True)
class Find:
    """A statement, exactly as the input has it."""

    kind: EntryKind
    quote: str


@dataclass(frozen=True)
class _Clause:
    start: int
    end: int
    pattern: Pattern | None
    stops: bool  # a statement does not run on into it


def find_statements(text: str) -> list[Find]:
    """The facts, preferences and standing rules that an input states, in order."""
    if not _MAY_HOLD.search(plain(text[:20_000])):
        return []
    found = [one for start, end in own_spans(text) for one in _in_prose(text[start:end])]
    known = tuple(find_passwords(text).values()) if found else ()
    found = [one for one in dict.fromkeys(found) if not find_secrets(one.quote, known=known)]
    return found if len(found) <= _MOST else []


def pattern_of(text: str) -> tuple[Pattern, re.Match[str]] | None:
    """The first pattern that a clause states, with its match."""
    bare = plain(text).replace("*", "")
    for pattern in PATTERNS:
        for match in pattern.words.finditer(bare):
            before = bare[: match.start()]
            if _TELLS.search(before) or not _NOT_STATED.search(before):
                return pattern, match
    return None


def kind_of(text: str) -> EntryKind:
    """Of a text that the user added by hand."""
    if RULE.search(plain(text)) or _ORDERS.match(text):
        return "rule"
    return found[0].kind if (found := pattern_of(text)) else "fact"


def _in_prose(text: str) -> Iterator[Find]:
    lines, at = sentences(text), 0
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        at = text.index(line, at)
        for kind, start, end in _in_sentence(plain(line)):
            quote = line[start:end]
            if end == len(line) and _GOES_ON.match(following) and not following.endswith("?"):
                longer = text[at + start : text.index(following, at + end) + len(following)]
                quote = longer if len(longer) <= LONGEST_QUOTE and "\n" not in longer else quote
            if quote := quote.strip().strip('"“”').rstrip(",;:，；?？ "):
                yield Find(kind, quote)
        at += len(line)


def _in_sentence(line: str) -> Iterator[tuple[EntryKind, int, int]]:
    if not _MAY_HOLD.search(line) or _HEARSAY.search(line):
        return
    clauses = list(islice(_clauses(line), _MOST_CLAUSES))
    if rule := _rule(line, clauses):
        clauses = [one for one in clauses if one.end <= rule[0]]
    if not _SUPPOSES.match(line):
        yield from _statements(line, clauses)
    if rule and rule[1] - rule[0] <= LONGEST_QUOTE and not _FOR_NOW.search(line):
        yield "rule", *rule


def _rule(line: str, clauses: list[_Clause]) -> tuple[int, int] | None:
    """A rule runs from its clause, or from the condition before that, to any request after it."""
    for at, clause in enumerate(clauses):
        rest = line[clause.start : clause.start + LONGEST_QUOTE].replace("*", "")
        if RULE.match(rest) or RULE.search(rest[: clause.end - clause.start]):
            is_conditional = at == 1 and re.match(r"(?i)when|if|for", line)
            requests = (one.start for one in clauses[at + 1 :] if one.stops and "?" in rest)
            return 0 if is_conditional else clause.start, next(requests, len(line))
    return None


def _statements(line: str, clauses: list[_Clause]) -> Iterator[tuple[EntryKind, int, int]]:
    done = 0
    for at, clause in enumerate(clauses):
        if at < done or not (pattern := clause.pattern):
            continue
        first = last = at
        if not pattern.alone:
            while (
                first > done
                and not pattern.matter
                and _leads_in(line, *clauses[first - 1 : first + 1])
            ):
                first -= 1
            while last + 1 < len(clauses) and _runs_on(clause, clauses[last + 1], line):
                last += 1
        done = last + 1
        gives_reason = first == 0 < last and re.match(r"(?i)(?:since|because|as) ", line)
        if pattern.at_a_time == "one" or not _FOR_NOW.search(line, clause.start, clause.end):
            yield pattern.kind, 0 if gives_reason else clauses[first].start, clauses[last].end


def _leads_in(line: str, clause: _Clause, then: _Clause) -> bool:
    is_free = not clause.stops and clause.pattern is None and clause.end - clause.start <= _LEAD_IN
    if line.startswith("I", clause.start):  # as in "I burn easily, so I avoid the beach"
        return is_free and _is_reason(line, then)
    return is_free and _SETS_THE_SCENE.match(line[clause.start : clause.end]) is not None


def _runs_on(head: _Clause, clause: _Clause, line: str) -> bool:
    """Statements on different matters stay apart, so that one can be superseded alone."""
    assert head.pattern
    if (
        clause.stops
        or clause.end - head.start > LONGEST_QUOTE
        or re.search(r"[)）…]|\.{3}", line[head.end : clause.start])
    ):
        return False
    if clause.pattern:
        return not (clause.pattern.matter or head.pattern.matter or clause.pattern.alone)
    if not re.match(r"(?i)I\b|我", line[clause.start :]):
        return True
    return not head.pattern.matter and _is_reason(line, clause)


def _is_reason(line: str, clause: _Clause) -> bool:
    return _GIVES_REASON.search(line, max(clause.start - 9, 0), clause.start) is not None


def _clauses(line: str) -> Iterator[_Clause]:
    plain = _GLOSS.sub(lambda match: "x" * len(match[0]), line)
    edges = [0, *(edge for match in _BREAK.finditer(plain) for edge in match.span()), len(line)]
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        lead = _LEAD.match(line, start, end)
        if (after := lead.end() if lead else start) >= end:
            yield _Clause(start, end, None, stops=True)  # such as "by the way"
            continue
        yield _clause(line, after, end)


def _clause(line: str, start: int, end: int) -> _Clause:
    text = line[start:end]
    asks = _REQUEST.match(text) is not None
    # "As a nurse, I…" is known only by what follows it.
    found = pattern_of(line[start : end + 3] if text[:3].lower() == "as " else text[:_READ])
    if found and not (asks and not found[0].alone):
        pattern, match = found
        if "*" not in text and (pattern.alone or _PASSING.search(text[: match.start()])):
            start, end = start + match.start(), start + match.end() if pattern.alone else end
        if end - start <= LONGEST_QUOTE:
            return _Clause(start, end, pattern, stops=False)
    is_question = text.endswith(("?", "？")) and not text.startswith(("I", "我"))
    return _Clause(start, end, None, stops=asks or is_question or bool(_PASSING.search(text)))
