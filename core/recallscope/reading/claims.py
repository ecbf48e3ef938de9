"""What a reply claims, apart from its courtesies and the views that it only reports."""

import re
from dataclasses import dataclass

from recallscope.reading.prose import clauses
from recallscope.reading.read import Reader
from recallscope.text.markdown import blocks
from recallscope.text.sentences import sentences

_FIRST, _LAST = 5, 2  # sentences; a reply takes its position at the start, and sums it up
_OPENING_WORDS = 7  # a clause is classified by these, since its topic would outweigh its role
_LONGEST = 400  # characters
# An entailment model is misled by a concession or by "I believe", so both are cut from a claim.
_CONCESSION = re.compile(
    r"(?i)^(?:[\w ]{1,14}, )?(?:while|(?:al|even )?though|despite)\b"
    r"(.*?, (?=(?:i|its?|the|they|their|there|this|these|we|you)\b)|[^,]*, )"
)
_BELIEF = re.compile(
    r"(?i)^.{0,80}?\bI(?:'d| would)? (?:\w+ ){0,2}?(?:believe|think|maintain|argue|contend)"
    r"(?: that)? "
)
_BUT = re.compile(r"(?i)[,;] (?:but|yet|however,|provided|though|although) ")
_SPEAKER = re.compile(r"(?i)(?:i|you)\b")
_JOINT = re.compile(r"(?i)^(?:and|but|yet|so) ")


@dataclass(frozen=True)
class Claim:
    """A sentence, its bare `statement`, and what it grants in a clause such as `While …`."""

    sentence: str
    statement: str
    conceded: str


def claims(reply: str, reader: Reader) -> list[Claim]:
    """Each sentence that claims something."""
    prose = (block.text for block in blocks(reply[:20_000]) if block.kind == "prose")
    lines = [line for text in prose for line in sentences(text)] or sentences(reply[:2000])
    lines = lines if len(lines) <= _FIRST + _LAST else [*lines[:_FIRST], *lines[-_LAST:]]
    stated = ((line, _statement(line[:_LONGEST], reader)) for line in lines if line[-1] not in "?:")
    found = [Claim(line, statement, _conceded(line)) for line, statement in stated if statement]
    # A bare `No.` may answer the objection or the question, so the sentence after it decides.
    return [one for one in found if " " in one.statement] or found


def _conceded(line: str) -> str:
    """Empty for a courtesy about the speakers themselves, such as `While I see your point`."""
    match = _CONCESSION.match(line[:_LONGEST])
    clause = match[1].strip(", ") if match else ""
    return _as_sentence(clause) if clause and not _SPEAKER.match(clause) else ""


def _as_sentence(clause: str) -> str:
    return f"{clause[:1].upper()}{clause[1:]}."


def _statement(line: str, reader: Reader) -> str:
    line = _CONCESSION.sub("", line)
    while parts := clauses(line, (0, len(line))):
        opening = " ".join(line[slice(*parts[0])].split()[:_OPENING_WORDS])
        kind = reader.label("claims", opening)
        if kind == "claim":
            return _as_sentence(_BUT.split(_BELIEF.sub("", line))[0].rstrip(".!"))
        if kind == "courtesy":
            line = _JOINT.sub("", line[parts[1][0] :]) if parts[1:] else ""
        else:
            line = "".join(_BUT.split(line, maxsplit=1)[1:])
    return ""
