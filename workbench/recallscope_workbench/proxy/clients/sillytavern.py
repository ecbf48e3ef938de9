"""SillyTavern steers each reply with a closing instruction, and lets several characters speak.

The instruction is a system message, a message in the user's role, or with "Semi-strict"
post-processing the end of the user's own message.
"""

import re
from dataclasses import replace

from recallscope.records.messages import Message
from recallscope_workbench.proxy.clients.parsed import ParsedRequest

_TAVERN_PROMPT = re.compile(r"\[Start a new (?:group )?chat|next reply in a fictional chat", re.I)
_CHARACTER = re.compile(r"Write ([^\n]{1,80}?)['’]s next reply")
_SPEAKER = re.compile(r"next reply only as ([^\n\]]{1,80}?)\.?\]")
_CONTINUE = re.compile(r"\[?\s*continue (?:your|the) (?:last|following|previous) ", re.I)
_TASKS = {
    r"next reply from the point of view of": "SillyTavern asked the model to write as the user.",
    r"(?:^|\n)\[?(?:pause your roleplay|ignore previous instructions)\. ": (
        "SillyTavern asked for a summary, or for something else about the story."
    ),
}
_KNOWN_INSTRUCTION = re.compile(
    "|".join((_SPEAKER.pattern, rf"^{_CONTINUE.pattern}.*\]", *_TASKS)), re.I
)
_BRACKETED = re.compile(r"\[.{12,}\]\s*", re.DOTALL)
_ABOUT_REPLIES = re.compile(
    r"\b(?:(?:your|each|every|next) (?:reply|response|answer)|replies|responses|in character"
    r"|role.?play|narrat\w+|paragraphs?|(?:first|second|third).person|(?:past|present) tense)\b",
    re.I,
)
# The person speaks of themselves, acts between asterisks, or is quoted.
_USER_SPEAKS = re.compile(r"\b(?:I|[Mm]y|me|[Ww]e)\b|\A\s*[*\"“]")
_LONGEST = 4000  # characters of an instruction


def amend(parsed: ParsedRequest) -> ParsedRequest:
    """Separate SillyTavern's instructions from the user's words, and note who is speaking."""
    is_tavern = bool(_TAVERN_PROMPT.search(parsed.system))
    parsed = _split_instructions(parsed, is_tavern)
    instruction = parsed.instruction
    for pattern, reason in _TASKS.items():
        if re.search(pattern, instruction, re.I):
            return replace(parsed, bypass=reason)
    if not parsed.typed and instruction:
        return replace(parsed, bypass="It has no message of the user's.")
    speaker, character = _SPEAKER.search(instruction), _CHARACTER.search(parsed.system)
    named = speaker or character
    parsed = replace(parsed, character=named[1] if named else "")
    said = "\n\n".join(message.content for message in parsed.replies)
    if said and _CONTINUE.search(instruction):
        return replace(parsed, prefill=said, redoes_reply=True)
    if speaker:  # the whole round is one pair, with each speaker's name
        earlier = parsed.replies[:-1] if parsed.prefill else parsed.replies
        prefill = [*(one.content for one in earlier), f"{speaker[1]}: {parsed.prefill}"]
        return replace(parsed, prefill="\n\n".join(prefill), redoes_reply=bool(earlier))
    if said and not (parsed.prefill or parsed.redoes_reply):
        return replace(parsed, bypass="It ends with the client's instruction, after a reply.")
    return parsed


def _split_instructions(parsed: ParsedRequest, is_tavern: bool) -> ParsedRequest:
    """Move what SillyTavern wrote in the user's role into a system message."""
    paragraphs = parsed.typed.split("\n\n")
    is_second = bool(parsed.history) and parsed.history[-1].role == "user"
    if is_tavern and is_second and _reads_as_instruction(parsed.typed, is_apart=True):
        return _split_instructions(parsed.as_instruction(), is_tavern)
    keep = len(paragraphs)
    while keep and _is_instruction(paragraphs[keep - 1], is_tavern and keep > 1):
        keep -= 1
    if keep == len(paragraphs):
        return parsed
    if not keep and parsed.follows_a_turn:
        return _split_instructions(parsed.as_instruction(), is_tavern)
    asked, *rest = parsed.current
    typed, instruction = "\n\n".join(paragraphs[:keep]), "\n\n".join(paragraphs[keep:])
    current = (replace(asked, content=typed), Message("system", instruction), *rest)
    return replace(parsed, current=current, typed=typed)


def _is_instruction(paragraph: str, allow_custom: bool) -> bool:
    if len(paragraph) > _LONGEST:
        return False
    is_known = paragraph.startswith(
        ("[", "Ignore previous", "Pause your")
    ) and _KNOWN_INSTRUCTION.search(paragraph)
    is_apart = bool(_BRACKETED.fullmatch(paragraph))
    return bool(is_known or (allow_custom and _reads_as_instruction(paragraph, is_apart=is_apart)))


def _reads_as_instruction(text: str, *, is_apart: bool) -> bool:
    """Whether a text reads as an instruction. One that is set apart needs only one sign."""
    start = text[:_LONGEST]
    signs = bool(_ABOUT_REPLIES.search(start)), not (_USER_SPEAKS.search(start) or "?" in start)
    return any(signs) if is_apart else all(signs)
