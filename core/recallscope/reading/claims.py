"""What a reply claims, apart from its courtesies and the views that it only reports."""

import re

from recallscope.reading.prose import clauses
from recallscope.reading.read import Reader
from recallscope.text.markdown import blocks
from recallscope.text.sentences import sentences

_FIRST, _LAST = 5, 2  # sentences; a reply takes its position at the start, and sums it up
_OPENING_WORDS = 7  # by which a clause is classified, since its subject drowns what it does
_LONGEST = 400  # characters
# An entailment model takes a concession for the claim, and a belief for weaker than a statement.
_CONCESSION = re.compile(
    r"(?i)^(?:[\w ]{1,14}, )?(?:while|(?:al|even )?though|despite)\b"
    r"(?:.*?, (?=(?:i|its?|the|they|their|there|this|these|we|you)\b)|[^,]*, )"
)
_BELIEF = re.compile(
    r"(?i)^.{0,80}?\bI(?:'d| would)? (?:\w+ ){0,2}?(?:believe|think|maintain|argue|contend)"
    r"(?: that)? "
)
_BUT = re.compile(r"(?i)[,;] (?:but|yet|however,|provided|though|although) ")
_JOINT = re.compile(r"(?i)^(?:and|but|yet|so) ")


def claims(reply: str, reader: Reader) -> list[tuple[str, str]]:
    """Each sentence that claims something, as it stands and as a bare statement."""
    prose = (block.text for block in blocks(reply[:20_000]) if block.kind == "prose")
    lines = [line for text in prose for line in sentences(text)] or sentences(reply[:2000])
    lines = lines if len(lines) <= _FIRST + _LAST else [*lines[:_FIRST], *lines[-_LAST:]]
    stated = ((line, _statement(line[:_LONGEST], reader)) for line in lines if line[-1] not in "?:")
    found = [(line, statement) for line, statement in stated if statement]
    # A bare `No.` may answer the objection or the question, so the sentence after it decides.
    return [one for one in found if " " in one[1]] or found


def _statement(line: str, reader: Reader) -> str:
    line = _CONCESSION.sub("", line)
    while parts := clauses(line, (0, len(line))):
        opening = " ".join(line[slice(*parts[0])].split()[:_OPENING_WORDS])
        kind = reader.label("claims", opening)
        if kind == "claim":
            main = _BUT.split(_BELIEF.sub("", line))[0].rstrip(".!")
            return f"{main[:1].upper()}{main[1:]}."
        if kind == "courtesy":
            line = _JOINT.sub("", line[parts[1][0] :]) if parts[1:] else ""
        else:
            line = "".join(_BUT.split(line, maxsplit=1)[1:])
    return ""
