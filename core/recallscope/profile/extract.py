"""Finding what an input says of the user, with no model. Each find is a stretch of the input."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from recallscope.profile.own_prose import own_spans
from recallscope.profile.patterns import PATTERNS, RULE, Pattern
from recallscope.records.profile import EntryKind
from recallscope.text.secrets import find_secrets
from recallscope.text.sentences import sentences

LONGEST_QUOTE = 320  # characters
_LEAD_IN = 100
_MOST = 12  # in one input; more is a document
_MAY_HOLD = re.compile(
    r"\b(?:i|im|my|me|we|our|you|your|always|never|ever|on|forward|future|only|stop|not|default"
    r"|times|answers|replies)\b|[我请后每总始永律]",
    re.IGNORECASE,
)
_ASKS = (
    r"(?:(?:can|could|would|will|do|does|did|should|shall|is|are|am|have|has) (?:you|i|we|it|there"
    r"|that|this|my)\b"
    r"|(?:how|what|why|where|who|when|which)(?:'s| \w+)? (?:can|could|do|does|did|should|would|is"
    r"|are|to|about|if|you|i)\b"
    r"|what\b|how\b|any (?:ideas?|tips?|suggestions?|advice|recommendations?|thoughts)|please\b"
    r"|help me"
    r"|(?:(?:give|tell|show|find|write|make|let) (?:me|us|an?|some)|suggest|recommend|let's)\b)"
)
_JOINS = (
    r"(?:and|but|so|because|since|as|considering(?: that)?|given(?: that)?|though|although|also"
    r"|plus|then)"
)
_BREAK = re.compile(
    rf",(?!\d)\s*|[;:()，；：（）…]\s*|\.{{3}}\s*|\s[-–]\s|\s?—\s?|\s(?={_JOINS} (?:I\b|{_ASKS}))"
    r"|\s(?=(?:btw|by the way)\b)",
    re.IGNORECASE,
)
_GLOSS = re.compile(
    r"\((?![^)]*\b(?:I|[Mm]y)\b)[^()]{1,60}\)"
)  # as in "virtual reality (VR) games"
_GIVES_REASON = re.compile(r"\b(?:because|since|as|so)\b|因为|所以")
_LEAD = re.compile(
    rf"(?:\W|(?:{_JOINS}|oh|ok|okay|well|hmm|btw|by the way|fyi|just so you know|remember(?: that)?"
    r"|note(?: that)?)\b(?! an? ))*",
    re.IGNORECASE,
)
_REQUEST = re.compile(rf"{_ASKS}|.*(?:吗|呢|什么|怎么|推荐|帮我|请问)", re.IGNORECASE)
# The business of the moment.
_PASSING = re.compile(
    r"\bI(?:'m| am| was|'ve been| have been) (?:\w+ly |kinda |also |just |still |a bit )*(?:"
    r"(?!living)\w+ing|not sure|unsure|stuck|worried|curious|stressed|confused|concerned)\b"
    r"|\bI(?:'d| would) (?:like|love|appreciate)|\bI (?:just |also |really )?(?:want|need|wonder"
    r"|hope|think|guess|feel like) (?:to|you|some|help|if|advice|I)\b"
    r"|\b(?:thanks|thank you|by the way|btw|anyway|please|you know|if that (?:helps|matters)"
    r"|for what it's worth)\b|顺便|对了|我想|我要",
    re.IGNORECASE,
)
# What follows these is supposed, reported or asked about, and not stated.
_NOT_STATED = re.compile(
    r"\b(?:if|unless|whether|suppose|say|says|said|thinks?|thought|claims?|assumes?|wish|maybe"
    r"|perhaps|wrote"
    r"|tell(?:s|ing)? (?!you)\w+|told (?!you)\w+|do|did|should|can|could|would|will|might|shall"
    r"|must|once|until|when|how|why|what|which|that)"
    r" (?:that )?$|(?:如果|假如|要是|说|以为)$",
    re.IGNORECASE,
)
_SUPPOSES = re.compile(
    r"\W*(?:if|what if|suppose|assuming|hypothetically|in the story)\b|\W*(?:如果|假如|要是)", re.I
)
_SETS_THE_SCENE = re.compile(
    r"\W*(?:as|due to|being|since|because|for|when it comes)\b|.*(?:由于|因为)", re.I
)
_FOR_NOW = re.compile(
    r"\b(?:today|tonight|right now|at the moment|for now|this (?:time|once|morning|evening|week"
    r"(?:end)?)|yet)\b|今天|今晚",
    re.I,
)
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
    if not _MAY_HOLD.search(text[:20_000]):
        return []
    found = [one for start, end in own_spans(text) for one in _in_prose(text[start:end])]
    found = [one for one in dict.fromkeys(found) if not find_secrets(one.quote)]
    return found if len(found) <= _MOST else []


def pattern_of(text: str) -> tuple[Pattern, re.Match[str]] | None:
    """The first pattern that a clause states, with its match."""
    plain = text.replace("’", "'")
    for pattern in PATTERNS:
        for match in pattern.words.finditer(plain):
            if not _NOT_STATED.search(
                re.sub(
                    r"(?i)\b(?:know|note|remember|mention|mind|given|considering|you) that $",
                    "",
                    plain[: match.start()],
                )
            ):
                return pattern, match
    return None


def kind_of(text: str) -> EntryKind:
    """Of a text that the user added by hand."""
    if RULE.search(text.replace("’", "'")) or re.match(
        r"(?i)(?:please )?(?:answer|reply|respond|use|do not|don't) ", text
    ):
        return "rule"
    return found[0].kind if (found := pattern_of(text)) else "fact"


def _in_prose(text: str) -> Iterator[Find]:
    lines, at = sentences(text), 0
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        at = text.index(line, at)
        for kind, start, end in _in_sentence(line.replace("’", "'")):
            quote = line[start:end]
            if end == len(line) and _GOES_ON.match(following) and not following.endswith("?"):
                longer = text[at + start : text.index(following, at + end) + len(following)]
                quote = longer if len(longer) <= LONGEST_QUOTE and "\n" not in longer else quote
            if quote := quote.strip().strip('"“”').rstrip(",;:，；?？ "):
                yield Find(kind, quote)
        at += len(line)


def _in_sentence(line: str) -> Iterator[tuple[EntryKind, int, int]]:
    if not _MAY_HOLD.search(line):
        return
    clauses = list(_clauses(line))
    for clause in clauses:
        rest = line[clause.start :]
        if RULE.match(rest) or RULE.search(line[clause.start : clause.end]):
            is_conditional = re.match(r"(?i)\W*(?:when|if|for)", line) and clause in clauses[:2]
            start = 0 if is_conditional else clause.start
            end = next(
                (c.start for c in clauses if c.start > clause.end and "?" in rest and c.stops),
                len(line),
            )
            if end - start <= LONGEST_QUOTE and not _FOR_NOW.search(rest):
                yield "rule", start, len(line[:end].rstrip())
            clauses = [one for one in clauses if one.end <= start]
            break
    if _SUPPOSES.match(line):
        return
    done = 0
    for at, clause in enumerate(clauses):
        if at < done or not (pattern := clause.pattern):
            continue
        first = last = at
        while (
            not pattern.alone
            and first > done
            and _leads_in(line, clauses[first - 1], clauses[first])
            and not pattern.matter
        ):
            first -= 1
        while (
            not pattern.alone
            and last + 1 < len(clauses)
            and _runs_on(clause, clauses[last + 1], line)
        ):
            last += 1
        done = last + 1
        start, end = clauses[first].start, clauses[last].end
        if (
            first == 0
            and not pattern.alone
            and re.match(r"(?i)(?:since|because|as) ", line)
            and last > 0
        ):
            start = 0
        if not _FOR_NOW.search(line[clause.start : clause.end]) or pattern.single:
            yield pattern.kind, start, end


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
        start = after
        text = line[start:end]
        is_last_of_a_question = line[end - 1 :].strip() in ("?", "？") and not text.startswith(
            ("I", "我")
        )
        asks = _REQUEST.match(text) is not None
        # "As a nurse, I…" is known only by what follows it.
        found = pattern_of(text) or (
            pattern_of(line[start : end + 3]) if text[:3].lower() == "as " else None
        )
        if found and (asks or _PASSING.search(text[: found[1].start()])) and not found[0].alone:
            start, found = (start + found[1].start(), found) if not asks else (start, None)
        if found and found[0].alone:
            start, end = start + found[1].start(), start + found[1].end()
        if found and end - start <= LONGEST_QUOTE:
            yield _Clause(start, end, found[0], stops=False)
        else:
            yield _Clause(
                start,
                end,
                None,
                stops=asks or is_last_of_a_question or _PASSING.search(text) is not None,
            )
