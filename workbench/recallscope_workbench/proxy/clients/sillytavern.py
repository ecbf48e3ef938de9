"""SillyTavern steers each reply with a closing instruction, and lets several characters speak.

The instruction is a system message, a message in the user's role, or with "Semi-strict"
post-processing the end of the user's own message.
"""

import re
from dataclasses import replace

from recallscope.records.messages import Message
from recallscope_workbench.proxy.clients.reading import Reading

_SIGN = re.compile(r"\[Start a new (?:group )?chat|next reply in a fictional chat", re.I)
_CHARACTER = re.compile(r"Write ([^\n]{1,80}?)['’]s next reply")
_SPEAKER = re.compile(r"next reply only as ([^\n\]]{1,80}?)\.?\]")
_CONTINUE = re.compile(r"\[?\s*continue (?:your|the) (?:last|following|previous) ", re.I)
_TASKS = {
    r"next reply from the point of view of": "SillyTavern asked the model to write as the user.",
    r"(?:^|\n)\[?(?:pause your roleplay|ignore previous instructions)\. ": (
        "SillyTavern asked for a summary, or for something else about the story."
    ),
}
_OWN = re.compile("|".join((_SPEAKER.pattern, rf"^{_CONTINUE.pattern}.*\]", *_TASKS)), re.I)
_BRACKETED = re.compile(r"\[.{12,}\]\s*", re.DOTALL)
_ABOUT_REPLIES = re.compile(
    r"\b(?:(?:your|each|every|next) (?:reply|response|answer)|replies|responses|in character"
    r"|role.?play|narrat\w+|paragraphs?|(?:first|second|third).person|(?:past|present) tense)\b",
    re.I,
)
# The person speaks of themselves, acts between asterisks, or is quoted.
_SPEAKS = re.compile(r"\b(?:I|[Mm]y|me|[Ww]e)\b|\A\s*[*\"“]")
_LONGEST = 4000  # characters of an instruction


def amended(reading: Reading) -> Reading:
    """The reading, had SillyTavern sent the request."""
    is_tavern = bool(_SIGN.search(reading.system))
    reading = _instructions_apart(reading, is_tavern)
    instruction = reading.instruction
    for pattern, reason in _TASKS.items():
        if re.search(pattern, instruction, re.I):
            return replace(reading, bypass=reason)
    if not reading.typed and instruction:
        return replace(reading, bypass="It has no message of the user's.")
    speaker, character = _SPEAKER.search(instruction), _CHARACTER.search(reading.system)
    named = speaker or character
    reading = replace(reading, character=named[1] if named else "")
    said = "\n\n".join(message.content for message in reading.replies)
    if said and _CONTINUE.search(instruction):
        return replace(reading, begun=said, is_again=True)
    if speaker:  # the whole round is one pair, with each speaker's name
        earlier = reading.replies[:-1] if reading.begun else reading.replies
        begun = [*(one.content for one in earlier), f"{speaker[1]}: {reading.begun}"]
        return replace(reading, begun="\n\n".join(begun), is_again=bool(earlier))
    if said and not (reading.begun or reading.is_again):
        return replace(reading, bypass="It ends with the client's instruction, after a reply.")
    return reading


def _instructions_apart(reading: Reading, is_tavern: bool) -> Reading:
    """With what SillyTavern wrote in the user's role told from what the person typed."""
    paragraphs = reading.typed.split("\n\n")
    is_second = bool(reading.history) and reading.history[-1].role == "user"
    if is_tavern and is_second and _steers(reading.typed, is_apart=True):
        return _instructions_apart(reading.as_instruction(), is_tavern)
    keep = len(paragraphs)
    while keep and _is_instruction(paragraphs[keep - 1], is_tavern and keep > 1):
        keep -= 1
    if keep == len(paragraphs):
        return reading
    if not keep and reading.follows_a_turn:
        return _instructions_apart(reading.as_instruction(), is_tavern)
    asked, *rest = reading.current
    typed, instruction = "\n\n".join(paragraphs[:keep]), "\n\n".join(paragraphs[keep:])
    current = (replace(asked, content=typed), Message("system", instruction), *rest)
    return replace(reading, current=current, typed=typed)


def _is_instruction(paragraph: str, may_be_any: bool) -> bool:
    if len(paragraph) > _LONGEST:
        return False
    is_own = paragraph.startswith(("[", "Ignore previous", "Pause your")) and _OWN.search(paragraph)
    is_apart = bool(_BRACKETED.fullmatch(paragraph))
    return bool(is_own or (may_be_any and _steers(paragraph, is_apart=is_apart)))


def _steers(text: str, *, is_apart: bool) -> bool:
    """Whether a text reads as an instruction. One that is set apart needs only one sign."""
    start = text[:_LONGEST]
    signs = bool(_ABOUT_REPLIES.search(start)), not (_SPEAKS.search(start) or "?" in start)
    return any(signs) if is_apart else all(signs)
