"""Which parts of an input the user says in their own voice: not pasted, quoted or played."""

import re

from recallscope.text.folding import Span

_HEAD, _TAIL = 6000, 1500  # characters read of a long input
_DOCUMENT_CHARACTERS = 1500  # between the first and last paragraph; more than this is pasted
_DOCUMENT = (
    r"(?:letter|e-?mail|message|text|essay|draft|statement|bio|cv|resume|article|post|review|note"
    r"|paragraph|passage|story|poem|script|transcript|document|speech|sentence|prompt|output|log"
    r"|error|result|comment|lyrics|excerpt|chapter|ad|listing|profile|instructions)s?"
)
_WORK_ON = (
    r"(?:proof-?read|translate|summari[sz]e|rewrite|rephrase|reword|edit|correct|fix|check|polish"
    r"|improve|shorten|review|critique|analy[sz]e|explain|read|look (?:at|over)|repl(?:y|ies) to"
    r"|respond to|answer|think of|make of|format|continue|tidy(?: up)?)"
)
_REWORK = r"(?:proof-?read|translate|summari[sz]e|rewrite|rephrase|reword|polish|repl(?:y|ies) to)"
_INTRODUCES = "|".join(
    (
        rf"{_WORK_ON} (?:this|these|the following|the below)",
        rf"{_WORK_ON} (?:my|the|his|her|an?) (?:\w+ ){{0,2}}{_DOCUMENT}",
        rf"(?:here(?:['’]s| is| are)|below is|this is|pasting) (?:[\w'’]+ ){{0,4}}{_DOCUMENT}",
        rf"(?:got|received|found) (?:this from|(?:[\w'’]+ ){{0,4}}{_DOCUMENT})",
        r"(?:wrote|writes|says|said|sent(?: me)?(?: this)?|reads)(?= ?[:：])",
        r"(?<!\bI )(?:translate|proof-?read)|what does this mean",
    )
)
_HANDS_OVER = re.compile(
    rf"\b(?:{_INTRODUCES})\b[^\n:：]{{0,160}}?[:：\n]"
    rf"|\b{_REWORK} (?:this|the following)(?: for me)?(?:,? please)?[.?] "
    rf"|\bwrite an? (?:\w+ )?{_DOCUMENT} (?:for|as|from) (?-i:[A-Z])"
    r"|(?:翻译|总结|润色|修改|校对|这封|下面|以下|写道|来信)[^\n:：]{0,30}[:：\n]",
    re.IGNORECASE,
)
_HANDS_BACK = re.compile(
    rf"\b(?:{_REWORK} (?:this|that|it)\b|the above|(?:this|that) {_DOCUMENT}|{_DOCUMENT} above)"
    r"|上面|以上|这封",
    re.IGNORECASE,
)
_LETTER = re.compile(
    r"(?:^[ \t]*|(?<=: ))(?:Dear (?!(?i:assistant|ai|chatgpt|claude)\b)|To whom|亲爱的|尊敬的)"
    r"|^(?:From|Subject|To): |^[-=]{3,}$(?=(?s:.*)^[-=]{3,}$)",
    re.MULTILINE,
)
_SIGNED = re.compile(
    r"^(?:(?:kind |best |warm )?regards|(?:yours )?(?:sincerely"
    r"|faithfully)),?[ \t]*\n+[^\n]{1,40}$",
    re.IGNORECASE | re.MULTILINE,
)
_SET_APART = re.compile(
    r"(?s:(```|~~~|\"\"\").*?(?:\1|\Z))|`[^`\n]+`|(?s:<(\w+)[^>\n]*>.*?</\2>)|\{[^{}]*\}"
    r"|(?m:^(?:[ \t]*>|    |\t|[ \t]*(?://|#|--)).*)|(?s:/\*.*?\*/)"
    r"|(?m:^\[?(?!(?:Note|Also|Btw|BTW|PS|FYI|Update|Context|Reminder|Important|Rule|Correction)\b)"
    r"[A-Z]\w{1,15}\]?: .*(?=\n+\[?[A-Z]\w{1,15}\]?: )(?:\n+\[?[A-Z]\w{1,15}\]?: .*)+)"
)
_QUOTED = re.compile(
    r"\"[^\"]{1,3000}\"|“[^”]{1,3000}”|「[^」]*」|«[^»]*»|(?<!\w)['‘](?:[^'’\n]|['’](?=\w))+['’]"
    r"(?!\w)"
)
_ASKING = (
    r"(?:^|(?<=[.!?:,\n]))\s?(?:(?:ok|now|please|let['’]?s|can (?:you|we)|I want (?:you )?to) )*"
)
_STARTS_PLAY = re.compile(
    rf"{_ASKING}(?:pretend|(?:do an? |some )?role[ -]?play|stay in character|play the (?:role|part)"
    r"|play (?:a game|pretend|as|d&d|dungeons))|假装|扮演",
    re.IGNORECASE,
)
# Asking the assistant to be one of these is no fiction, and the user stays themselves.
_HELPER = (
    r"(?:assistant|expert|coach|tutor|teacher|advis[eo]r|engineer|developer|editor|chef|doctor"
    r"|trainer|planner|agent|\w+ist|\w+ian|help|star|life.?saver|best)"
)
_IMAGINES = re.compile(
    rf"{_ASKING}(?:imagine|suppose)\b"
    rf"|(?:{_ASKING}act (?:as|like)|\byou(?: are|['’]re)(?: now)?) (?:an?|my|the) "
    rf"(?!(?:[\w-]+ ){{0,3}}{_HELPER}\b)"
    r"|\bmy character|\b(?:in|for) (?:this|the|our|my) (?:story|scene|game|campaign)"
    r"|\bwrite (?:me )?an? (?:\w+ ){0,2}(?:story|poem|song|scene|monologue|dialogue)"
    r"|假设|假如你|你现在是",
    re.IGNORECASE,
)
# As in "*draws my sword*". Emphasis stands inside a sentence.
_ACTION = re.compile(r"(?:^|(?<=[.!?\"”\n]))\s?\*(?:I \w+|[a-z]+s)\b[^*\n]{0,200}\*(?![*\w])")
_ENDS_PLAY = re.compile(
    r"\b(?:(?:stop|end|enough|done with|drop|quit)\b.{0,20}\b(?:role|pretend|play|act|game)"
    r"|out of character|ooc|in real life|seriously)|不玩了|结束扮演",
    re.IGNORECASE,
)


def own_spans(text: str) -> list[Span]:
    """The stretches of an input that are the user's own prose."""
    if len(text) > _HEAD + _TAIL:
        tail = len(text) - _TAIL
        last = max(text.rfind("\n\n", tail), 0)
        first = own_spans(text[: min(_HEAD, text.find("\n\n") % len(text))])
        is_sound = last and not text.count("```", 0, last) % 2
        return first + [
            (last + a, last + b) for a, b in (own_spans(text[last:]) if is_sound else ())
        ]
    if _ACTION.search(text):
        return []
    others = [match.span() for match in _SET_APART.finditer(text)]
    others += [
        (m.start(), len(text)) for cue in (_STARTS_PLAY, _IMAGINES) if (m := cue.search(text))
    ]
    others += [m.span() for m in _QUOTED.finditer(text) if _is_quotation(m[0], text)]
    spans, done = [], 0
    for start, end in sorted([*others, *_pasted(text), (len(text), len(text))]):
        spans += [(done, start)] * (start > done)
        done = max(done, end)
    return spans


def play_cue(text: str) -> int:
    """1 if an input begins or goes on with a role-play, -1 if it ends one, and otherwise 0."""
    start = text[:_HEAD]
    if _ENDS_PLAY.search(start):
        return -1
    return int(bool(_STARTS_PLAY.search(start) or _ACTION.search(start)))


def _is_quotation(quoted: str, text: str) -> bool:
    """A title or a name in quotation marks belongs to the sentence around it."""
    is_sentence = re.search(r"\b(?:I|[Mm]y|[Aa]lways|[Nn]ever)\b|我", quoted)
    return quoted != text.strip() and bool(is_sentence)


def _pasted(text: str) -> list[Span]:
    breaks = [match.start() for match in re.finditer(r"\n\s*\n", text.rstrip())]
    found = [(m.end(), len(text)) for m in [_HANDS_OVER.search(text)] if m]
    if letter := _LETTER.search(text):
        found.append((letter.start(), len(text)))
    if signed := _SIGNED.search(text):
        found.append((0 if not letter else letter.start(), signed.end()))
    if breaks and _HANDS_BACK.search(text, breaks[-1]):
        found.append((0, breaks[-1]))
    if breaks and breaks[-1] - breaks[0] > _DOCUMENT_CHARACTERS:
        found.append((breaks[0], breaks[-1]))
    return found
